"""Patterns, standing decisions and flags."""

from dataclasses import asdict
from typing import Any

from django.http import Http404
from django.urls import reverse
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation
from collectorweb.roles import Role
from lines.api.reports import find_change_set
from lines.api.runs import MAX_REASON_CHARACTERS, ReasonSerializer
from lines.models.review import Decision
from lines.models.standing import Coverage, StandingDecision
from lines.reports import flags
from lines.reports.changes import KINDS
from lines.reports.review import STATES, review_of
from lines.reports.standing import deciding


class PatternSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    attribute = serializers.CharField(allow_blank=True)
    text = serializers.CharField()
    count = serializers.IntegerField()
    decision = serializers.ChoiceField(STATES)
    can_stand = serializers.BooleanField(help_text="A standing decision can be made on it.")
    standing_decision = serializers.IntegerField(allow_null=True, help_text="The one that covers these changes.")


class CoverageSerializer(serializers.Serializer[Coverage]):
    run = serializers.IntegerField(source="change_set.run_id")
    change_set = serializers.IntegerField(source="change_set_id")
    count = serializers.IntegerField()
    withdrawn = serializers.BooleanField(help_text="The decision was ended before this run was signed off.")


class StandingDecisionSerializer(serializers.Serializer[StandingDecision]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="line_id")
    path = serializers.CharField()
    scopes = serializers.ListField(child=serializers.CharField(allow_blank=True))
    text = serializers.CharField(help_text="The pattern's sentence.")
    reason = serializers.CharField()
    author = serializers.CharField()
    at = serializers.DateTimeField()
    until = serializers.DateField()
    state = serializers.ChoiceField(["in force", "expired", "ended"])
    ended_by = serializers.CharField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)
    covered = serializers.IntegerField(help_text="Its number of changes in the runs that are kept.")
    coverages = CoverageSerializer(many=True)


class FlagSerializer(serializers.Serializer[Decision]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="change_set.run.line_id")
    run = serializers.IntegerField(source="change_set.run_id")
    change_set = serializers.IntegerField(source="change_set_id")
    subject = serializers.CharField(help_text="The record or the pattern, in words.")
    comment = serializers.CharField()
    author = serializers.CharField()
    at = serializers.DateTimeField()


class NewStandingDecisionSerializer(Input):
    pattern = serializers.CharField(max_length=60, help_text="The id of one of this comparison's patterns.")
    reason = serializers.CharField(max_length=MAX_REASON_CHARACTERS)
    until = serializers.DateField(help_text="Its last day, at most two years from today.")


class _LineFilter(Paging):
    line = serializers.CharField(required=False, max_length=100)


class Patterns(Endpoint):
    @operation("list_patterns", query=Paging, returns=PatternSerializer(many=True), tag="reports")
    def get(self, pk: int, change_set: int) -> Response:
        """List the patterns of one of a run's `change_sets`, with the rest and the expected changes"""
        if (review := review_of(find_change_set(pk, change_set))) is None:
            return self.page([], PatternSerializer)
        standing = {name: decision.pk for name, decision in review.expected.items()}
        patterns = [
            asdict(found)
            | {"decision": review.state_of(found), "can_stand": found.terms is not None}
            | {"standing_decision": standing.get(found.id)}
            for found in review.folding.patterns
        ]
        return self.page(patterns, PatternSerializer)


class MakeStandingDecision(Endpoint):
    @operation(
        "make_standing_decision",
        Role.REVIEWER,
        body=NewStandingDecisionSerializer,
        returns={201: StandingDecisionSerializer},
        tag="reports",
    )
    def post(self, pk: int, change_set: int) -> Response:
        """Say that later changes which fit a pattern are expected

        It accepts the pattern in this report too, unless that is signed off. It never releases a held run.
        """
        review = review_of(find_change_set(pk, change_set))
        if review is None or (pattern := review.folding.find(self.body["pattern"])) is None:
            raise serializers.ValidationError({"pattern": "This comparison has no such pattern."})
        made = deciding.make(review, pattern, self.body["reason"], self.body["until"], self.user)
        location = {"Location": reverse("api:standing_decision", args=[made.pk])}
        return Response(StandingDecisionSerializer(_find(made.pk)).data, 201, headers=location)


class StandingDecisions(Endpoint):
    @operation(
        "list_standing_decisions", query=_LineFilter, returns=StandingDecisionSerializer(many=True), tag="reports"
    )
    def get(self) -> Response:
        """List the standing decisions with what each has covered, those in force first"""
        chosen = {"line": self.query["line"]} if "line" in self.query else {}
        return self.page(deciding.with_totals().filter(**chosen), StandingDecisionSerializer)


class OneStandingDecision(Endpoint):
    @operation("get_standing_decision", returns=StandingDecisionSerializer, tag="reports")
    def get(self, pk: int) -> Response:
        """Get a standing decision"""
        return Response(StandingDecisionSerializer(_find(pk)).data)


class EndStandingDecision(Endpoint):
    @operation("end_standing_decision", Role.REVIEWER, returns=StandingDecisionSerializer, tag="reports")
    def post(self, pk: int) -> Response:
        """End a standing decision now

        In the reports that are not signed off, its changes are undecided again.
        """
        deciding.end(_find(pk), self.user)
        return Response(StandingDecisionSerializer(_find(pk)).data)


class Flags(Endpoint):
    @operation("list_flags", query=_LineFilter, returns=FlagSerializer(many=True), tag="reports")
    def get(self) -> Response:
        """List the flags that nobody has cleared, newest first"""
        chosen = {"change_set__run__line": self.query["line"]} if "line" in self.query else {}
        return self.page(flags.open_flags().filter(**chosen), FlagSerializer)


class ClearFlag(Endpoint):
    @operation("clear_flag", Role.REVIEWER, body=ReasonSerializer, returns={204: None}, tag="reports")
    def post(self, pk: int) -> Response:
        """Clear a flag, which takes it out of the inbox"""
        if (flag := Decision.objects.filter(pk=pk, verdict=Decision.Verdict.FLAGGED).first()) is None:
            raise Http404(f"There is no flag {pk}.")
        flags.clear(flag, self.user, self.body["reason"])
        return Response(status=204)


def _find(pk: int) -> StandingDecision:
    if found := deciding.with_totals().filter(pk=pk).first():
        return found
    raise Http404(f"There is no standing decision {pk}.")
