"""The search of a whole report."""

import numpy as np
from django.http import HttpResponseBase
from django.shortcuts import render

from collectorweb.roles import Request, requires
from lines.engine.tables import UnreadableTable
from lines.reports.review import review_of
from lines.reports.rows import Selection
from lines.reports.search import AllRecords, changes_with, unchanged_with
from lines.views.reports.common import explaining, find_change_set, page_of, report_context


@requires()
@explaining
def search(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set, text = find_change_set(pk, change_set_pk), request.GET.get("q", "").strip()
    context = report_context(request, change_set, "search") | {"searched": text}
    review = review_of(change_set) if text else None
    rows = changes_with(review.changes, text) if review else np.arange(0)
    context["matches"] = len(rows)
    if review and len(rows) and "unchanged" not in request.GET:
        context["page"] = page_of(request, Selection(rows, review.fetch))
    elif text:
        context["in_unchanged"] = True
        try:
            if records := AllRecords.of(change_set):
                found = unchanged_with(records, review.changes if review else None, text)
                context["page"] = page_of(request, Selection(found, records.fetch))
        except UnreadableTable:
            context["no_longer_kept"] = True
    return render(request, "reports/search.html", context)
