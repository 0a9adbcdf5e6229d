"""The page that imports a line: as a draft, after showing what that changes, or published at once."""

import json

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST
from pydantic import ValidationError

from collectorweb.bounding.choosing import TeamField
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, acting_in, requires
from lines.components.document import Data, LineFile
from lines.editor.differences import differences
from lines.editor.drafts import Conflict, Seen, change_draft
from lines.editor.imported_drafts import draft_from
from lines.editor.importing import import_as
from lines.models import Line
from lines.runs.bundles import unpacked
from lines.runs.publishing import draft_document, has_unpublished_changes, line_for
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
    with_bases = forms.BooleanField(
        label="Take the base snapshots of the ZIP file",
        required=False,
        help_text="They replace all the bases and ledger loads that the line has here.",
    )
    replaces = forms.BooleanField(
        label="Replace the line that has this id",
        required=False,
        help_text="The file becomes its next revision and its draft, unseen. Its runs and files are kept.",
    )


@requires(Role.EDITOR, in_any_team=True)
@require_http_methods(["GET", "POST"])
@sensitive_post_parameters("passphrase")
def import_page(request: Request) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    form.fields["team"] = TeamField(
        request.user, Role.EDITOR, help_text="For a new line. One that exists keeps its own."
    )
    refusal = ""
    if form.is_valid():
        try:
            team = form.cleaned_data["team"]
            with acting_in(team and team.pk):
                return (_publish if "publish" in request.POST else _as_draft)(request, form.cleaned_data)
        except REFUSALS as error:
            refusal = str(error)
    return render(request, "lines/import.html", {"form": form, "refusal": refusal})


@requires(Role.EDITOR)
@require_POST
def replace_draft(request: Request, line_id: str) -> HttpResponse:
    """Stores the draft that was shown, or shows it again if the one that it replaces has changed."""
    line = find_line(line_id)
    with refusals_shown(request):
        try:
            shown = Seen.model_validate({"version": request.POST.get("version"), "base": request.POST.get("document")})
        except ValidationError:
            shown = Seen(version=0)
        if not shown.base:
            raise Refused("This is not what the page showed. Import the file again.")
        document, problems = draft_from(LineFile(shown.base | {"id": line.id}))
        try:
            change_draft(line, Seen(version=shown.version), request.user, lambda _: document)
        except Conflict as conflict:
            messages.warning(request, f"{conflict} Nothing was imported. These are the differences now.")
            return _comparison(request, line, document, list(map(str, problems)))
        runs = f"Runs use {line.published} until you publish it." if line.published else "Publish it to run it."
        messages.success(request, f"The file is now the draft. {runs}")
    return redirect("line_draft", line.id)


def _publish(request: Request, given: Data) -> HttpResponse:
    choices = {"replace": given["replaces"], "with_bases": given["with_bases"], "passphrase": given["passphrase"]}
    revision = import_as(request.user, given["file"], given["id"], request.POST.get("confirm", ""), **choices)
    messages.success(request, f"Imported {given['file'].name}, and published it as {revision}.")
    return redirect(revision.line)


def _as_draft(request: Request, given: Data) -> HttpResponse:
    with unpacked(given["file"], given["with_bases"], given["passphrase"]) as (file, take_bases):
        if given["id"]:
            file.data["id"] = given["id"]
        document, problems = draft_from(file)
        with transaction.atomic():
            exists = Line.objects.filter(pk=document["id"]).exists()
            line = line_for(document["id"], document.get("name", ""), request.user)
            if exists and given["with_bases"]:
                advice = 'Give the file another id, or choose "Import and publish".'
                raise Refused(f'The line "{line.id}" exists, and its bases are no part of its draft. {advice}')
            if not exists:
                line.replace_draft(document, request.user)
                take_bases(line, request.user)
    if exists:
        return _comparison(request, line, document, list(map(str, problems)))
    messages.success(request, f"Imported {given['file'].name} as a draft. Publish it in the editor to run it.")
    for problem in problems[:10]:
        messages.warning(request, str(problem))
    return redirect("line_draft", line.id)


def _comparison(request: Request, line: Line, document: Data, problems: list[str]) -> HttpResponse:
    context = {
        "line": line,
        "differences": differences(draft_document(line), document),
        "document": json.dumps(document, ensure_ascii=False),
        "problems": problems,
        "unpublished": has_unpublished_changes(line),
    }
    return render(request, "lines/import_differences.html", context)
