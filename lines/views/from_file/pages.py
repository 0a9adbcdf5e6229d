"""The two steps: the upload, then the file's rows and what to make of them."""

import uuid
from pathlib import Path

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from collectorweb.roles import Request, Role, requires
from lines.components.document import Data
from lines.models import Run
from lines.runs.queue import queue_run
from lines.views.common import REFUSALS, refusals_shown
from lines.views.from_file.first_look import line_name, suffix
from lines.views.from_file.forms import LineForm, UploadForm
from lines.views.from_file.staging import GONE, hand_over, stage, staged
from lines.views.from_file.steps import look_at, publish_new


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
def upload(request: Request) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_shown(request):
            return redirect("line_from_upload", stage(request.user, file.name, file.chunks()))
    return render(request, "lines/from_file.html", {"form": form})


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
def set_up(request: Request, token: uuid.UUID) -> HttpResponse:
    """The address says how the file is read, so the form that is posted to it is about the same columns."""
    if not (path := staged(request.user, token)):
        messages.error(request, GONE)
        return redirect("line_from_file")
    context = look_at(request, path, "survey", key=request.POST.getlist("key"))
    if found := context.get("found"):
        form = context["form"] = LineForm(request.POST if request.method == "POST" else None, found, line_name(path))
        form.asking_for_team(request.user)
        try:
            if form.is_valid():
                return _create(request, form, found["source"], path)
        except REFUSALS as error:
            context["refusal"] = str(error)
    return render(request, "lines/from_upload.html", context)


def _create(request: Request, form: LineForm, source: Data, path: Path) -> HttpResponse:
    line = publish_new(form.document(source, suffix(path.name)), request.user, form.cleaned_data["team"])
    with refusals_shown(request):
        name = hand_over(path, line)
        messages.success(request, f"Made {line}, which reads {name}. Upload each new export on the line's page.")
        if "run" in request.POST:
            return redirect(queue_run(line, Run.Trigger.PAGE, request.user))
    return redirect(line)
