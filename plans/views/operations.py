"""A plan's operations, one of them, its decisions, and what an undo cannot undo."""

import numpy as np
import pyarrow.compute as pc
from django.http import Http404, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from collectorweb.roles import Request, requires
from lines.reports.export import Sheet
from lines.reports.rows import table_rows
from lines.views.common import PAGE_SIZE
from lines.views.reports.common import page_of
from lines.views.reports.downloads import download
from plans.models import Plan
from plans.reading import attempts_table, lost_table
from plans.reports import export
from plans.reports.choosing import offers
from plans.reports.operations import Choice, Operations
from plans.reports.wording import tallies
from plans.views.common import choice_in, explaining, find_plan, plan_context


@requires()
@require_safe
@explaining
def operation_list(request: Request, pk: int) -> HttpResponseBase:
    plan, choice = find_plan(pk), choice_in(request.GET)
    operations = Operations(plan)
    rows = operations.choose(choice)
    if "export" in request.GET:
        return _download(request, plan, "operations", export.operations_sheet(operations, rows), choice)
    context = plan_context(request, plan, "operations")
    sentence = operations.sentence(choice.sentence) if choice.sentence else None
    context |= {
        "choice": choice,
        "sentence": sentence,
        "page": page_of(request, operations.selection(rows)),
        "statuses": tallies(plan, operations.counts(sentence.rows if sentence else None)),
        "offers": offers(context["allowed"], operations.counts(rows)),
    }
    return render(request, "plans/operations.html", context)


@requires()
@require_safe
@explaining
def operation_page(request: Request, pk: int, number: int) -> HttpResponseBase:
    plan, position = find_plan(pk), number - 1
    if not 0 <= position < plan.operations:
        raise Http404
    operations = Operations(plan)
    (operation,) = operations.fetch(np.array([position]))
    needing = operations.needing(position)
    context = plan_context(request, plan, "operations") | {
        "operation": operation,
        "sentence": operations.sentences[operations.sentence_numbers()[position]],
        "needs": operations.fetch(np.array(operation.needs[:PAGE_SIZE], np.int64)),
        "needing": operations.fetch(needing[:PAGE_SIZE]),
        "needing_count": len(needing),
        "attempts": attempts_table(plan).filter(pc.field("position") == position).to_pylist(),
    }
    return render(request, "plans/operation.html", context)


@requires()
@require_safe
@explaining
def decisions(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    made = plan.decisions.select_related("author")
    if "export" in request.GET:
        return _download(request, plan, "decisions", export.decisions_sheet(made))
    context = plan_context(request, plan, "decisions") | {"page": page_of(request, made)}
    return render(request, "plans/decisions.html", context)


@requires()
@require_safe
@explaining
def lost(request: Request, pk: int) -> HttpResponseBase:
    plan = find_plan(pk)
    if "export" in request.GET:
        return _download(request, plan, "not-undone", export.lost_sheet(plan))
    page = page_of(request, table_rows(lost_table(plan)))
    return render(request, "plans/lost.html", plan_context(request, plan, "lost") | {"page": page})


def _download(request: Request, plan: Plan, what: str, sheet: Sheet, choice: Choice | None = None) -> HttpResponseBase:
    name = export.file_name(plan, what)
    return download(name, request.GET["export"], *sheet, export.about(plan, request.user, choice))
