"""The two steps: the upload, then the file's rows and what to make of them."""

import shutil
import uuid
from functools import partial
from pathlib import Path

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import Data, LineFile
from lines.editor import sandbox
from lines.models import Line, Run
from lines.runs.publishing import import_line
from lines.runs.queue import queue_run
from lines.runs.uploads import store_upload
from lines.views.common import REFUSALS, refusals_shown
from lines.views.from_file.first_look import line_name, suffix
from lines.views.from_file.forms import LineForm, ReadingForm, UploadForm
from lines.views.from_file.staging import stage, staged


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_shown(request):
            return redirect("line_from_upload", stage(request.user, file.name, file.chunks()))
    return render(request, "lines/from_file.html", {"form": form})


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def set_up(request: Request, token: uuid.UUID) -> HttpResponse:
    """The address says how the file is read, so the form that is posted to it is about the same columns."""
    if not (path := staged(request.user, token)):
        messages.error(request, "That upload is no longer here. It became a line, or was left for more than a day.")
        return redirect("line_from_file")
    reading = ReadingForm(request.GET)
    context: Data = {"name": path.name, "reading": reading}
    try:
        if reading.is_valid():
            given = reading.settings()
            found = sandbox.attempt(
                "survey", Line(id=""), request.user, given, path=str(path), key=request.POST.getlist("key")
            )
            source = found["source"]
            context |= {"reading": ReadingForm.showing(source), "members": found["members"]}
            context["guessed_encoding"] = "encoding" not in given and source.get("encoding")
            if "refused" in found:
                raise Refused(found["refused"])
            form = LineForm(request.POST if request.method == "POST" else None, found, line_name(path))
            context |= {"found": found, "form": form}
            if form.is_valid():
                return _create(request, form, source, path)
    except REFUSALS as error:
        context["refusal"] = str(error)
    return render(request, "lines/from_upload.html", context)


def _create(request: Request, form: LineForm, source: Data, path: Path) -> HttpResponse:
    document = form.document(source, suffix(path.name))
    with transaction.atomic():
        if Line.objects.filter(pk=document["id"]).exists():
            raise Refused(f'Someone has just made a line "{document["id"]}". Choose another id.')
        line = import_line(LineFile(document), request.user).line
    with refusals_shown(request), path.open("rb") as file:
        name = store_upload(line, line.id + suffix(path.name), iter(partial(file.read, 1 << 20), b"")).name
        shutil.rmtree(path.parent)
        messages.success(request, f"Made {line}, which reads {name}. Upload each new export on the line's page.")
        if "run" in request.POST:
            return redirect(queue_run(line, Run.Trigger.PAGE, request.user))
    return redirect(line)
