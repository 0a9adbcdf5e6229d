"""The first page: what is open, what was not checked, and how fixing goes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from collectorweb.roles import Request, Role, requires
from findings.evaluation import evaluate_soon
from findings.reports.chart import chart_of
from findings.reports.counts import count_findings
from findings.reports.filters import AGES
from findings.reports.trend import PERIODS, USUAL_DAYS, trend_of
from findings.saving import all_checks
from findings.upkeep import has_data
from findings.views.common import number_in, show
from lines.views.common import refusals_shown

_MOST_SILOS = 8


@requires()
@require_GET
def overview(request: Request) -> HttpResponse:
    if not has_data():
        return show(request, "no_data", "overview")
    days = number_in(request.GET.get("days"))
    counts, trend = count_findings(all_checks()), trend_of(days if days in PERIODS and days else USUAL_DAYS)
    rows = [row for row in counts.by_check if row.check.enabled]
    rows.sort(key=lambda row: (-row.gravest, row.found is not None, -row.overdue, -row.open, row.check.title))
    return show(
        request,
        "overview",
        "overview",
        counts=counts,
        checks=[(row, trend.time_to_fix_by_check.get(row.check.pk)) for row in rows],
        switched_off=len(counts.by_check) - len(rows),
        all_checked=bool(rows) and not counts.not_checked and not any(row.not_covered for row in rows),
        severities=[(name, name.capitalize(), count) for name, count in counts.by_severity.items()],
        silos=[(name, name or "No silo", count) for name, count in counts.by_silo.most_common(_MOST_SILOS)],
        more_silos=max(0, len(counts.by_silo) - _MOST_SILOS),
        ages=[(name, AGES[name].label, count) for name, count in counts.by_age.items()],
        trend=trend,
        chart=chart_of(trend.steps),
        periods=list(PERIODS),
    )


@requires(Role.EDITOR)
@require_POST
def check_now(request: Request) -> HttpResponse:
    with refusals_shown(request):
        evaluate_soon(again=True)
        messages.success(request, "Each check is evaluated again. On a large ledger, that takes a minute.")
    return redirect("checks")
