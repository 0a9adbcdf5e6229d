"""A line's revisions: who published each and when, how they differ, and going back to one."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from collectorweb.dependants import asking_first
from collectorweb.roles import Request, Role, requires
from lines.components.document import LineFile, to_yaml
from lines.editor.checking import require_publishable
from lines.editor.differences import differences
from lines.editor.drafts import require_version
from lines.models import Line, Revision
from lines.runs.publishing import draft_document, has_unpublished_changes, import_line, require_in_use
from lines.views.common import find_line, refusals_shown

_PAGE_SIZE = 20


@requires()
@require_safe
def revision_list(request: Request, line_id: str) -> HttpResponse:
    line = find_line(line_id)
    revisions = _published(line).annotate(run_count=Count("runs")).order_by("-number")
    page = Paginator(revisions, _PAGE_SIZE).get_page(request.GET.get("page"))
    earlier = _published(line).filter(number__in=[revision.number - 1 for revision in page if revision.number])
    documents = {revision.number: revision.document for revision in earlier}
    rows = [(item, differences(documents.get((item.number or 1) - 1, {}), item.document)) for item in page]
    context = {"line": line, "page": page, "rows": rows, "unpublished": has_unpublished_changes(line)}
    return render(request, "lines/revisions.html", context)


@requires()
@require_safe
def revision_page(request: Request, line_id: str, number: int) -> HttpResponse:
    line = find_line(line_id)
    return _compared(request, line, get_object_or_404(_published(line), number=number))


@requires()
@require_safe
def draft_page(request: Request, line_id: str) -> HttpResponse:
    return _compared(request, find_line(line_id), None)


def _compared(request: Request, line: Line, revision: Revision | None) -> HttpResponse:
    """Shows a revision, or the draft, against the one that was asked for or else the one before it."""
    others = [item for item in _published(line).defer("text") if item != revision]
    asked = (item for item in others if str(item.number) == request.GET.get("against"))
    earlier = (item for item in others if revision is None or item.pk < revision.pk)
    against = next(asked, None) or next(earlier, None)
    document = revision.document if revision else draft_document(line)
    context = {
        "line": line,
        "revision": revision,
        "against": against,
        "others": others,
        "differences": differences(against.document if against else {}, document),
        "text": to_yaml(document),
        "unpublished": has_unpublished_changes(line),
    }
    return render(request, "lines/revision.html", context)


@requires(Role.EDITOR)
@require_POST
def restore(request: Request, line_id: str, number: int) -> HttpResponse:
    """Makes a revision the draft, unless that has changed since the page showed it, and publishes it if asked."""
    line = find_line(line_id)
    revision = get_object_or_404(_published(line), number=number)
    publishing, file = "publish" in request.POST, LineFile(revision.document)
    seen = request.POST.get("version", "")
    with refusals_shown(request):
        require_in_use(line)
        if publishing:
            require_publishable(file, request.user)
        with asking_first(request.POST.get("confirm", "")):
            require_version(line, int(seen[:12]) if seen.isdecimal() else -1)
            if publishing:
                done = f"Restored {revision}, and published it as {import_line(file, request.user)}."
            else:
                line.replace_draft(revision.document, request.user)
                done = f"The draft is now as {revision} was. Runs use {line.published}."
        messages.success(request, done)
        if publishing:
            return redirect(line)  # Its page shows the warnings of what is now published.
    return redirect("line_revisions", line.id)


def _published(line: Line) -> QuerySet[Revision]:
    return line.revisions.filter(number__isnull=False).select_related("author")
