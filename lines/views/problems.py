"""A line's problems. They come after its page, and from the sandbox, because a check reads inputs and runs macros."""

from typing import TYPE_CHECKING

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collectorweb.roles import Request, requires
from lines.components.document import Data, definition_of
from lines.editor import sandbox
from lines.engine.errors import InvalidLine
from lines.runs.checking import check
from lines.runs.host import StoredHost
from lines.sensitive.guards import problems_shown
from lines.views.common import find_line

if TYPE_CHECKING:
    from lines.editor.trials.trial import Trial


@requires()
@require_safe
def line_problems(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    try:
        found = sandbox.attempt("published", line, request.user, {})
    except sandbox.Busy:
        found = {"busy": True}
    except sandbox.Stopped as stop:
        found = {"refused": str(stop)}
    if "refused" in found:
        found = {"problems": [{"text": f"The line could not be checked. {found['refused']}", "warning": True}]}
    if "problems" in found:
        found["problems"] = problems_shown(line.id, found["problems"])
    return render(request, "lines/problems.html", {"line": line, **found})


def in_sandbox(trial: "Trial") -> Data:
    """Checks the published revision with its author's connections, as a run would, or else the draft."""
    line, revision = trial.line, trial.line.published
    try:
        definition = definition_of(revision.document if revision else line.draft())
        host = StoredHost(line.id, revision.author if revision else trial.user)
        problems = check(definition, host, trial.variables(definition)).problems
    except InvalidLine as error:
        problems = error.problems
    return {"problems": [{"text": str(problem), "warning": problem.warning} for problem in problems]}
