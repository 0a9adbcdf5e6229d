"""What people can do to findings. Each operation takes their ids, or a filter."""

from collections.abc import Callable
from typing import Any

from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Handler, Input, operation
from collectorweb.declarations.wording import listed
from collectorweb.errors import Refused
from findings.acting import MAX_TEXT_CHARACTERS
from findings.api.choosing import FindingFilterSerializer, filter_of, row_number, user_named
from findings.fixing.handing import hand_over
from findings.models import Finding, Fix
from findings.models.findings import FindingQuerySet
from findings.views.actions import ACTIONS
from ledger.api.endpoint import day_field

_MOST_IDS = 10_000


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=MAX_TEXT_CHARACTERS, **options)


class ChosenFindingsSerializer(Input):
    ids = serializers.ListField(child=row_number(), required=False, allow_empty=False, max_length=_MOST_IDS)
    filter = FindingFilterSerializer(required=False, help_text="In place of `ids`: all that such a list has.")


class WaiveFindingsSerializer(ChosenFindingsSerializer):
    reason = _text()
    until = day_field("The waiver's last day.")
    seen_at = serializers.DateTimeField(default=None, help_text="Refuse if the facts of any have changed since then.")


class EndWaiversSerializer(ChosenFindingsSerializer):
    reason = _text(default="", allow_blank=True)


class AssignFindingsSerializer(ChosenFindingsSerializer):
    owner = serializers.CharField(allow_null=True, help_text="A user's name, or null for whoever the check names.")


class SetDueDateSerializer(ChosenFindingsSerializer):
    due_on = day_field("After this day, an open finding is overdue.")
    reason = _text(default="", allow_blank=True)


class CommentOnFindingsSerializer(ChosenFindingsSerializer):
    text = _text()


class WithdrawFindingsSerializer(ChosenFindingsSerializer):
    reason = _text()


class FindingsChangedSerializer(serializers.Serializer[Any]):
    chosen = serializers.IntegerField()
    changed = serializers.IntegerField(help_text="The others are not in a state for it, or were so already.")


class FixSerializer(serializers.Serializer[Fix]):
    check = serializers.CharField(source="of_check_id")
    line = serializers.CharField(source="line_id")
    run = serializers.IntegerField(source="run_number")
    findings = serializers.IntegerField(source="handovers.count")


class FindingsHandedSerializer(serializers.Serializer[Any]):
    chosen = serializers.IntegerField()
    fixes = FixSerializer(many=True, help_text="One for each check, with its queued run.")


class _Acting(Endpoint):
    def chosen(self) -> FindingQuerySet:
        if ("ids" in self.body) == ("filter" in self.body):
            raise Refused("Give either ids or a filter.", "invalid")
        if "filter" in self.body:
            return filter_of(self.body["filter"]).findings()
        found = Finding.objects.filter(pk__in=self.body["ids"])
        if missing := sorted(set(self.body["ids"]) - set(found.values_list("pk", flat=True))):
            raise Refused(f"There is no finding {listed(map(str, missing), 10)}.", "not_found")
        return found

    def perform(self, name: str, **given: Any) -> Response:
        action, chosen = ACTIONS[name], self.chosen()
        action.require_role(self.user, chosen)
        count = chosen.count()
        return Response(
            {"chosen": count, "changed": action.perform(self.user, action.among(chosen), self.body | given)}
        )


def _action(
    name: str, operation_id: str, body: type[Input], returns: Any = FindingsChangedSerializer
) -> Callable[[Handler], Handler]:
    return operation(operation_id, *sorted(ACTIONS[name].roles), body=body, returns=returns, in_any_team=True)


class FixFindings(_Acting):
    @_action("fix", "fix_findings", ChosenFindingsSerializer, {202: FindingsHandedSerializer})
    def post(self) -> Response:
        """Hand open findings to the lines that their checks name

        They stay open until a later load shows them fixed. Each finding's `fix` says how far that has come.
        """
        chosen = self.chosen()
        ACTIONS["fix"].require_role(self.user, chosen)
        handed = {"chosen": chosen.count(), "fixes": hand_over(self.user, chosen)}
        return Response(FindingsHandedSerializer(handed).data, 202)


class Waive(_Acting):
    @_action("waive", "waive_findings", WaiveFindingsSerializer)
    def post(self) -> Response:
        """Waive findings until a day, for their facts as they are now"""
        return self.perform("waive")


class EndWaiver(_Acting):
    @_action("end_waiver", "end_waivers", EndWaiversSerializer)
    def post(self) -> Response:
        """End the waivers of findings

        A filter needs the state `waived`.
        """
        return self.perform("end_waiver")


class Assign(_Acting):
    @_action("assign", "assign_findings", AssignFindingsSerializer)
    def post(self) -> Response:
        """Give findings an owner"""
        return self.perform("assign", owner=user_named(self.body["owner"]) if self.body["owner"] else None)


class Due(_Acting):
    @_action("due", "set_due_date", SetDueDateSerializer)
    def post(self) -> Response:
        """Set the due date of findings"""
        return self.perform("due")


class Comment(_Acting):
    @_action("comment", "comment_on_findings", CommentOnFindingsSerializer)
    def post(self) -> Response:
        """Comment on findings"""
        return self.perform("comment")


class Withdraw(_Acting):
    @_action("withdraw", "withdraw_findings", WithdrawFindingsSerializer)
    def post(self) -> Response:
        """Withdraw findings whose data will never be loaded again

        This is only for those that have `not_checked`, and is no fix.
        """
        return self.perform("withdraw")
