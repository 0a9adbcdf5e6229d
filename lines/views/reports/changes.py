"""The change report: its summary, its lists of records, and one key's history."""

from itertools import islice
from typing import Any

import numpy as np
from django.http import Http404, HttpResponseBase
from django.shortcuts import render

from collectorweb.roles import Request, requires
from lines.engine.compare.layout import Layout
from lines.models import ChangeSet
from lines.reports import charts, trends
from lines.reports.export import changes_sheet
from lines.reports.history import History, Key, history_of, single_texts
from lines.reports.lookalikes import lookalikes_of, lookalikes_sheet
from lines.reports.near_keys import look_up
from lines.reports.review import STATES, Review, review_of, review_status
from lines.reports.rows import Selection
from lines.views.reports.common import explaining, find_change_set, find_pattern, page_of, report_context
from lines.views.reports.downloads import download

_ATTRIBUTES_SHOWN = 6
_SINGLES_SHOWN = 5


@requires()
@explaining
def summary(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set = find_change_set(pk, change_set_pk)
    review = review_of(change_set)
    if review and "export" in request.GET:
        return _export(request, review, "", Selection(np.arange(len(review.changes)), review.fetch))
    history = trends.recent(change_set)
    attributes = sorted(change_set.changed_attributes.items(), key=lambda item: -item[1])
    context = report_context(request, change_set, "summary") | {
        "review_status": review_status(change_set.run),
        "counts": trends.against_the_usual(history),
        "changes_chart": charts.changes_chart(history),
        "base_chart": charts.base_chart(history),
        "attributes": [(name, count) for name, count in attributes[:_ATTRIBUTES_SHOWN] if count],
    }
    if review:
        context |= _patterns_and_the_rest(review)
    return render(request, "reports/summary.html", context)


def _patterns_and_the_rest(review: Review) -> dict[str, Any]:
    folding = review.folding
    firsts = {rest: folding.rows_of(rest)[:_SINGLES_SHOWN] for rest in folding.patterns if rest.is_rest}
    fetched = iter(review.fetch(np.concatenate([*firsts.values()])) if firsts else [])
    sections: dict[str, list[Any]] = {"patterns": [], "rest": [], "expected_patterns": []}
    for found in folding.patterns:
        section = (
            "rest" if found.is_rest else "expected_patterns" if review.state_of(found) == "expected" else "patterns"
        )
        singles = [*islice(fetched, len(firsts.get(found, ())))]
        sections[section].append((found, review.by_pattern.get(found.id), review.expected.get(found.id), singles))
    expected_count = sum(found.count for found, *_ in sections["expected_patterns"])
    return sections | {"expected_count": expected_count, "naming": review.changes.naming()}


@requires()
@explaining
def records(request: Request, pk: int, change_set_pk: int, kind: str) -> HttpResponseBase:
    change_set, asked = find_change_set(pk, change_set_pk), request.GET
    context = report_context(request, change_set, kind)
    if review := review_of(change_set):
        pattern = find_pattern(review, asked["pattern"]) if asked.get("pattern") else None
        among = review.rows(pattern, asked.get("state", ""))
        if kind == "deleted" and asked.get("cause"):
            among = np.intersect1d(among, review.deletions.rows_with(asked["cause"]))
        chosen = review.changes.select(
            kind,
            asked.get("attribute", ""),
            asked.get("q", ""),
            asked.get("sort", ""),
            descending=asked.get("order") == "desc",
            among=among,
        )
        selection = Selection(chosen.rows, review.fetch)
        if "export" in asked:
            return _export(request, review, kind, selection)
        context |= {
            "in_focus": asked.get("attribute") or (pattern.attribute if pattern else ""),
            "page": page_of(request, selection),
            "pattern": pattern,
            "decision": review.by_pattern.get(pattern.id) if pattern else None,
            "standing": review.expected.get(pattern.id) if pattern else None,
            "names": review.changes.naming() if kind == "changed" else review.changes.names(kind),
            "attributes": [item for item in sorted(change_set.changed_attributes.items()) if item[1]],
            "states": STATES,
            "shares": review.deletions.shares if kind == "deleted" else [],
        }
    return render(request, "reports/records.html", context)


@requires()
@explaining
def record(request: Request, pk: int, change_set_pk: int, row: int) -> HttpResponseBase:
    change_set = find_change_set(pk, change_set_pk)
    review = review_of(change_set)
    if review is None or row >= len(review.changes):
        raise Http404
    found = review.fetch(np.array([row]))[0]
    key = single_texts(found.change.key)
    context = report_context(request, change_set, found.change.kind) | {"record": found}
    return render(request, "reports/record.html", context | {"history": _history(request, change_set, key)})


@requires()
@explaining
def history(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set = find_change_set(pk, change_set_pk)
    names, given = _key_names(change_set), [value.strip() for value in request.GET.getlist("key")]
    key = dict(zip(names, given + [""] * len(names), strict=False))
    context: dict[str, Any] = report_context(request, change_set, "history") | {"key": key}
    if any(key.values()):
        context["history"] = found = _history(request, change_set, key)
        if not found.entries and "before" not in request.GET:
            context |= {"lookup": look_up(change_set, key, found), "typed": " ".join(given)}
    return render(request, "reports/history.html", context)


@requires()
@explaining
def lookalikes(request: Request, pk: int, change_set_pk: int) -> HttpResponseBase:
    change_set = find_change_set(pk, change_set_pk)
    pairs = lookalikes_of(change_set)
    if "export" in request.GET:
        return download(f"{change_set.run.line_id}-run-{pk}-keys", request.GET["export"], *lookalikes_sheet(pairs))
    context = report_context(request, change_set, "lookalikes") | {"page": page_of(request, pairs)}
    return render(request, "reports/lookalikes.html", context)


def _history(request: Request, change_set: ChangeSet, key: Key) -> History:
    before = request.GET.get("before", "")
    return history_of(change_set, key, int(before) if before.isdecimal() and len(before) < 19 else None)


def _key_names(change_set: ChangeSet) -> tuple[str, ...]:
    if table := change_set.table():
        return Layout.from_data(table.about()["now"]).key
    snapshot = change_set.next_base or change_set.base
    return Layout.of(snapshot.table()).key if snapshot else ()


def _export(request: Request, review: Review, kind: str, selection: Selection[Any]) -> HttpResponseBase:
    run = review.change_set.run
    name = f"{run.line_id}-run-{run.pk}-{kind or 'changes'}"
    return download(name, request.GET["export"], *changes_sheet(review, kind, selection))
