"""Export of a line, with or without its base snapshots."""

from io import BytesIO

from django import forms
from django.http import FileResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from collectorweb.passphrases import MIN_CHARACTERS
from collectorweb.roles import Request, Role, requires
from lines.components.document import to_yaml
from lines.models import Line
from lines.runs.bundles import bundle_file, bundle_name, exposure
from lines.runs.publishing import draft_document, export_line
from lines.views.common import find_line, refusals_shown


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


@requires()
@require_safe
def export(request: Request, line_id: str, number: int | None = None) -> FileResponse:
    line = find_line(line_id)
    if number is None:
        name, text = line.id, export_line(line)
    else:
        name, text = f"{line.id}-{number}", to_yaml(get_object_or_404(line.revisions, number=number).document)
    return _line_file(name, text)


@requires()
@require_safe
def export_draft(request: Request, line_id: str) -> FileResponse:
    line = find_line(line_id)
    return _line_file(f"{line.id}-draft", to_yaml(draft_document(line)))


def _line_file(name: str, text: str) -> FileResponse:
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
