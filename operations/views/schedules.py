from itertools import islice

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from collectorweb.roles import Request, Role, requires
from lines.forms import VariablesForm, document_variables
from lines.views.common import find_line
from operations.forms import ScheduleForm, TimesForm
from operations.models import Schedule
from operations.scheduling import arm, upcoming


@requires()
@require_safe
def schedule_list(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    schedules = line.schedules.select_related("after", "last_run", "edited_by")
    context = {
        "line": line,
        "schedules": [(schedule, list(islice(upcoming(schedule), 3))) for schedule in schedules],
        "followers": line.followers.filter(enabled=True).select_related("line"),
    }
    return render(request, "operations/schedules/list.html", context)


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@transaction.atomic
def edit_schedule(request: Request, line_id: str, pk: int | None = None) -> HttpResponse:
    line = find_line(line_id)
    if pk is None:
        schedule = Schedule(line=line, cron="30 2 * * *", time_zone=line.settings.get("time_zone", settings.TIME_ZONE))
    else:
        schedule = get_object_or_404(line.schedules.select_for_update(), pk=pk)
    data = request.POST if request.method == "POST" else None
    inherited = {name: line.server_variables.get(name, value) for name, value in document_variables(line).items()}
    form, variables = ScheduleForm(data, schedule), VariablesForm(data, inherited, schedule.variables)
    if not (form.is_valid() and variables.is_valid()):
        context = {"line": line, "schedule": schedule, "form": form, "variables": variables}
        return render(request, "operations/schedules/edit.html", context)
    for name in ("cron", "time_zone", "after", "enabled"):
        setattr(schedule, name, form.cleaned_data[name])
    schedule.variables, schedule.edited_by, schedule.edited_at = variables.values, request.user, timezone.now()
    arm(schedule)
    messages.success(request, "The schedule is saved.")
    return redirect("line_schedules", line.pk)


@requires(Role.EDITOR)
@require_safe
def next_times(request: Request, line_id: str) -> HttpResponse:
    form = TimesForm(request.GET)
    schedule = Schedule(line=find_line(line_id), **form.cleaned_data) if form.is_valid() else Schedule()
    context = {"schedule": schedule, "times": list(islice(upcoming(schedule), 5))}
    return render(request, "operations/schedules/times.html", context)


@requires(Role.EDITOR)
@require_POST
def delete_schedule(request: Request, line_id: str, pk: int) -> HttpResponse:
    get_object_or_404(Schedule, line=line_id, pk=pk).delete()
    messages.success(request, "The schedule is deleted.")
    return redirect("line_schedules", line_id)


@requires()
@require_POST
def dismiss_miss(request: Request, line_id: str, pk: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, line=line_id, pk=pk)
    schedule.missed_reason = ""
    schedule.save(update_fields=["missed_reason"])
    return redirect("inbox")
