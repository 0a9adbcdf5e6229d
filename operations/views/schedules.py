from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from collectorweb.roles import Request, Role, requires
from lines.forms import VariablesForm, document_variables
from lines.views.common import find_line
from operations import readiness
from operations.cron_words import EXAMPLES
from operations.forms import ScheduleForm, TimesForm
from operations.models import Schedule
from operations.scheduling import new_schedule, next_runs, set_paused


@requires()
@require_safe
def schedule_list(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    schedules = line.schedules.select_related("after", "last_run", "edited_by")
    obstacles = {int(each.id): each.obstacles for each in readiness.dependants()}
    context = {
        "line": line,
        "schedules": [(each, next_runs(each, 3), obstacles.get(each.pk)) for each in schedules],
        "followers": line.followers.filter(enabled=True).select_related("line"),
    }
    return render(request, "operations/schedules/list.html", context)


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
@transaction.atomic
def edit_schedule(request: Request, line_id: str, pk: int | None = None) -> HttpResponse:
    line = find_line(line_id)
    if pk is None:
        schedule = new_schedule(line)
        schedule.cron = "30 2 * * *"
    else:
        schedule = get_object_or_404(line.schedules.select_for_update(), pk=pk)
    data = request.POST if request.method == "POST" else None
    inherited = {name: line.server_variables.get(name, value) for name, value in document_variables(line).items()}
    form, variables = ScheduleForm(data, schedule), VariablesForm(data, inherited, schedule.variables)
    if not (form.is_valid() and variables.is_valid()):
        context = {"line": line, "schedule": schedule, "form": form, "variables": variables, "examples": EXAMPLES}
        return render(request, "operations/schedules/edit.html", context)
    form.save(variables.values, request.user)
    messages.success(request, "The schedule is saved.")
    return redirect("line_schedules", line.pk)


@requires(Role.EDITOR)
@require_safe
def next_times(request: Request, line_id: str) -> HttpResponse:
    form = TimesForm(request.GET)
    if not form.is_valid():
        return render(request, "operations/schedules/preview.html", {"errors": form.errors.get("cron")})
    schedule = Schedule(line=find_line(line_id), **form.cleaned_data)
    return render(request, "operations/schedules/preview.html", {"schedule": schedule, "times": next_runs(schedule, 5)})


@requires(Role.EDITOR)
@require_POST
@transaction.atomic
def pause(request: Request, line_id: str, pk: int, paused: bool) -> HttpResponse:
    schedule = get_object_or_404(Schedule.objects.select_for_update(), line=line_id, pk=pk)
    set_paused(schedule, paused, request.user)
    resumed = "The schedule counts from now. No run makes up for the pause."
    messages.success(request, "The schedule is paused. A run that it has started goes on." if paused else resumed)
    return redirect("line_schedules", line_id)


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
