"""When lines run by themselves."""

from rest_framework import serializers
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Paging, operation
from operations.models import Schedule


class ScheduleSerializer(serializers.Serializer[Schedule]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="line_id")
    cron = serializers.CharField(allow_blank=True)
    time_zone = serializers.CharField()
    after = serializers.CharField(source="after_id", allow_null=True, help_text="The line whose commits start it.")
    enabled = serializers.BooleanField()
    next_at = serializers.DateTimeField(allow_null=True)
    missed_reason = serializers.CharField(allow_blank=True, help_text="Why its line did not run on time.")


class Schedules(Endpoint):
    @operation("list_schedules", query=Paging, returns=ScheduleSerializer(many=True))
    def get(self) -> Response:
        """List the schedules of all lines"""
        return self.page(Schedule.objects.all(), ScheduleSerializer)
