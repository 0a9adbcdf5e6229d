"""What the editor's tab and the dialog for publishing ask for."""

from django.template.loader import render_to_string
from pydantic import BaseModel, Field

from collectorweb.roles import Request
from lines.components.document import Data
from lines.editor import sandbox
from lines.editor.answers import action, current
from lines.models import Line
from replays import choosing
from replays.drafts import new_defaults, require_nothing_hidden
from replays.jobs import queue
from replays.reading import Outcome

_RUNS_OFFERED = 20


class _Start(BaseModel):
    which: str = Field("last:1", pattern=r"^(last|run):[0-9]{1,18}$")
    new_defaults: bool = False


class _Cancel(BaseModel):
    replay: int = Field(ge=1, lt=2**63)


@action
def start(request: Request, line: Line) -> Data:
    asked, document = _Start.model_validate(request.POST.dict()), current(request, line)
    require_nothing_hidden(line, document)
    how, _, number = asked.which.partition(":")
    runs = choosing.last_committed(line, int(number)) if how == "last" else choosing.numbered(line, [int(number)])
    faults = sandbox.attempt("faults", line, request.user, document)
    if faults != {"problems": []}:
        return faults
    variables = new_defaults(runs[0], document.get("variables", {})) if asked.new_defaults else {}
    return {"replay": queue.queue_replay(line, document, runs, request.user, variables).pk}


@action
def follow(request: Request, line: Line) -> Data:
    require_nothing_hidden(line, document := line.draft())
    outcome = Outcome.latest_of(line)
    committed = line.runs.filter(committed_at__isnull=False).select_related("revision")
    last, defaults = committed.first(), document.get("variables")
    context = {
        "line": line,
        "outcome": outcome,
        "has_runs": last is not None,
        "counts": sorted({min(count, committed.count()) for count in (3, 5, choosing.MAX_RUNS)} - {0, 1}),
        "runs": line.runs.filter(kept__isnull=False)[:_RUNS_OFFERED],
    }
    return {
        "active": bool(outcome and outcome.replay.is_active),
        "newDefaults": list(new_defaults(last, defaults)) if last and isinstance(defaults, dict) else [],
        **{
            name: render_to_string(f"replays/{name}.html", context, request)
            for name in ("choices", "result", "verdict")
        },
    }


@action
def cancel(request: Request, line: Line) -> Data:
    for replay in line.replays.filter(pk=_Cancel.model_validate(request.POST.dict()).replay):
        queue.cancel(replay)
    return {}
