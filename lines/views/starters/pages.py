"""From the list of starters to the first run of the new line."""

import uuid
from collections import defaultdict
from pathlib import Path

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.module_loading import import_string
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from connections.packages import PACKAGES
from lines.components.document import Data
from lines.editor import sandbox
from lines.models import Line, Run
from lines.reports.progress import progress_shown
from lines.runs.queue import queue_run
from lines.starters.about import Onward
from lines.starters.catalogue import Starter, starters
from lines.starters.connecting import candidates
from lines.starters.filling import file_sources
from lines.views.common import refusals_shown
from lines.views.from_file.staging import GONE, discard, hand_over, name_in_line, stage, staged
from lines.views.from_file.steps import look_at, publish_new
from lines.views.starters.columns import ColumnsForm
from lines.views.starters.common import advice_of, starter_or_404
from lines.views.starters.forms import ConnectionStarterForm, FileStarterForm, StarterForm, upload_form


@requires(Role.EDITOR, in_any_team=True)
@require_safe
def choose(request: Request) -> HttpResponse:
    sections = defaultdict(list)
    for starter in starters():
        sections[starter.about.section].append(starter)
    return render(request, "lines/starters/list.html", {"sections": list(sections.items())})


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
def ask(request: Request, starter: str) -> HttpResponse:
    found = starter_or_404(starter)
    if found.about.file is None:
        return _ask_for_connection(request, found)
    return _ask_for_any_file(request, found) if found.about.file.columns else _ask_for_known_file(request, found)


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
def ask_for_columns(request: Request, starter: str, token: uuid.UUID) -> HttpResponse:
    """The address says how the file is read, so the form that is posted to it is about the same columns."""
    found = starter_or_404(starter)
    if not (found.about.file and found.about.file.columns):
        raise Http404
    if not (path := staged(request.user, token)):
        messages.error(request, GONE)
        return redirect("starter", starter)
    context = look_at(request, path, "starter_columns", starter=starter)
    context["starter"] = found
    for name in ("decimal_mark", "thousands_mark"):
        context["reading"].fields.pop(name, None)  # No starter reads numbers.
    if survey := context.get("found"):
        form = context["form"] = ColumnsForm(found, request.POST if request.method == "POST" else None, survey)
        if form.asking_for_team(request.user).is_valid():
            with refusals_shown(request):
                return _create_and_run(request, form, form.document(), path)
    return render(request, "lines/starters/columns.html", context)


@requires(Role.EDITOR, in_any_team=True)
@require_safe
def first_run(request: Request, starter: str, pk: int) -> HttpResponse:
    """Waits for the run, and then leads on: to what the line has made, or to the run's page with the cause."""
    found, run = starter_or_404(starter), get_object_or_404(Run.objects.select_related("line"), pk=pk)
    is_poll = "HX-Request" in request.headers
    if run.is_active:
        page = "progress" if is_poll else "running"
        return render(request, f"lines/starters/{page}.html", {"starter": found, **progress_shown(run)})
    onward = run.get_absolute_url()
    if run.status == Run.Status.SUCCEEDED and found.about.leads_to:
        onward = _lead_on(request, run, import_string(found.about.leads_to)(run))
    elif run.status == Run.Status.FAILED:
        messages.info(request, f"The line {run.line} was made. Once the cause below is mended, run it from its page.")
    return HttpResponse(headers={"HX-Redirect": onward}) if is_poll else redirect(onward)


def _ask_for_connection(request: Request, starter: Starter) -> HttpResponse:
    needed = starter.about.connection
    assert needed
    every = candidates(needed, request.user)
    ready = [each for each in every if each.is_ready]
    posted = request.POST if request.method == "POST" else None
    form = ConnectionStarterForm(starter, posted, ready, request.GET.get("connection", ""))
    if form.asking_for_team(request.user).is_valid():
        with refusals_shown(request):
            return _create_and_run(request, form, form.document(form.cleaned_data["connection"]))
    context = {"form": form, "candidates": every, "ready": ready, "package": PACKAGES[needed.package].title()}
    return _page(request, starter, "connection", context | {"address": request.build_absolute_uri(request.path)})


def _ask_for_any_file(request: Request, starter: Starter) -> HttpResponse:
    form = upload_form(starter, *((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_shown(request):
            return redirect("starter_columns", starter.name, stage(request.user, file.name, file.chunks()))
    return _page(request, starter, "file", {"form": form})


def _ask_for_known_file(request: Request, starter: Starter) -> HttpResponse:
    form = FileStarterForm(starter, *((request.POST, request.FILES) if request.method == "POST" else (None, None)))
    if form.asking_for_team(request.user).is_valid():
        file, document = form.cleaned_data["file"], form.document()
        with refusals_shown(request):
            path = staged(request.user, stage(request.user, file.name, file.chunks()))
            assert path
            try:
                _fit_sources_to(request, file_sources(starter, document), path)
                return _create_and_run(request, form, document, path)
            finally:
                discard(path)
    return _page(request, starter, "file", {"form": form})


def _fit_sources_to(request: Request, sources: list[Data], path: Path) -> None:
    """Raises `Refused` for a file of another kind, before there is a line for it."""
    tried = sandbox.attempt("starter_file", Line(id=""), request.user, {"type": sources[0]["type"]}, path=str(path))
    if "refused" in tried:
        raise Refused(f"The line was not made. {tried['refused']}")
    for source in sources:
        source.update(tried["source"])


def _page(request: Request, starter: Starter, template: str, context: Data) -> HttpResponse:
    shared = {"starter": starter, "advice": advice_of(starter)}
    return render(request, f"lines/starters/{template}.html", shared | context)


def _create_and_run(request: Request, form: StarterForm, document: Data, upload: Path | None = None) -> HttpResponse:
    starter = form.starter
    if upload and starter.about.file:
        document["variables"][starter.about.file.variable] = name_in_line(upload, document["id"])
    line = publish_new(document, request.user, form.cleaned_data["team"])
    with refusals_shown(request):
        if upload:
            hand_over(upload, line)
        return redirect("starter_run", starter.name, queue_run(line, Run.Trigger.PAGE, request.user).pk)
    return redirect(line)


def _lead_on(request: Request, run: Run, onward: str | Onward) -> str:
    """Leaves word of the run for the next page, and gives that page's address."""
    made = format_html('The line <a href="{}">{}</a> was made and has run.', run.line.get_absolute_url(), run.line)
    if isinstance(onward, Onward):
        made += format_html(' Next: <a href="{}">{}</a>.', onward.next_address, onward.next_step)
    messages.success(
        request, made + format_html(' For another, choose <a href="{}">New line</a>.', reverse("starters"))
    )
    remarks = [f"{counted(count, 'event')} “{name}”" for name, count in run.events.items()]
    remarks += [counted(len(run.notes), "note")] if run.notes else []
    if remarks:
        warning = format_html('Read <a href="{}">its run</a>, which has {}.', run.get_absolute_url(), listed(remarks))
        messages.warning(request, warning)
    return onward.address if isinstance(onward, Onward) else onward
