"""Plans and their parts, as the API gives them."""

from typing import Any

from rest_framework import serializers

from connections.fulfilment import Action, Result
from plans import review
from plans.models import Decision, Plan, Status
from plans.reports.operations import ShownOperation
from plans.reports.wording import kinds_text

ACTIONS = [action.value for action in Action]


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), **options)


def _positions(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class PlanSerializer(serializers.Serializer[Plan]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="line_id")
    scope = serializers.CharField(allow_blank=True)
    run = serializers.IntegerField(source="run_number", allow_null=True, help_text="Null for an undo.")
    connection = serializers.CharField()
    system = serializers.CharField(allow_blank=True, help_text="Where the connection led when the plan was made.")
    state = serializers.ChoiceField(Plan.State.values)
    active = serializers.BooleanField(source="is_active", help_text="It is approved, and has not ended or stopped.")
    version = serializers.IntegerField(help_text="Rises when operations are left out, taken in or dismissed.")
    summary = serializers.SerializerMethodField()
    operations = serializers.IntegerField()
    kinds = _counts("Its operations by action.")
    counts = _counts("Its operations by status.")
    outstanding = serializers.IntegerField(source="owed", help_text="Those that are neither achieved nor dismissed.")
    current = serializers.BooleanField(source="is_current", help_text="No newer plan has taken over its work.")
    follows = serializers.IntegerField(source="follows_id", allow_null=True, help_text="The plan that it took over.")
    undoes = serializers.IntegerField(source="undoes_id", allow_null=True)
    not_undone = serializers.IntegerField(source="lost", help_text="For an undo: how many it cannot wholly undo.")
    caution = serializers.CharField(allow_blank=True, help_text="Why a person must look at it.")
    error = serializers.CharField(allow_blank=True, help_text="Why it is stopped or superseded, or is tried again.")
    created_at = serializers.DateTimeField()
    approved_at = serializers.DateTimeField(allow_null=True)
    approved_by = serializers.CharField(allow_null=True)
    unattended = serializers.BooleanField(help_text="The connection's settings approved it.")
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)

    def get_summary(self, plan: Plan) -> str:
        return kinds_text(plan)


class PlanDetailSerializer(PlanSerializer):
    possible = serializers.SerializerMethodField(help_text="What its state allows, such as `approve` or `undo`.")
    why_not_approve = serializers.SerializerMethodField(help_text="Empty if you may approve it now.")
    notes = serializers.SerializerMethodField(help_text="Those of its run, such as that the ledger is stale.")
    followed_by = serializers.SerializerMethodField(help_text="The plan that took over its work.")
    undone_by = serializers.SerializerMethodField(help_text="The plans that were made to undo it.")
    checksums = serializers.SerializerMethodField(help_text="The SHA-256 of each of its stored tables.")

    def get_possible(self, plan: Plan) -> list[str]:
        return sorted(review.possible(plan))

    def get_why_not_approve(self, plan: Plan) -> str:
        return review.why_not_approve(plan, self.context["user"])

    def get_notes(self, plan: Plan) -> list[str]:
        return list(plan.run.notes) if plan.run else []

    def get_followed_by(self, plan: Plan) -> int | None:
        return plan.followers.exclude(committed_at=None).values_list("pk", flat=True).first()

    def get_undone_by(self, plan: Plan) -> list[int]:
        return list(plan.undos.values_list("pk", flat=True))

    def get_checksums(self, plan: Plan) -> dict[str, str]:
        return {name: table["sha256"] for name, table in plan.tables.items()}


class SentenceSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    action = serializers.ChoiceField(ACTIONS)
    text = serializers.CharField()
    count = serializers.IntegerField()
    counts = _counts("Its operations by status.")


class OperationSerializer(serializers.Serializer[ShownOperation]):
    position = serializers.IntegerField(help_text="Its place in the order of applying, from 0.")
    action = serializers.ChoiceField(ACTIONS)
    text = serializers.CharField()
    entry = serializers.CharField(allow_blank=True, help_text="The id of the entry, or of a membership's group.")
    name = serializers.CharField(allow_blank=True)
    place = serializers.CharField(allow_blank=True, help_text="Its DN or address when it was planned.")
    member = serializers.CharField(allow_blank=True)
    before = serializers.DictField(child=_texts())
    after = serializers.DictField(child=_texts())
    records = _texts(help_text="The keys of the records that asked for it.")
    needs = _positions("The operations without which it is not tried.")
    undoes = _positions("For an undo: the operations of the other plan.")
    origin = serializers.CharField(allow_blank=True, help_text="`carried` if an earlier run asked for it.")
    earlier_plan = serializers.IntegerField(allow_null=True, help_text="Where it came up before, and was not done.")
    caution = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(Status.values)
    words = serializers.CharField(allow_blank=True, help_text="Why it has that status, with the server's words.")
    read_back = serializers.DictField(child=_texts(), allow_null=True, help_text="What the system held afterwards.")
    at = serializers.DateTimeField(allow_null=True, help_text="When it was last tried.")
    reason = serializers.CharField(allow_blank=True, help_text="Why it was left out or dismissed.")
    decided_by = serializers.CharField(allow_blank=True)
    decided_at = serializers.DateTimeField(allow_null=True)


class AttemptSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField()
    result = serializers.ChoiceField([result.value for result in Result])
    words = serializers.CharField(allow_blank=True)
    at = serializers.DateTimeField()
    interrupted = serializers.BooleanField(help_text="No outcome was recorded, and a later attempt finds out.")


class NotUndoneSerializer(serializers.Serializer[Any]):
    position = serializers.IntegerField(help_text="In the plan that is undone.")
    action = serializers.ChoiceField(ACTIONS)
    name = serializers.CharField(allow_blank=True)
    member = serializers.CharField(allow_blank=True)
    reason = serializers.CharField()


class PlanDecisionSerializer(serializers.Serializer[Decision]):
    kind = serializers.ChoiceField(Decision.Kind.values)
    positions = _positions("The operations that were left out, taken in or dismissed.")
    reason = serializers.CharField(allow_blank=True)
    who = serializers.CharField()
    at = serializers.DateTimeField()
    first_made_on = serializers.IntegerField(allow_null=True, help_text="An earlier plan, from which it came along.")


class RecordOperationSerializer(serializers.Serializer[Any]):
    plan = PlanSerializer()
    operation = OperationSerializer()


class RecordInPlansSerializer(serializers.Serializer[Any]):
    results = RecordOperationSerializer(many=True)
    unreadable = serializers.ListField(child=serializers.IntegerField(), help_text="Plans that were not searched.")
    go_on_before = serializers.IntegerField(allow_null=True, help_text="Send it as `before` to search earlier plans.")
