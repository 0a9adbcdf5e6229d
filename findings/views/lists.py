"""The list of findings: folded into sentences or one by one, and as a file."""

from django.core.paginator import Paginator
from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from collectorweb.roles import Request, requires
from findings.forms import FilterForm
from findings.reports.counts import not_checked_for
from findings.reports.export import exported
from findings.reports.filters import ORDERS
from findings.reports.folding import Folds
from findings.reports.rows import as_rows
from findings.views.actions import offered_in_a_list
from findings.views.common import show
from lines.views.common import PAGE_SIZE, refusals_shown


@requires(in_any_team=True)
@require_GET
def finding_list(request: Request) -> HttpResponseBase:
    form = FilterForm(request.GET)
    if not form.is_valid():
        form.offer_silos()
        response = show(request, "list", "list", form=form)
        response.status_code = 400
        return response
    wanted = form.filter_for(request.user)
    findings = wanted.findings()
    order = request.GET["order"] if request.GET.get("order") in ORDERS else "urgent"
    if "export" in request.GET:
        with refusals_shown(request):
            return exported(wanted, order, request.GET["export"], request.user)
        asked = request.GET.copy()
        del asked["export"]
        return redirect(f"{request.path}?{asked.urlencode()}")

    folded = request.GET.get("view") != "each" and not (wanted.like or wanted.record)
    folds = Folds(findings, order) if folded else None
    each = as_rows(findings).order_by(*ORDERS[order])
    page = Paginator(each if folds is None else folds, PAGE_SIZE).get_page(request.GET.get("page"))
    form.offer_silos()
    return show(
        request,
        "list",
        "list",
        form=form,
        wanted=wanted,
        page=page,
        count=page.paginator.count if folds is None else folds.findings,
        folded=folded,
        order=order,
        not_checked=not_checked_for(wanted),
        actions=offered_in_a_list(request.user, wanted.state),
    )
