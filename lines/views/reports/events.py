from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import render

from collectorweb.roles import Request, requires
from lines.reports.events import EventTable
from lines.reports.export import events_sheet
from lines.reports.novelty import Novelty
from lines.reports.rows import Selection
from lines.views.reports.common import explaining, find_run, page_of
from lines.views.reports.downloads import download

_DATASETS_PER_PAGE = 25
_KINDS_SHOWN = 100


@requires()
@explaining
def report(request: Request, pk: int) -> HttpResponseBase:
    run, asked = find_run(pk), request.GET
    if run.is_active:
        return render(request, "reports/events.html", {"run": run})
    table = run.events_table()
    events = EventTable(table) if table else None
    novelty = Novelty(run, events)
    context: dict[str, Any] = {
        "run": run,
        "previous": novelty.previous,
        "counts": novelty.counts[:_KINDS_SHOWN],
        "more_kinds": max(len(novelty.counts) - _KINDS_SHOWN, 0),
        "names": sorted({count.name for count in novelty.counts[:_KINDS_SHOWN]} | {asked.get("event", "")} - {""}),
        "components": sorted({count.component for count in novelty.counts}),
    }
    if events:
        chosen = events.select(asked.get("event", ""), asked.get("component", ""), asked.get("q", ""), novelty.is_new)
        if asked.get("only") == "new":
            chosen = Selection(chosen.rows[novelty.is_new[chosen.rows]], events.fetch)
        if "export" in asked:
            name = f"{run.line_id}-run-{run.pk}-events"
            sheet = events_sheet(run, events.attributes(), chosen, novelty.is_new if novelty.previous else None)
            return download(name, asked["export"], *sheet)
        page = page_of(request, events.datasets(chosen), _DATASETS_PER_PAGE)
        new = {event.row for dataset in page for event in dataset.events if novelty.is_new[event.row]}
        context |= {"page": page, "matching": len(chosen), "new_rows": new}
    return render(request, "reports/events.html", context)
