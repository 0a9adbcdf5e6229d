"""A round that has started. No call decides on access: that is for people, on their own page."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.roles import Role
from reviews import handing, links, rounds
from reviews.api import serializers as shown
from reviews.models import Round
from reviews.progress import progress_of
from reviews.revocations import outcomes_of
from reviews.views.owning.following import pack_download
from reviews.views.owning.lookup import find_campaign, find_reviewer, find_reviewer_or_nobody, find_round
from reviews.views.owning.reviewers import desk_of


class RoundDueDateSerializer(Input):
    due_on = serializers.DateField()


class ReassignmentSerializer(Input):
    to = serializers.CharField(max_length=200, help_text="The `key` of a candidate.")


class _Name(Paging):
    name = serializers.CharField(max_length=200, help_text="A part of a person's or a user's name.")


def _round(pk: str, number: int) -> Round:
    return find_round(find_campaign(pk), number)


def _progress(round: Round) -> Response:
    found: dict[str, Any] = {"round": round, **vars(progress_of(round))}
    return Response(shown.ReviewProgressSerializer(found).data)


class OneRound(Endpoint):
    @operation("get_round", returns=shown.ReviewProgressSerializer)
    def get(self, pk: str, number: int) -> Response:
        """Get a round's progress"""
        return _progress(_round(pk, number))

    @operation("change_round", Role.REVIEWER, body=RoundDueDateSerializer, returns=shown.ReviewProgressSerializer)
    def patch(self, pk: str, number: int) -> Response:
        """Change a round's due date"""
        rounds.change_due_date(_round(pk, number), self.body["due_on"], self.user)
        return _progress(_round(pk, number))


class Close(Endpoint):
    @operation("close_round", Role.REVIEWER, returns=shown.ReviewProgressSerializer)
    def post(self, pk: str, number: int) -> Response:
        """Close a round

        What is undecided stays so.
        """
        rounds.close(_round(pk, number), self.user)
        return _progress(_round(pk, number))


class Revocations(Endpoint):
    @operation("list_revocations", query=Paging, returns=shown.RevocationSerializer(many=True))
    def get(self, pk: str, number: int) -> Response:
        """List what was revoked, and whether it is gone"""
        return self.page(outcomes_of(_round(pk, number)), shown.RevocationSerializer)


class Evidence(Endpoint):
    @operation("make_round_evidence", *Role, returns={(200, "application/zip"): OpenApiTypes.BINARY})
    def post(self, pk: str, number: int) -> HttpResponseBase:
        """Make a round's evidence pack

        It stores only the hash of the pack's manifest, so a token that can only read may call it.
        """
        return pack_download(_round(pk, number), self.user)


class Candidates(Endpoint):
    @operation("list_review_candidates", Role.REVIEWER, query=_Name, returns=shown.ReviewCandidateSerializer(many=True))
    def get(self, pk: str, number: int) -> Response:
        """Find people and users to whom items can be given"""
        return self.page(handing.candidates(_round(pk, number), self.query["name"]), shown.ReviewCandidateSerializer)


class Reviewers(Endpoint):
    @operation("list_round_reviewers", query=Paging, returns=shown.RoundReviewerSerializer(many=True))
    def get(self, pk: str, number: int) -> Response:
        """List a round's reviewers, those with the most open questions first"""
        return self.page(progress_of(_round(pk, number)).reviewers, shown.RoundReviewerSerializer)


class Questions(Endpoint):
    @operation("list_review_questions", query=Paging, returns=shown.ReviewQuestionSerializer(many=True))
    def get(self, pk: str, number: int, reviewer_number: int) -> Response:
        """List a reviewer's questions

        Reviewer 0 has those that have nobody.
        """
        round = _round(pk, number)
        desk = desk_of(round, find_reviewer_or_nobody(round, reviewer_number))
        return self.page(desk.questions(), shown.ReviewQuestionSerializer)


class Items(Endpoint):
    @operation("list_review_items", query=Paging, returns=shown.ReviewItemSerializer(many=True))
    def get(self, pk: str, number: int, reviewer_number: int, question: int) -> Response:
        """List the items of one of a reviewer's questions, with their decisions"""
        round = _round(pk, number)
        desk = desk_of(round, find_reviewer_or_nobody(round, reviewer_number))
        return self.page(desk.items(question), shown.ReviewItemSerializer)


class Reassign(Endpoint):
    @operation("reassign_items", Role.REVIEWER, body=ReassignmentSerializer, returns=shown.ReassignedSerializer)
    def post(self, pk: str, number: int, reviewer_number: int) -> Response:
        """Give a reviewer's undecided items to someone else

        Reviewer 0 has those that have nobody.
        """
        round = _round(pk, number)
        handed = handing.reassign(round, find_reviewer_or_nobody(round, reviewer_number), self.body["to"], self.user)
        return Response(shown.ReassignedSerializer(handed).data)


class Links(Endpoint):
    @operation("send_review_link", Role.REVIEWER, returns={202: None})
    def post(self, pk: str, number: int, reviewer_number: int) -> Response:
        """Mail a reviewer a new link

        The link is in that mail alone. Older ones go on working.
        """
        links.send_again(find_reviewer(_round(pk, number), reviewer_number), self.user)
        return Response(status=202)

    @operation("withdraw_review_links", Role.REVIEWER, returns={204: None})
    def delete(self, pk: str, number: int, reviewer_number: int) -> Response:
        """Withdraw all of a reviewer's personal links"""
        links.withdraw(find_reviewer(_round(pk, number), reviewer_number), self.user)
        return Response(status=204)
