"""What the canvas asks for without changing the draft: a copy, a debug run or a run."""

from collections import Counter
from typing import Annotated

from django.template.loader import render_to_string
from pydantic import BaseModel, Field, Json

from collectorweb.roles import Request
from lines.components.document import Data
from lines.editor import sandbox
from lines.editor.answers import action, current
from lines.editor.clipboard.copying import copied
from lines.editor.running import counts_on, queue_draft, variables_of
from lines.engine.declaration import Position
from lines.models import Delivery, Line, Run
from lines.reports.progress import progress_shown
from lines.runs.queue import queue_run

MOST_DEBUGGED = 1_000
MOST_CONDITION_CHARACTERS = 2_000
_EVENTS_SHOWN = 10

_Text = Annotated[str, Field(max_length=MOST_CONDITION_CHARACTERS)]


class _Debug(BaseModel):
    limit: int = Field(ge=1, le=MOST_DEBUGGED)
    conditions: Json[dict[str, _Text]] = {}
    whole: bool = False
    find: _Text = ""


class _Copy(BaseModel):
    components: Json[dict[str, Position]]
    notes: Json[list[str]]


class _Start(BaseModel):
    revision: int | None = None
    """The published one that the page offered. With none, the draft is tried."""
    variables: Json[dict[str, str]] = {}


class _Follow(BaseModel):
    run: int | None = Field(None, ge=0, lt=2**31)
    """With none, the line's last."""


@action
def copy(request: Request, line: Line) -> Data:
    asked = _Copy.model_validate(request.POST.dict())
    return {"text": copied(current(request, line), asked.components, asked.notes)}


@action
def debug(request: Request, line: Line) -> Data:
    asked = _Debug.model_validate(request.POST.dict())
    return sandbox.attempt("debug", line, request.user, current(request, line), **dict(asked))


@action
def start_run(request: Request, line: Line) -> Data:
    asked = _Start.model_validate(request.POST.dict())
    if asked.revision is None:
        document = current(request, line)
        faults = sandbox.attempt("faults", line, request.user, document)
        if faults != {"problems": []}:
            return faults
        return {"run": queue_draft(line, document, request.user, asked.variables).pk}
    if line.published and line.published.number != asked.revision:
        return {"refused": f"Nothing was run: the line is now at {line.published}. Reload the page to see it."}
    return {"run": queue_run(line, Run.Trigger.PAGE, request.user, asked.variables).pk}


@action
def follow_run(request: Request, line: Line) -> Data:
    number, document = _Follow.model_validate(request.POST.dict()).run, line.draft()
    run = line.runs.first() if number is None else line.runs.filter(pk=number).first()
    published = line.published.document if line.published else {}
    answer: Data = {"draftVariables": variables_of(line, document), "variables": variables_of(line, published)}
    if run is None:
        return answer
    events = Counter(run.events).most_common(_EVENTS_SHOWN)
    return answer | {
        "run": run.pk,
        "active": run.is_active,
        "delivering": run.deliveries.filter(status=Delivery.Status.PENDING).exists(),
        "counts": counts_on(document, run),
        "html": render_to_string("editor/run.html", progress_shown(run) | {"events": events}, request),
    }
