"""How the API shows findings and their history."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from findings.models import Check, Event, Finding, Handover, Progress, Severity, State, Waiver
from findings.reports.folding import Fold
from findings.reports.rows import current_handover


class FindingWaiverSerializer(serializers.Serializer[Waiver]):
    reason = serializers.CharField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    until = serializers.DateField(help_text="Its last day.")


class HandoverSerializer(serializers.Serializer[Handover]):
    progress = serializers.ChoiceField(Progress.values)
    detail = serializers.CharField(source="words", allow_blank=True)
    run = serializers.IntegerField(source="run_number")
    plan = serializers.IntegerField(source="plan_number", allow_null=True)
    applied_at = serializers.DateTimeField(allow_null=True)


class FindingSerializer(serializers.Serializer[Finding]):
    id = serializers.IntegerField()
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    check = serializers.CharField(source="of_check_id")
    state = serializers.ChoiceField(State.values)
    severity = serializers.ChoiceField(Severity.labels, source="get_severity_display")
    sentence = serializers.CharField(allow_blank=True)
    concept = serializers.CharField(allow_blank=True)
    silo = serializers.CharField(allow_blank=True)
    record_id = serializers.CharField(allow_blank=True)
    identity_silo = serializers.CharField(allow_blank=True)
    identity = serializers.CharField(allow_blank=True)
    paths = serializers.ListField(child=serializers.CharField())
    facts = serializers.DictField(help_text="The row of the check's query, when it last gave one.")
    first_opened_at = serializers.DateTimeField()
    opened_at = serializers.DateTimeField(help_text="When it opened, or last came back after a fix.")
    reopened = serializers.IntegerField(help_text="How often it has come back after a fix.")
    due_on = serializers.DateField()
    overdue = serializers.BooleanField(source="is_overdue")
    closed_at = serializers.DateTimeField(allow_null=True)
    fixed_by = serializers.IntegerField(source="fixed_by_id", allow_null=True, help_text="The run that proved the fix.")
    not_checked = serializers.CharField(
        allow_blank=True, help_text="Why it stays, though the query no longer gives it."
    )
    owner = serializers.CharField(allow_null=True, help_text="The user who has it in their inbox.")
    owner_name = serializers.CharField(allow_blank=True, help_text="That user, or the owner in the ledger.")
    waiver = serializers.SerializerMethodField(help_text="While it is waived.")
    fix = serializers.SerializerMethodField(help_text="What has come of handing it to a line.")

    @extend_schema_field(FindingWaiverSerializer(allow_null=True))
    def get_waiver(self, finding: Finding) -> Any:
        return FindingWaiverSerializer(finding.waiver).data if finding.state == State.WAIVED else None

    @extend_schema_field(HandoverSerializer(allow_null=True))
    def get_fix(self, finding: Finding) -> Any:
        handover = current_handover(finding)
        return HandoverSerializer(handover).data if handover else None


class FindingEventSerializer(serializers.Serializer[Event]):
    kind = serializers.ChoiceField(Event.Kind.values)
    at = serializers.DateTimeField()
    state = serializers.CharField(allow_blank=True, help_text="The state that it led to, if it led to one.")
    text = serializers.CharField(allow_blank=True)
    author = serializers.CharField(allow_null=True)
    run = serializers.IntegerField(source="run_id", allow_null=True)
    waiver = FindingWaiverSerializer(allow_null=True)
    values = serializers.DictField(help_text="What it changed in the finding.")


class FoldSerializer(serializers.Serializer[Fold]):
    sentence = serializers.CharField(allow_blank=True)
    like = serializers.IntegerField(source="first.pk", help_text="As the filter `like`, it lists these findings.")
    check = serializers.CharField(source="first.of_check_id")
    silo = serializers.CharField(source="first.silo", allow_blank=True)
    state = serializers.ChoiceField(State.values, source="first.state")
    count = serializers.IntegerField()
    overdue = serializers.IntegerField()
    severity = serializers.ChoiceField(Severity.labels, source="severity.label", help_text="The gravest.")
    oldest = serializers.DateTimeField()


class NotCheckedSerializer(serializers.Serializer[Check]):
    check = serializers.CharField(source="pk")
    reason = serializers.CharField(source="not_checked")


def page_with_not_checked(name: str, item: type[serializers.Serializer[Any]]) -> Any:
    """Describes a page of a list, which also names the checks for which it may be short."""
    fields = {
        "count": serializers.IntegerField(),
        "next": serializers.CharField(allow_null=True),
        "previous": serializers.CharField(allow_null=True),
        "results": item(many=True),
        "not_checked": NotCheckedSerializer(many=True, help_text="The list may lack findings of these checks."),
    }
    return type(name, (serializers.Serializer,), fields)
