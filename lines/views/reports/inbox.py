from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from collectorweb.roles import Request, requires
from lines.models import Line
from lines.reports.flags import open_flags
from lines.reports.inbox import Reason, failed_deliveries, runs_for

_SHOWN = 20
_TITLES = {
    Reason.HELD: "Held runs",
    Reason.FAILED: "Failed runs",
    Reason.UNDELIVERED: "Failed deliveries",
    Reason.FLAGGED: "Flagged records",
    Reason.WARNING: "Inputs to check",
    Reason.UNSIGNED: "Reports to sign off",
}


@requires(in_any_team=True)
def inbox(request: Request) -> HttpResponse:
    only = request.GET.get("only", "")
    sections = []
    for reason, title in _TITLES.items():
        if only in _TITLES and only != reason:
            continue
        runs = runs_for(reason).select_related("line").prefetch_related("change_sets").order_by("-finished_at", "-pk")
        page = Paginator(open_flags() if reason == Reason.FLAGGED else runs, _SHOWN).get_page(
            request.GET.get("page") if only else 1
        )
        if page.paginator.count:
            sections.append({"reason": reason, "title": title, "page": page})
    context = {
        "sections": sections,
        "only": only in _TITLES,
        "deliveries": failed_deliveries(),
        "has_lines": Line.objects.exists(),
    }
    return render(request, "reports/inbox.html", context)
