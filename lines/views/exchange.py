"""Import and export of a line, with or without its base snapshots."""

from io import BytesIO

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.passphrases import MIN_CHARACTERS
from collectorweb.roles import Request, Role, requires
from lines.components.document import to_yaml
from lines.editor.importing import import_as
from lines.models import Line, Revision
from lines.runs.bundles import bundle_file, bundle_name, exposure
from lines.runs.publishing import export_line
from lines.runs.uploads import MAX_UPLOAD_BYTES
from lines.views.common import REFUSALS, find_line, refusals_shown


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Line file",
        help_text="A YAML file, or the ZIP file of a line that was exported with its base snapshots.",
        widget=forms.FileInput({"data-max-bytes": MAX_UPLOAD_BYTES}),
    )
    passphrase = forms.CharField(
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="Only for a file that was exported with one.",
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
        choices = {"replace": given["replaces"], "with_bases": given["with_bases"], "passphrase": given["passphrase"]}
        return import_as(user, given["file"], given["id"], confirmed, **choices)


class ExportForm(forms.Form):
    passphrase = forms.CharField(
        min_length=MIN_CHARACTERS,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=f"At least {MIN_CHARACTERS} characters. Several words are best.",
    )
    again = forms.CharField(
        label="The same again", strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> str:
        again: str = self.cleaned_data["again"]
        if again != self.cleaned_data.get("passphrase", again):
            raise forms.ValidationError("The two passphrases differ.")
        return again


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("passphrase")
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
    """Without a passphrase."""
    return _download(request, find_line(line_id), "")


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("passphrase", "again")
def export_with_passphrase(request: Request, line_id: str) -> HttpResponseBase:
    line = find_line(line_id)
    form = ExportForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _download(request, line, form.cleaned_data["passphrase"])
    return render(request, "lines/export.html", {"line": line, "form": form, "exposure": exposure(line)})


def _download(request: Request, line: Line, passphrase: str) -> HttpResponseBase:
    with refusals_shown(request):
        return FileResponse(bundle_file(line, passphrase), as_attachment=True, filename=bundle_name(line, passphrase))
    return redirect(line)
