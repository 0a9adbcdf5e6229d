"""One case: reading, writing and trying it. Nothing is stored until Save is pressed."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from cases.declaration import MAX_RECORDS
from cases.documents import case_yaml, parse_case
from cases.hiding import require_shown
from cases.models import StoredCase
from cases.saving import ChangedMeanwhile, delete_case, save_case, switch_case
from cases.starting import from_debug_run, from_record, outline_of, with_present_results
from cases.testing import run_for
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import Data, to_yaml
from lines.models import Line, Run
from lines.views.common import REFUSALS, find_line, refusals_shown


@requires()
@require_http_methods(["GET", "HEAD", "POST"])
def one_case(request: Request, line_id: str, pk: int) -> HttpResponseBase:
    line = require_shown(find_line(line_id))
    if request.method == "POST":
        return _act(request, line, line.cases.filter(pk=pk).first())
    stored = get_object_or_404(line.cases, pk=pk)
    return _page(request, line, stored, text=case_yaml(stored.case), seen=stored.stamp)


@requires(Role.EDITOR)
@require_http_methods(["GET", "HEAD", "POST"])
def new_case(request: Request, line_id: str) -> HttpResponseBase:
    line = require_shown(find_line(line_id))
    return _act(request, line, None) if request.method == "POST" else _page(request, line, None, text=outline_of(line))


@requires(Role.EDITOR)
@require_POST
def case_from_debug(request: Request, line_id: str) -> HttpResponse:
    line, limit = require_shown(find_line(line_id)), request.POST.get("limit", "")
    with refusals_shown(request):
        if not (limit.isascii() and limit.isdecimal() and 0 < int(limit[:12]) <= MAX_RECORDS):
            raise Refused(f"A case takes 1 to {MAX_RECORDS:,} records. Debug fewer, and save those.")
        return _offer(request, line, from_debug_run(request.user, line, int(limit)))
    return redirect("line_cases", line.id)


@requires(Role.EDITOR)
@require_POST
def case_from_record(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    line, key, comparison = (
        require_shown(find_line(run.line_id)),
        request.POST.getlist("key"),
        request.POST.get("comparison", ""),
    )
    with refusals_shown(request):
        return _offer(request, line, from_record(request.user, run, key, comparison))
    return redirect("line_cases", line.id)


@requires(Role.EDITOR)
@require_POST
def switch(request: Request, line_id: str, pk: int) -> HttpResponse:
    stored, off = get_object_or_404(require_shown(find_line(line_id)).cases, pk=pk), "off" in request.POST
    switch_case(stored, off, request.user)
    messages.success(request, f'"{stored}" is switched {"off" if off else "on"}.')
    return redirect("line_cases", line_id)


@requires(Role.EDITOR)
@require_POST
def delete(request: Request, line_id: str, pk: int) -> HttpResponse:
    delete_case(get_object_or_404(require_shown(find_line(line_id)).cases, pk=pk))
    messages.success(request, "The case is deleted.")
    return redirect("line_cases", line_id)


@requires(Role.EDITOR)
def _act(request: Request, line: Line, stored: StoredCase | None) -> HttpResponse:
    action = request.POST.get("action")
    shown: dict[str, Any] = {name: request.POST.get(name, "") for name in ("text", "seen", "real")}
    try:
        case = parse_case(shown["text"], expecting=action != "expect")
        if action == "expect":
            shown |= {"text": to_yaml(with_present_results(request.user, line, case), compact=True), "renewed": True}
        elif action == "try":
            [shown["result"]] = run_for(request.user, line, line.draft(), [case.model_copy(update={"off": False})])
        else:
            save_case(line, case, request.user, stored.pk if stored else None, shown["seen"])
            messages.success(request, f'"{case.name}" is saved.')
            return redirect("line_cases", line.id)
    except ChangedMeanwhile as change:
        shown |= {"error": str(change), "theirs": case_yaml(change.stored.case), "seen": change.stored.stamp}
    except REFUSALS as error:
        shown["error"] = str(error)
    return _page(request, line, stored, unsaved=True, **shown)


def _offer(request: Request, line: Line, case: Data) -> HttpResponse:
    return _page(request, line, None, text=to_yaml(case, compact=True), real=True, unsaved=True)


def _page(request: Request, line: Line, stored: StoredCase | None, **shown: Any) -> HttpResponse:
    return render(request, "cases/edit.html", {"line": line, "stored": stored, **shown})
