"""The list of a line's cases, and what is done with all of them."""

from io import BytesIO

from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from cases.documents import SUFFIX, cases_yaml, parse_cases
from cases.hiding import require_shown, why_withheld
from cases.results import Result
from cases.saving import replace_cases, rows_of, stored_cases
from cases.starting import cases_of_starter, starter_behind
from cases.testing import run_for
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import MAX_DOCUMENT_BYTES
from lines.models import Line
from lines.views.common import find_line, refusals_shown


@requires()
@require_safe
def case_list(request: Request, line_id: str) -> HttpResponse:
    return _page(request, find_line(line_id), [])


@requires(Role.EDITOR)
@require_POST
def run_all(request: Request, line_id: str) -> HttpResponse:
    line, results = find_line(line_id), []
    require_shown(line)
    with refusals_shown(request):
        results = run_for(request.user, line, line.draft(), stored_cases(line.id))
    return _page(request, line, results)


@requires()
@require_safe
def export(request: Request, line_id: str) -> FileResponse:
    line = find_line(line_id)
    require_shown(line)
    content = BytesIO(cases_yaml(line.id, stored_cases(line.id)).encode())
    return FileResponse(content, as_attachment=True, filename=f"{line.id}{SUFFIX}", content_type="application/yaml")


@requires(Role.EDITOR)
@require_POST
def import_file(request: Request, line_id: str) -> HttpResponse:
    """The file may be another line's, such as the one that this is a duplicate of."""
    line = find_line(line_id)
    require_shown(line)
    with refusals_shown(request):
        if "file" not in request.FILES:
            raise Refused("Choose a file of cases first.")
        cases = parse_cases(request.FILES["file"].read(MAX_DOCUMENT_BYTES + 1)).cases  # type: ignore[union-attr]
        replace_cases(line, cases, request.user, keep_others=True)
        messages.success(request, f"Imported {counted(len(cases), 'case')}.")
    return redirect("line_cases", line.id)


@requires(Role.EDITOR)
@require_POST
def take_from_starter(request: Request, line_id: str) -> HttpResponse:
    """One that the draft fails is added switched off, or the line could no longer be published."""
    line = find_line(line_id)
    require_shown(line)
    with refusals_shown(request):
        if (starter := starter_behind(line)) is None:
            raise Refused("The draft no longer has the components of a starter.")
        taken = set(line.cases.values_list("name", flat=True))
        cases = [case for case in cases_of_starter(starter) if case.name not in taken]
        failed = {result.name for result in run_for(request.user, line, line.draft(), cases) if result.differences}
        added = [case.model_copy(update={"off": case.name in failed}) for case in cases]
        replace_cases(line, added, request.user, keep_others=True)
        unfit = f" Switched off, until you fit them to this line's own settings: {len(failed)}." if failed else ""
        messages.success(request, f"Added {counted(len(added), 'case')}.{unfit}")
    return redirect("line_cases", line.id)


def _page(request: Request, line: Line, results: list[Result]) -> HttpResponse:
    rows, by_name = rows_of(line.id), {result.name: result for result in results}
    withheld = why_withheld(line, rows)
    context = {
        "line": line,
        "withheld": withheld,
        "cases": [] if withheld else [(row, row.case, by_name.get(row.name)) for row in rows],
        "passed": sum(result.state == "passed" for result in results),
        "failed": sum(result.state == "failed" for result in results),
        "starter": None if rows else starter_behind(line),
    }
    return render(request, "cases/list.html", context)
