"""A run as the API gives it."""

from typing import Any

from rest_framework import serializers

from lines.engine.context import HoldCause
from lines.models import ChangeSet, Delivery, Run
from lines.models.review import SignOff


def _counts(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), **options)


class ChangeSetSerializer(serializers.Serializer[ChangeSet]):
    id = serializers.IntegerField()
    path = serializers.CharField(help_text="The data filter or ledger load, such as `diff` or `ledger/account`.")
    scopes = serializers.ListField(child=serializers.CharField(allow_blank=True))
    new = serializers.IntegerField()
    changed = serializers.IntegerField()
    deleted = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    changed_attributes = _counts()
    disputed_keys = serializers.IntegerField(help_text="Keys that were not compared, as their records disagree.")
    settled_keys = serializers.IntegerField(help_text="Keys whose records disagree, and of which a winner counts.")
    lookalike_keys = serializers.IntegerField(help_text="New records that may be deleted ones with another key form.")


class DeliverySerializer(serializers.Serializer[Delivery]):
    component = serializers.CharField()
    kind = serializers.CharField()
    to = serializers.CharField(source="label")
    records = serializers.IntegerField()
    status = serializers.ChoiceField(Delivery.Status.choices)
    attempts = serializers.IntegerField()
    waits_for = serializers.CharField(
        allow_blank=True, help_text="`answer` while it is being delivered, `turn`, `lock`, or empty."
    )
    error = serializers.CharField(allow_blank=True)


class HoldSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    reason = serializers.CharField()
    cause = serializers.ChoiceField(list(map(str, HoldCause)), required=False, help_text="If the comparison knows it.")


class InputFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    size = serializers.IntegerField()
    sha256 = serializers.CharField()


class ProgressSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    type = serializers.CharField()
    records_in = serializers.IntegerField(source="in")
    records_out = serializers.IntegerField(source="out")
    unmatched = serializers.IntegerField(allow_null=True, default=None)
    seconds = serializers.FloatField()


class SignOffSerializer(serializers.Serializer[SignOff]):
    author = serializers.CharField()
    at = serializers.DateTimeField()
    comment = serializers.CharField(allow_blank=True)


class RunSerializer(serializers.Serializer[Run]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="line_id")
    revision = serializers.IntegerField(source="revision.number", allow_null=True)
    status = serializers.ChoiceField(Run.Status.choices)
    active = serializers.BooleanField(source="is_active", help_text="It is queued or running.")
    dry_run = serializers.BooleanField()
    trigger = serializers.ChoiceField(Run.Trigger.choices)
    started_by = serializers.CharField(allow_null=True)
    scope = serializers.CharField(allow_blank=True)
    queued_at = serializers.DateTimeField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)
    committed_at = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField(allow_blank=True)
    records = serializers.IntegerField(help_text="How many the starting source has emitted.")
    events = _counts(help_text="The logged events, counted by name.")
    change_sets = ChangeSetSerializer(many=True)


class RunDetailSerializer(RunSerializer):
    variables = serializers.DictField(child=serializers.CharField(allow_blank=True))
    as_of = serializers.DateTimeField(allow_null=True)
    inputs = InputFileSerializer(many=True)
    components = ProgressSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    holds = HoldSerializer(many=True)
    decided_by = serializers.CharField(allow_null=True, help_text="Who decided on it while it was held.")
    decided_at = serializers.DateTimeField(allow_null=True)
    decision_reason = serializers.CharField(allow_blank=True)
    sign_off = SignOffSerializer(allow_null=True)
    deliveries = DeliverySerializer(many=True)
