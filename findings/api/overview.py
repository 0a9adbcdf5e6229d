"""The figures of the overview, and the digest."""

from datetime import timedelta
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, operation
from collectorweb.roles import Role
from findings import digest
from findings.api.serializers import NotCheckedSerializer
from findings.reports.counts import CheckCounts, Counts, count_findings
from findings.reports.trend import PERIODS, USUAL_DAYS, Step, TimeToFix, Trend, trend_of
from findings.saving import all_checks


@extend_schema_field(int)
class _Seconds(serializers.Field[timedelta, Any, int, Any]):
    def to_representation(self, value: timedelta) -> int:
        return round(value.total_seconds())


def _counts(help_text: str) -> serializers.DictField:
    return serializers.DictField(child=serializers.IntegerField(), help_text=help_text)


class CheckCountsSerializer(serializers.Serializer[CheckCounts]):
    check = serializers.CharField(source="check.pk")
    open = serializers.IntegerField(source="found", allow_null=True, help_text="Null, and not 0, if it is not checked.")
    not_covered = serializers.CharField(allow_blank=True, help_text="The silos of which it can say nothing, if any.")
    overdue = serializers.IntegerField()
    waived = serializers.IntegerField()


class FindingCountsSerializer(serializers.Serializer[Counts]):
    open = serializers.IntegerField()
    overdue = serializers.IntegerField()
    waived = serializers.IntegerField()
    not_checked = NotCheckedSerializer(many=True, help_text="The counts may lack findings of these checks.")
    handed_over = _counts("Of those that were handed to a line, by what has come of it.")
    by_check = CheckCountsSerializer(many=True)
    by_severity = _counts("The open ones.")
    by_silo = _counts("The open ones.")
    by_age = _counts("The open ones.")


class TimeToFixSerializer(serializers.Serializer[TimeToFix]):
    fixes = serializers.IntegerField()
    median_seconds = _Seconds(source="median")
    nine_in_ten_seconds = _Seconds(source="nine_in_ten")
    longest_seconds = _Seconds(source="longest")


class TrendStepSerializer(serializers.Serializer[Step]):
    first_day = serializers.DateField()
    last_day = serializers.DateField()
    opened = serializers.IntegerField()
    fixed = serializers.IntegerField()


class FindingTrendSerializer(serializers.Serializer[Trend]):
    opened = serializers.IntegerField()
    fixed = serializers.IntegerField()
    steps = TrendStepSerializer(many=True)
    time_to_fix = TimeToFixSerializer(allow_null=True)
    time_to_fix_by_check = serializers.DictField(child=TimeToFixSerializer())


class FindingsOverviewSerializer(serializers.Serializer[Any]):
    now = FindingCountsSerializer()
    period = FindingTrendSerializer()


class DigestSerializer(serializers.Serializer[Any]):
    destinations = serializers.ListField(child=serializers.CharField(), help_text="Those with the topic `findings`.")
    subject = serializers.CharField(allow_null=True, help_text="Null if there is nothing to tell.")
    body = serializers.CharField(allow_null=True)


class _Period(Input):
    days = serializers.ChoiceField(list(PERIODS), default=USUAL_DAYS)


class Overview(Endpoint):
    @operation("get_findings_overview", query=_Period, returns=FindingsOverviewSerializer)
    def get(self) -> Response:
        """Count the open findings, and those that opened and were fixed in the last days"""
        figures = {"now": count_findings(all_checks()), "period": trend_of(self.query["days"])}
        return Response(FindingsOverviewSerializer(figures).data)


class Digest(Endpoint):
    @operation("get_digest", Role.ADMIN, returns=DigestSerializer)
    def get(self) -> Response:
        """Get what the digest would say now, and who gets it

        To change who does, change the topics of a destination.
        """
        subject, body = digest.preview() or (None, None)
        return Response({"destinations": [str(each) for each in digest.listeners()], "subject": subject, "body": body})
