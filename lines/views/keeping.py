"""Duplicating, archiving and packaging a line."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from collectorweb import registry
from collectorweb.dependants import asking_first
from collectorweb.errors import Refused
from collectorweb.roles import Request, Role, requires
from lines.editor.forms import NewLineForm
from lines.models import Line, Run
from lines.runs.bases import adopt_bases
from lines.runs.publishing import require_in_use
from lines.runs.samples import Samples
from lines.runs.uploads import FileOwner, copy_upload, list_uploads
from lines.sensitive.guards import require_readable_files
from lines.views.common import find_line, refusals_shown


class DuplicateForm(NewLineForm):
    with_files = forms.BooleanField(
        label="Copy its files", required=False, initial=True, help_text="And its draft's samples."
    )
    with_bases = forms.BooleanField(
        label="Copy its base snapshots",
        required=False,
        help_text="The copy's first run is then compared with them. Ledger loads are never copied.",
    )

    @transaction.atomic
    def copy(self, original: Line, user: User) -> Line:
        given = self.cleaned_data
        if given["with_bases"] or (
            given["with_files"] and (list_uploads(original) or list_uploads(Samples(original.id)))
        ):
            require_readable_files(original.id)
        original.lock()
        line = Line.objects.create(id=given["id"], team=original.team, server_variables=original.server_variables)
        line.replace_draft(original.draft() | {"name": given["name"]}, user)
        if given["with_bases"]:
            bases = original.bases.exclude(path__in=registry.load_paths).select_related("snapshot")
            adopt_bases(line, user, {(base.path, base.scopes): base.snapshot for base in bases})
        return line


@requires(Role.EDITOR)
@require_http_methods(["GET", "POST"])
def duplicate(request: Request, line_id: str) -> HttpResponse:
    original = find_line(line_id)
    form = DuplicateForm(request.POST if request.method == "POST" else None, initial={"name": f"Copy of {original}"})
    with transaction.atomic():
        if not form.is_valid():
            return render(request, "lines/duplicate.html", {"line": original, "form": form})
        line = form.copy(original, request.user)
    folders: list[tuple[FileOwner, FileOwner]] = [(original, line), (Samples(original.id), Samples(line.id))]
    for origin, target in folders if form.cleaned_data["with_files"] else ():
        for upload in list_uploads(origin):
            with refusals_shown(request):
                copy_upload(origin, upload.name, target)
    messages.success(request, f"This is a copy of {original}. Publish it in the editor to run it.")
    return redirect(line)


@requires(Role.EDITOR)
@require_POST
def archive(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    with refusals_shown(request):
        with asking_first(request.POST.get("confirm", "")):
            line.lock()
            line.archived = "archived" in request.POST
            if line.archived and (run := line.runs.filter(status__in=[Run.Status.QUEUED, Run.Status.RUNNING]).first()):
                raise Refused(f"Run {run.pk} has not ended. Wait for it or cancel it, then archive the line.")
            line.save(update_fields=["archived"])
        messages.success(request, f"{'Archived' if line.archived else 'Restored'} {line}.")
    return redirect(line)


@requires(Role.EDITOR)
@require_POST
def package(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    with refusals_shown(request), transaction.atomic():
        line.lock()
        require_in_use(line)
        wanted = "packaged" in request.POST
        if wanted and not line.published:
            raise Refused("Only a published line can be packaged. Publish it in the editor first.")
        line.packaged = line.published if wanted else None
        line.save(update_fields=["packaged"])
        done = f"The palette offers {line.packaged} of this line." if wanted else "The line has left the palette."
        messages.success(request, f"{done} Lines that use it already keep the revision they have.")
    return redirect(line)
