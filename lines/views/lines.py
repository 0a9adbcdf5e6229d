"""The list of lines, a line's page, and its Run and Clear base."""

from typing import Any

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from collectorweb import registry
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components import component_type
from lines.models import Line, Run
from lines.runs.bases import clear_bases
from lines.runs.publishing import has_unpublished_changes
from lines.runs.queue import queue_run, run_variables
from lines.runs.readiness import Readiness
from lines.views.common import find_line, refusals_shown
from lines.views.files import files_context

_RECENT_RUNS = 8
_MOST_BASES = 100


@requires(in_any_team=True)
@require_safe
def line_list(request: Request) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()
    found = Line.objects.filter(Q(id__icontains=search) | Q(name__icontains=search))
    lines = sorted(found.select_related("published__author", "team"), key=lambda line: str(line).casefold())
    newest = Run.objects.filter(dry_run=False).order_by().values("line").annotate(last=Max("pk")).values("last")
    last_runs = {run.line_id: run for run in Run.objects.filter(pk__in=newest).prefetch_related("change_sets")}
    readiness = Readiness(lines)
    rows = [(line, last_runs.get(line.id), [] if line.archived else readiness.obstacles(line)) for line in lines]
    context = {
        "search": search,
        "active": [row for row in rows if not row[0].archived],
        "archived": [row for row in rows if row[0].archived],
    }
    return render(request, "lines/list.html", context)


@requires()
@require_safe
def line_page(request: Request, line_id: str) -> HttpResponse:
    return _line_page(request, find_line(line_id))


def _line_page(request: Request, line: Line, **more: Any) -> HttpResponse:
    document = line.published.document if line.published else line.draft()
    context = {
        "line": line,
        "description": document.get("description", ""),
        "obstacles": [] if line.archived else Readiness().obstacles(line),
        "takes_input": _takes_input(document),
        "unpublished": line.published and has_unpublished_changes(line),
        "variables": list(run_variables(line.published, {}).items()) if line.published else [],
        "runs": line.runs.select_related("started_by").prefetch_related("change_sets")[:_RECENT_RUNS],
        "bases": line.bases.select_related("snapshot", "commit")[:_MOST_BASES],
        "base_count": line.bases.count(),
        "filter_base_count": line.bases.exclude(path__in=registry.load_paths).count(),
        "load_paths": registry.load_paths,
        **files_context(line, document),
    }
    return render(request, "lines/line.html", context | more)


def _takes_input(document: dict[str, Any]) -> bool:
    return any(
        item["id"] == document.get("start") and component_type(item["type"]).takes_input
        for item in document["components"]
    )


@requires(Role.EDITOR)
@require_POST
def start_run(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    given = {
        name.removeprefix("variable:"): request.POST.getlist(name)[-1].replace("\r\n", "\n")
        for name in request.POST
        if name.startswith("variable:")
    }
    dry_run = "dry_run" in request.POST
    try:
        return redirect(queue_run(line, Run.Trigger.PAGE, request.user, given, dry_run=dry_run))
    except Refused as error:
        messages.error(request, str(error))
    current = run_variables(line.published, {}) if line.published else {}
    typed = [(name, given.get(name, value)) for name, value in current.items()]
    return _line_page(request, line, variables=typed, dry_run=dry_run)


@requires(Role.EDITOR)
@require_POST
def clear_base(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    with refusals_shown(request):
        cleared = clear_bases(line, request.user, request.POST.get("path", ""), request.POST.get("scope"))
        if not cleared:
            raise Refused("There is no such base. It may have been cleared already.")
        messages.success(request, f"Cleared {counted(cleared, 'base')}. The next run is a first run.")
    return redirect(line)
