"""Import and export of a line, with or without its base snapshots."""

import tempfile
from dataclasses import replace
from io import BytesIO

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.components.document import LineFile, to_yaml
from lines.editor.checking import require_publishable
from lines.models import Line, Revision
from lines.runs.bundles import import_file, write_bundle
from lines.runs.checking import scratch_folder
from lines.runs.publishing import export_line, import_line
from lines.runs.uploads import MAX_UPLOAD_BYTES
from lines.views.common import REFUSALS, find_line, refusals_shown


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Line file",
        help_text="A YAML file, or the ZIP file of a line that was exported with its base snapshots.",
        widget=forms.FileInput({"data-max-bytes": MAX_UPLOAD_BYTES}),
    )
    id = forms.CharField(label="ID", required=False, help_text="Leave it blank to keep the id that the file gives.")
    replaces = forms.BooleanField(
        label="Replace the line that has this id",
        required=False,
        help_text="The file becomes its next revision and its draft. Its runs and files are kept.",
    )
    with_bases = forms.BooleanField(
        label="Take the base snapshots of the ZIP file",
        required=False,
        help_text="They replace all the bases and ledger loads that the line has here.",
    )

    def publish(self, user: User, confirmed: str) -> Revision:
        given = self.cleaned_data

        def admit(file: LineFile) -> LineFile:
            file = replace(file, data=file.data | {"id": given["id"]}) if given["id"] else file
            line_id = file.definition().id
            if not given["replaces"] and Line.objects.filter(pk=line_id).exists():
                raise Refused(f'There is already a line "{line_id}". Give this one another id, or tick Replace.')
            require_publishable(file, user)
            if given["replaces"]:
                _ask_first(file, user, confirmed)
            return file

        return import_file(given["file"], user, given["with_bases"], admit)


@transaction.atomic
def _ask_first(file: LineFile, user: User, confirmed: str) -> None:
    """Tries the line by itself, as unpacking its bases takes too long for a transaction."""
    with asking_first(confirmed):
        import_line(file, user)
    transaction.set_rollback(True)


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def import_page(request: Request) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    refusal = ""
    if form.is_valid():
        try:
            revision = form.publish(request.user, request.POST.get("confirm", ""))
        except REFUSALS as error:
            refusal = str(error)
        else:
            messages.success(request, f"Imported {form.cleaned_data['file'].name}, and published it as {revision}.")
            return redirect(revision.line)
    return render(request, "lines/import.html", {"form": form, "refusal": refusal})


@requires()
@require_safe
def export(request: Request, line_id: str, number: int | None = None) -> FileResponse:
    line = find_line(line_id)
    if number is None:
        name, text = line.id, export_line(line)
    else:
        name, text = f"{line.id}-{number}", to_yaml(get_object_or_404(line.revisions, number=number).document)
    content = BytesIO(text.encode())
    return FileResponse(content, as_attachment=True, filename=f"{name}.yaml", content_type="application/yaml")


@requires(Role.EDITOR)
@require_safe
def export_with_bases(request: Request, line_id: str) -> HttpResponseBase:
    line = find_line(line_id)
    with refusals_shown(request), scratch_folder() as scratch:
        # The file has no name, so it outlives its folder, and goes when the response closes it.
        file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        write_bundle(line, file)
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{line.id}.zip")
    return redirect(line)
