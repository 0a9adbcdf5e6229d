"""The editor's page, and what its scripts ask for. They post forms, and get JSON."""

from dataclasses import asdict

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from pydantic import BaseModel, Field, Json

from collectorweb.declarations.fields import MAX_SCRIPT_CHARACTERS, Kind
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import MAX_DOCUMENT_BYTES, Data, LineFile
from lines.editor import sandbox
from lines.editor.answers import action, current, seen
from lines.editor.canvas_views import MOST_CONDITION_CHARACTERS, MOST_DEBUGGED
from lines.editor.differences import differences
from lines.editor.drafts import change_draft
from lines.editor.findings import findings
from lines.editor.forms import NewLineForm
from lines.editor.imported_drafts import draft_from
from lines.editor.operations import OPERATIONS
from lines.editor.outline import CARRIES, state_of
from lines.editor.palette import palette
from lines.editor.properties import Properties
from lines.editor.structure import component_in
from lines.editor.trials.sketch import Sketch
from lines.engine.errors import Problem
from lines.models import Line
from lines.runs.bases import clear_bases
from lines.runs.publishing import draft_document
from lines.runs.samples import Samples
from lines.runs.uploads import MAX_UPLOAD_BYTES, list_uploads


class _Preview(BaseModel):
    subject: str = Field(pattern=r"^(line|component:.+|transition:[0-9]{1,9})$")
    path: Json[list[int | str]] = Field(min_length=1)
    kind: str = Field(pattern=f"^({'|'.join(kind.name.lower() for kind in Kind)})$")
    value: str = Field(max_length=MAX_SCRIPT_CHARACTERS)
    test: str = ""


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
def new_line(request: Request) -> HttpResponse:
    form = NewLineForm(request.POST if request.method == "POST" else None).asking_for_team(request.user)
    with transaction.atomic():
        if form.is_valid():
            line = Line.objects.create(id=form.cleaned_data["id"], team=form.cleaned_data["team"])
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
        "most_condition_characters": MOST_CONDITION_CHARACTERS,
        "sample_count": len(list_uploads(Samples(line.id))),
        "upload_limit": MAX_UPLOAD_BYTES,
    }
    return render(request, "editor/edit.html", context)


@requires(Role.EDITOR)
@require_safe
@never_cache
def form(request: Request, line_id: str) -> HttpResponse:
    line = get_object_or_404(Line, pk=line_id)
    with transaction.atomic():
        line.lock()
        document = line.draft()
    try:
        shown = {"form": Properties(line, request.user, document, request.GET.get("subject", "")).form()}
    except Refused as refusal:
        return render(request, "editor/properties.html", {"line": line, "reason": refusal})
    return render(request, "editor/properties.html", {"line": line, **shown})


@action
def change(request: Request, line: Line) -> Data:
    operation = OPERATIONS.validate_json(request.POST.get("operation", ""))
    with transaction.atomic():
        merged = change_draft(line, seen(request), request.user, lambda document: operation.apply(line, document))
        return {"state": state_of(line), "merged": merged and asdict(merged), "remarks": operation.remarks}


@action
def save(request: Request, line: Line) -> Data:
    answer: Data = {}

    def typed(document: Data) -> Data:
        properties = Properties(line, request.user, document, request.POST.get("subject", ""))
        document = properties.save(request.POST)
        answer.update(subject=properties.subject, idRefusal=properties.refusal)
        return document

    with transaction.atomic():
        merged = change_draft(line, seen(request), request.user, typed)
        return answer | {"state": state_of(line), "merged": merged and asdict(merged)}


@action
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


@action
def preview(request: Request, line: Line) -> Data:
    asked = _Preview.model_validate(request.POST.dict())
    return sandbox.attempt("preview", line, request.user, line.draft(), **asked.model_dump())


@action
def import_file(request: Request, line: Line) -> Data:
    """Only says what the file would change. The page then stores it like any other change."""
    if not (file := request.FILES.get("file")):
        raise Refused("Choose a line file.")
    current(request, line)
    given = LineFile.parse(file.read(MAX_DOCUMENT_BYTES + 1))
    given.data["id"] = line.id
    document, problems = draft_from(given)
    context = {"differences": differences(draft_document(line), document), "problems": problems}
    return {"document": document, "html": render_to_string("editor/imported.html", context)}


@action
def clear_base(request: Request, line: Line) -> Data:
    path = component_in(line.draft(), request.POST.get("id", ""))["id"]
    return {"cleared": clear_bases(line, request.user, path, request.POST.get("scope"))}
