"""When lines run by themselves."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response

from collectorweb.api.endpoint import Endpoint, Input, Paging, operation, text_filter
from collectorweb.api.forms import require_valid
from collectorweb.declarations.wording import did_you_mean
from collectorweb.roles import Role, require_role
from lines.api.documents import find_line
from lines.forms import document_variables
from operations.forms import ScheduleForm
from operations.models import Schedule
from operations.scheduling import new_schedule, next_runs, set_paused


class ScheduleSerializer(serializers.Serializer[Schedule]):
    id = serializers.IntegerField()
    line = serializers.CharField(source="line_id")
    cron = serializers.CharField(allow_blank=True)
    words = serializers.CharField(allow_blank=True, help_text="What `cron` means, if words can say it exactly.")
    time_zone = serializers.CharField()
    after = serializers.CharField(source="after_id", allow_null=True, help_text="The line whose commits start it.")
    variables = serializers.DictField(child=serializers.CharField())
    enabled = serializers.BooleanField(help_text="False while it is paused.")
    next_at = serializers.DateTimeField(allow_null=True)
    next_runs = serializers.SerializerMethodField()
    missed_reason = serializers.CharField(allow_blank=True, help_text="Why its line did not run on time.")

    def get_next_runs(self, schedule: Schedule) -> list[str]:
        return [serializers.DateTimeField().to_representation(time) for time in next_runs(schedule, 5)]


class ScheduleChange(Input):
    times = serializers.CharField(required=False, help_text='Words such as "weekdays at 06:00", or cron.')
    time_zone = serializers.CharField(required=False, help_text="The default is the line's.")
    after = serializers.CharField(required=False, help_text="In place of `times`: the line that goes first.")
    variables = serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), required=False
    )
    enabled = serializers.BooleanField(required=False, help_text="False pauses it. Resuming makes up for nothing.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "times" in attrs and "after" in attrs:
            raise ValidationError("Give times or after, not both. A line may have several schedules.")
        return attrs


class NewSchedule(ScheduleChange):
    line = serializers.CharField()


class _ScheduleFilter(Paging):
    line = text_filter("Only those of this line.")


class Schedules(Endpoint):
    @operation("list_schedules", query=_ScheduleFilter, returns=ScheduleSerializer(many=True))
    def get(self) -> Response:
        """List the schedules of all lines"""
        schedules = find_line(self.query["line"]).schedules if self.query["line"] else Schedule.objects
        return self.page(schedules.select_related("line"), ScheduleSerializer)

    @operation("create_schedule", Role.EDITOR, body=NewSchedule, returns={201: ScheduleSerializer}, in_any_team=True)
    def post(self) -> Response:
        """Add a schedule"""
        with transaction.atomic():
            schedule = new_schedule(find_line(self.body["line"]))
            require_role(self.user, schedule.line.team_id, Role.EDITOR)
            _save(self, schedule)
        return Response(ScheduleSerializer(schedule).data, 201)


class OneSchedule(Endpoint):
    @operation("get_schedule", returns=ScheduleSerializer)
    def get(self, pk: int) -> Response:
        """Get a schedule, with its next runs"""
        return Response(ScheduleSerializer(_find(pk, Schedule.objects.all())).data)

    @operation("change_schedule", Role.EDITOR, body=ScheduleChange, returns=ScheduleSerializer)
    def patch(self, pk: int) -> Response:
        """Change, pause or resume a schedule

        What is left out stays as it is.
        """
        with transaction.atomic():
            schedule = _find(pk, Schedule.objects.select_for_update())
            if set(self.body) - {"enabled"}:
                _save(self, schedule)
            elif self.body:
                set_paused(schedule, not self.body["enabled"], self.user)
        return Response(ScheduleSerializer(schedule).data)

    @operation("delete_schedule", Role.EDITOR, returns={204: None})
    def delete(self, pk: int) -> Response:
        """Delete a schedule"""
        _find(pk, Schedule.objects.all()).delete()
        return Response(status=204)


def _find(pk: int, schedules: QuerySet[Schedule]) -> Schedule:
    if schedule := schedules.filter(pk=pk).first():
        return schedule
    raise Http404(f"There is no schedule {pk}.")


def _save(endpoint: Endpoint, schedule: Schedule) -> None:
    given, known = endpoint.body, list(document_variables(schedule.line))
    for name in given.get("variables", {}):
        if name not in known:
            raise ValidationError({"variables": {name: f"The line has no such variable.{did_you_mean(name, known)}"}})
    data = {"after": schedule.after_id, "time_zone": schedule.time_zone, "enabled": schedule.enabled} | given
    follows = data["after"] and "times" not in given
    data |= {"kind": "after" if follows else "cron", "cron": given.get("times", schedule.cron)}
    form = ScheduleForm(data, schedule)
    require_valid(form, {"cron": ("times",)})
    form.save(given.get("variables", schedule.variables), endpoint.user)
