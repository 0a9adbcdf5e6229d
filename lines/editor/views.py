"""The editor's page, and what its scripts ask for. They post forms, and get JSON."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from pydantic import BaseModel, Field, Json, ValidationError

from collectorweb.declarations.fields import MAX_SCRIPT_CHARACTERS, Kind
from collectorweb.dependants import WouldStop, asking_first
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import Data
from lines.editor import sandbox
from lines.editor.drafts import Conflict, change_draft, require_version
from lines.editor.findings import findings
from lines.editor.forms import NewLineForm
from lines.editor.operations import OPERATIONS
from lines.editor.outline import CARRIES, state_of
from lines.editor.palette import palette
from lines.editor.properties import Properties
from lines.editor.structure import component_in
from lines.editor.trials.sketch import Sketch
from lines.engine.errors import LineError, Problem
from lines.models import Line
from lines.runs.bases import clear_bases
from lines.runs.publishing import publish_draft
from lines.runs.uploads import MAX_UPLOAD_BYTES, store_upload

MOST_DEBUGGED = 1_000


class _Versioned(BaseModel):
    version: int


class _Debug(BaseModel):
    limit: int = Field(ge=1, le=MOST_DEBUGGED)


class _Preview(BaseModel):
    subject: str = Field(pattern=r"^(line|component:.+|transition:[0-9]{1,9})$")
    path: Json[list[int | str]] = Field(min_length=1)
    kind: str = Field(pattern=f"^({'|'.join(kind.name.lower() for kind in Kind)})$")
    value: str = Field(max_length=MAX_SCRIPT_CHARACTERS)
    test: str = ""


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def new_line(request: Request) -> HttpResponse:
    form = NewLineForm(request.POST if request.method == "POST" else None)
    with transaction.atomic():
        if form.is_valid():
            line = Line.objects.create(id=form.cleaned_data["id"])
            line.replace_draft({"name": form.cleaned_data["name"]}, request.user)
            return redirect("line_edit", line.id)
    return render(request, "editor/new.html", {"form": form})


@requires(Role.EDITOR)
@require_safe
@never_cache
def edit(request: Request, line_id: str) -> HttpResponse:
    line = get_object_or_404(Line, pk=line_id)
    context = {
        "line": line,
        "state": state_of(line),
        "palette": palette(line),
        "carries": CARRIES.items(),
        "most_debugged": MOST_DEBUGGED,
        "upload_limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "editor/edit.html", context)


@requires(Role.EDITOR)
@require_safe
@never_cache
def form(request: Request, line_id: str) -> HttpResponse:
    line = get_object_or_404(Line, pk=line_id)
    try:
        shown = Properties(line, request.user, line.draft(), request.GET.get("subject", "")).form()
    except Refused as refusal:
        return render(request, "editor/gone.html", {"reason": refusal})
    return HttpResponse(shown.render())


def _action(view: Callable[[Request, Line], Data]) -> Callable[..., Any]:
    """Refusals and conflicts are ordinary answers here: `{"refused": why}` and `{"conflict": who}`."""

    @requires(Role.EDITOR)
    @require_POST
    @wraps(view)
    def answer(request: Request, line_id: str) -> JsonResponse:
        try:
            return JsonResponse(view(request, get_object_or_404(Line, pk=line_id)))
        except Conflict as conflict:
            return JsonResponse({"conflict": str(conflict), "version": conflict.version})
        except WouldStop as stop:
            return JsonResponse({"stops": list(map(str, stop.stopped)), "confirmation": stop.confirmation})
        except (Refused, LineError, sandbox.Stopped) as refusal:
            return JsonResponse({"refused": str(refusal), "busy": isinstance(refusal, sandbox.Busy)})
        except ValidationError:
            return JsonResponse({"refused": "The editor does not send such a request. Reload the page."}, status=400)

    return answer


def _version(request: Request) -> int:
    return _Versioned.model_validate(request.POST.dict()).version


def _current(request: Request, line: Line) -> Data:
    """The draft, if it is the one that the page shows."""
    with transaction.atomic():
        require_version(line, _version(request))
        return line.draft()


@_action
def change(request: Request, line: Line) -> Data:
    operation = OPERATIONS.validate_json(request.POST.get("operation", ""))
    with transaction.atomic():
        change_draft(line, _version(request), request.user, lambda document: operation.apply(line, document))
        return {"state": state_of(line)}


@_action
def save(request: Request, line: Line) -> Data:
    with transaction.atomic():
        properties = Properties(line, request.user, _current(request, line), request.POST.get("subject", ""))
        change_draft(line, line.version, request.user, lambda _: properties.save(request.POST))
        return {"state": state_of(line), "subject": properties.subject, "idRefusal": properties.refusal}


@_action
def inspect(request: Request, line: Line) -> Data:
    with transaction.atomic():
        line.lock()
        document = line.draft()
    try:
        found = sandbox.attempt("inspect", line, request.user, document)
    except sandbox.Busy:
        raise
    except sandbox.Stopped as stop:
        unchecked = Problem(f"The line could not be checked against its inputs. {stop}", warning=True)
        found = {"problems": findings([*Sketch.of(document).problems, unchecked], document)}
    return found | {"version": line.version}


@_action
def preview(request: Request, line: Line) -> Data:
    asked = _Preview.model_validate(request.POST.dict())
    return sandbox.attempt("preview", line, request.user, line.draft(), **asked.model_dump())


@_action
def debug(request: Request, line: Line) -> Data:
    limit = _Debug.model_validate(request.POST.dict()).limit
    return sandbox.attempt("debug", line, request.user, _current(request, line), limit=limit)


@_action
def publish(request: Request, line: Line) -> Data:
    # Checking runs the line's macros, so it is first seen to end in the sandbox.
    faults = sandbox.attempt("faults", line, request.user, _current(request, line))
    if faults != {"problems": []}:
        return faults
    with asking_first(request.POST.get("confirm", "")):
        require_version(line, _version(request))
        if line.archived:
            raise Refused("This line is archived. Restore it on its page before you publish it.")
        publish_draft(line, request.user)
        return {"state": state_of(line)}


@_action
def upload(request: Request, line: Line) -> Data:
    if not (file := request.FILES.get("file")):
        raise Refused("Choose a file to upload.")
    return {"name": store_upload(line, file.name or "", file.chunks()).name}


@_action
def clear_base(request: Request, line: Line) -> Data:
    path = component_in(line.draft(), request.POST.get("id", ""))["id"]
    return {"cleared": clear_bases(line, request.user, path, request.POST.get("scope"))}
