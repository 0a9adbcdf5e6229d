"""What a reviewer does to a plan."""

from typing import Any

import numpy as np
from django.urls import reverse
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, operation
from collectorweb.roles import Role
from lines.api.runs import MAX_REASON_CHARACTERS, ReasonSerializer
from plans import review
from plans.api.reading import TAG, ChoiceInput, choice_in, described, find_plan
from plans.api.serializers import PlanDetailSerializer
from plans.reports import choosing
from plans.reports.choosing import Verdict
from plans.reports.operations import Operations
from plans.undo import undo


class OptionalReasonSerializer(Input):
    reason = serializers.CharField(default="", allow_blank=True, max_length=MAX_REASON_CHARACTERS)


class PlanApprovalSerializer(OptionalReasonSerializer):
    version = serializers.IntegerField(min_value=1, help_text="The plan's `version` when you read it.")


class ChosenOperationsSerializer(ChoiceInput):
    positions = serializers.ListField(child=serializers.IntegerField(min_value=0), required=False, allow_empty=False)
    count = serializers.IntegerField(
        min_value=1, required=False, help_text="It is refused unless it applies to exactly so many operations."
    )

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if not any(given.get(name) for name in ("positions", "sentence", "status", "search")):
            raise serializers.ValidationError("Choose the operations by positions, sentence, status or search.")
        return given


class ChosenWithReasonSerializer(ChosenOperationsSerializer, ReasonSerializer):
    pass


class _OnOperations(Endpoint):
    def decide(self, pk: int, verdict: Verdict) -> Response:
        plan, body = find_plan(pk), self.body
        if max(body.get("positions", [-1])) >= plan.operations:
            raise serializers.ValidationError({"positions": f"They must be below {plan.operations}."})
        operations = Operations(plan)
        rows = operations.choose(choice_in(body))
        if "positions" in body:
            rows = np.intersect1d(rows, body["positions"])
        choosing.decide(operations, rows, verdict, body.get("reason", ""), self.user, body.get("count"))
        return described(plan, self.user)


class LeaveOut(_OnOperations):
    @operation(
        "leave_out_operations", Role.REVIEWER, body=ChosenWithReasonSerializer, returns=PlanDetailSerializer, tag=TAG
    )
    def post(self, pk: int) -> Response:
        """Leave out those of the chosen operations that are still to do"""
        return self.decide(pk, Verdict.LEAVE_OUT)


class TakeIn(_OnOperations):
    @operation(
        "take_in_operations", Role.REVIEWER, body=ChosenOperationsSerializer, returns=PlanDetailSerializer, tag=TAG
    )
    def post(self, pk: int) -> Response:
        """Take back in those of the chosen operations that were left out or dismissed"""
        return self.decide(pk, Verdict.TAKE_IN)


class Dismiss(_OnOperations):
    @operation(
        "dismiss_operations", Role.REVIEWER, body=ChosenWithReasonSerializer, returns=PlanDetailSerializer, tag=TAG
    )
    def post(self, pk: int) -> Response:
        """Say that the chosen operations are no longer outstanding

        One that can still be left out must be left out first.
        """
        return self.decide(pk, Verdict.DISMISS)


class GiveUp(Endpoint):
    @operation("give_up_plan", Role.REVIEWER, body=ReasonSerializer, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Dismiss all that a plan has outstanding, even if its tables cannot be read"""
        review.dismiss(plan := find_plan(pk), None, self.body["reason"], self.user)
        return described(plan, self.user)


class Approve(Endpoint):
    @operation("approve_plan", Role.REVIEWER, body=PlanApprovalSerializer, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Approve a plan

        A worker applies it. Get it again until it is no longer `active`.
        """
        review.approve(plan := find_plan(pk), self.user, self.body["version"], self.body["reason"])
        return described(plan, self.user)


class Reject(Endpoint):
    @operation("reject_plan", Role.REVIEWER, body=ReasonSerializer, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Reject a plan, whose work stays outstanding"""
        review.reject(plan := find_plan(pk), self.user, self.body["reason"])
        return described(plan, self.user)


class Stop(Endpoint):
    @operation("stop_plan", Role.REVIEWER, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Stop a plan after the operations that are under way"""
        review.stop(plan := find_plan(pk), self.user)
        return described(plan, self.user)


class Resume(Endpoint):
    @operation("resume_plan", Role.REVIEWER, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Let a stopped plan go on, or one that waits for its next attempt go on now"""
        review.resume(plan := find_plan(pk), self.user)
        return described(plan, self.user)


class TryAgain(Endpoint):
    @operation("try_plan_again", Role.REVIEWER, returns=PlanDetailSerializer, tag=TAG)
    def post(self, pk: int) -> Response:
        """Try again what was not done of a plan that ended with trouble"""
        review.try_again(plan := find_plan(pk), self.user)
        return described(plan, self.user)


class Undo(Endpoint):
    @operation("undo_plan", Role.REVIEWER, body=OptionalReasonSerializer, returns={201: PlanDetailSerializer}, tag=TAG)
    def post(self, pk: int) -> Response:
        """Make the reverse plan, which waits for its own approval"""
        made = undo(find_plan(pk), self.user, self.body["reason"])
        return Response(described(made, self.user).data, 201, headers={"Location": reverse("api:plan", args=[made.pk])})
