"""What the report's views share."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.http import url_has_allowed_host_and_scheme

from collectorweb import sight
from collectorweb.errors import Refused
from collectorweb.roles import Arguments, Request, Role, View, roles_of
from lines.engine.masked import hidden_in
from lines.engine.tables import UnreadableTable
from lines.models import ChangeSet, Run
from lines.reports.patterns.pattern import Pattern
from lines.reports.review import Review, why_closed
from lines.reports.rollbacks import undone_runs
from lines.views.common import PAGE_SIZE, explained_on

MAX_COMMENT_CHARACTERS = 2_000


def find_run(pk: int) -> Run:
    return get_object_or_404(Run.objects.select_related("line"), pk=pk)


def find_change_set(pk: int, change_set_pk: int) -> ChangeSet:
    return get_object_or_404(find_run(pk).change_sets.select_related("base", "next_base"), pk=change_set_pk)


def find_pattern(review: Review, pattern_id: str) -> Pattern:
    if pattern := review.folding.find(pattern_id):
        return pattern
    if review.expected:
        raise Refused("This report has no such pattern now. A standing decision may have covered it: see Expected.")
    raise Http404


def page_of(request: Request, items: Sequence[Any] | QuerySet[Any], size: int = PAGE_SIZE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def report_context(request: Request, change_set: ChangeSet, tab: str) -> dict[str, Any]:
    run = change_set.run
    may_decide = Role.REVIEWER in roles_of(request.user) and not why_closed(run)
    return {
        "run": run,
        "change_set": change_set,
        "tab": tab,
        "may_decide": may_decide,
        "undone": undone_runs(run),
        "hidden_names": _hidden_names(change_set),
    }


def _hidden_names(change_set: ChangeSet) -> list[str]:
    snapshot = change_set.next_base or change_set.base
    if not sight.current().hidden_attributes:
        return []
    try:
        table = change_set.table() or (snapshot.table() if snapshot else None)
    except UnreadableTable:
        return []
    return sorted(hidden_in(table)) if table else []


def back_to(request: Request, otherwise: str) -> str:
    back = request.POST.get("next", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else otherwise


def posted_text(request: Request, name: str) -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").strip()
    if len(text) > MAX_COMMENT_CHARACTERS or "\0" in text:
        raise Refused(f"The {name} must be text of at most {MAX_COMMENT_CHARACTERS:,} characters.")
    return text


def explaining(view: View[Arguments]) -> View[Arguments]:
    return explained_on("reports/unavailable.html", view)
