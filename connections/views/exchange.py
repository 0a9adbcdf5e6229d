"""Importing and exporting connections as files."""

from pathlib import Path

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header

from collectorweb.dependants import asking_first
from collectorweb.roles import Request, Role, requires
from collectorweb.submissions.once import acted
from connections.exchange import MAX_BYTES, ImportRefused
from connections.exchange.exporting import export_settings, export_xml
from connections.exchange.importing import import_connections
from connections.forms import ImportForm
from connections.models import Connection


@requires(Role.ADMIN)
def import_files(request: Request) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        xml, settings, folder = (form.cleaned_data[name] for name in ("configuration", "settings", "folder"))
        try:
            with asking_first(request.POST.get("confirm", "")):
                context["imported"] = import_connections(
                    xml.read(MAX_BYTES + 1),
                    settings.read(MAX_BYTES + 1) if settings else None,
                    Path(folder) if folder else None,
                    request.user,
                )
        except ImportRefused as error:
            context["refusal"] = str(error)
    page = render(request, "connections/import.html", context)
    return acted(page) if "imported" in context else page


@requires(Role.ADMIN)
def download_xml(request: Request, pk: int | None = None) -> HttpResponse:
    try:
        return _download(export_xml(_chosen(pk)), "application/xml", "connections.xml")
    except ValueError:
        messages.error(request, "A name or a transformation holds a control character, which XML cannot. Remove it.")
        return redirect("connections")


@requires(Role.ADMIN)
def download_settings(request: Request, pk: int | None = None) -> HttpResponse:
    return _download(export_settings(_chosen(pk)), "application/json", "appsettings.agent.json")


def _chosen(pk: int | None) -> list[Connection]:
    every = Connection.objects.select_related("connector")
    return list(every) if pk is None else [get_object_or_404(every, pk=pk)]


def _download(content: bytes, kind: str, name: str) -> HttpResponse:
    return HttpResponse(content, kind, headers={"Content-Disposition": content_disposition_header(True, name)})
