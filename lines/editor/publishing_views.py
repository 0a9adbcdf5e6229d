"""Publishing from the editor: first what it would change, then the act."""

from django.template.loader import render_to_string
from pydantic import BaseModel, Json

from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.roles import Request
from lines.components.document import Data
from lines.editor import sandbox
from lines.editor.answers import action, current, seen
from lines.editor.differences import differences
from lines.editor.drafts import require_version
from lines.editor.findings import findings
from lines.editor.outline import state_of
from lines.engine.errors import Problem
from lines.models import Line
from lines.runs.publishing import draft_document, publish_draft
from lines.runs.samples import Samples, make_live, stamp_of
from lines.runs.uploads import list_uploads
from lines.runs.vetting import vet


class _Publish(BaseModel):
    live: Json[dict[str, str]] = {}
    """The stamps of the samples that are to become files of the line, by their names."""


@action
def review(request: Request, line: Line) -> Data:
    """Gives `problems` if the draft cannot be published. Its warnings are those of the files that a run would read."""
    document = current(request, line)
    if faults := _faults(request, line, document):
        return faults
    try:
        found = sandbox.attempt("as_live", line, request.user, document)
    except sandbox.Busy:
        raise
    except sandbox.Stopped as stop:
        found = {"refused": str(stop)}
    if "refused" in found:
        unchecked = Problem(f"The line could not be checked against its inputs. {found['refused']}", warning=True)
        found = {"problems": findings([unchecked], document), "samples": []}
    samples = list_uploads(Samples(line.id))
    connects = any(item.get("connection") or item.get("line") for item in document["components"])
    context = {
        "line": line,
        "differences": differences(line.published.document if line.published else {}, draft_document(line)),
        "needed": [(sample, stamp_of(sample)) for sample in samples if sample.name in found["samples"]],
        "staying": [sample.name for sample in samples if sample.name not in found["samples"]],
        "takes_over": connects and line.published and line.published.author != request.user,
    }
    return {"warnings": found["problems"], "html": render_to_string("editor/review.html", context, request)}


@action
def publish(request: Request, line: Line) -> Data:
    live = _Publish.model_validate(request.POST.dict()).live
    document = current(request, line)
    if faults := _faults(request, line, document):
        return faults
    vet(document, request.user)
    with asking_first(request.POST.get("confirm", "")):
        require_version(line, seen(request).version)
        _require_in_use(line)
        publish_draft(line, request.user)
        state = state_of(line)
    return {"state": state, "notLive": [why for name, stamp in live.items() if (why := _add_file(line, name, stamp))]}


def _faults(request: Request, line: Line, document: Data) -> Data | None:
    """Publishing checks the line and so runs its macros, which are first seen to end in the sandbox."""
    _require_in_use(line)
    faults = sandbox.attempt("faults", line, request.user, document)
    return None if faults == {"problems": []} else faults


def _require_in_use(line: Line) -> None:
    if line.archived:
        raise Refused("This line is archived. Restore it on its page before you publish it.")


def _add_file(line: Line, name: str, stamp: str) -> str:
    """Publishing never replaces a live file. Gives the reason if the sample stays one."""
    if any(file.name == name for file in list_uploads(line)):
        return f"The line has a file {name} by now, so the sample was not put in its place."
    try:
        make_live(line, name, stamp)
    except Refused as refusal:
        return str(refusal)
    return ""
