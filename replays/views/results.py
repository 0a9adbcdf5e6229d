"""A replay's result, in the form of a change report."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from collectorweb.roles import Request, Role, requires
from lines.engine.tables import UnreadableTable
from lines.reports.changes import KINDS, ChangeTable
from lines.views.reports.common import page_of
from replays.comparing.differing import PAIR
from replays.comparing.result import Counts, Part, Result
from replays.comparing.wording import hold_phrase, labels_of, sentence_of, title_of
from replays.models import Replay
from replays.reading import Outcome, numbered

_ROWS_SHOWN = 5
_PARTS_WITH_ROWS = 10
_PARTS_SHOWN = 100


@dataclass(frozen=True)
class _Tab:
    kind: str
    label: str
    count: int


@requires(Role.EDITOR)
@require_safe
def summary(request: Request, pk: int) -> HttpResponse:
    outcome = _find(pk)
    context: dict[str, Any] = {"outcome": outcome, "replay": outcome.replay}
    if outcome.results and not outcome.replay.is_active:
        asked = request.GET.get("run", "")
        gravest = next((result for result in outcome.results if result.verdict is outcome.verdict), outcome.results[0])
        result = next((result for result in outcome.results if str(result.run) == asked), gravest)
        context |= _summary_of(outcome, result)
    return render(request, "replays/summary.html", context)


def _summary_of(outcome: Outcome, result: Result) -> dict[str, Any]:
    parts = []
    for number, part in enumerate(result.parts[:_PARTS_SHOWN], 1):
        shown = {"number": number, "part": part, "title": title_of(part), "tabs": _tabs_of(part)}
        try:
            if part.table and number <= _PARTS_WITH_ROWS:
                shown["rows"] = _first_rows(outcome.changes(result.run, part.table), part)
        except UnreadableTable as error:
            shown["trouble"] = str(error)
        parts.append(shown)
    comparisons = list(enumerate(result.comparisons, 1))
    if len(comparisons) > _PARTS_SHOWN:
        comparisons = [(number, found) for number, found in comparisons if found.before != found.after]
    events = [
        (name, result.events_before.get(name, 0), result.events_after.get(name, 0))
        for name in {**result.events_after, **result.events_before}
    ]
    return {
        "result": result,
        "sentence": sentence_of([result]),
        "held": hold_phrase(result),
        "parts": parts,
        "more_parts": len(result.parts[_PARTS_SHOWN:]),
        "comparisons": comparisons[:_PARTS_SHOWN],
        "kinds": (*KINDS, "unchanged"),
        "events": [event for event in events if event[1] != event[2]],
    }


def _first_rows(changes: ChangeTable, part: Part) -> list[tuple[str, Any, dict[str, Any]]]:
    """Each with its kind in words, its change and the values that name it."""
    naming, labels = _naming(changes, part), labels_of(part)
    return [
        (labels[kind], change, {name: change.values.get(name) for name in naming})
        for kind in labels
        for change in changes.select(kind)[:_ROWS_SHOWN]
    ]


@requires(Role.EDITOR)
@require_safe
def differences(request: Request, pk: int, run: int, number: int, kind: str) -> HttpResponse:
    outcome = _find(pk)
    part = numbered(outcome.result_of(run).parts, number)
    return _records(request, outcome, run, part, title_of(part), _tabs_of(part), kind)


@requires(Role.EDITOR)
@require_safe
def report(request: Request, pk: int, run: int, number: int, kind: str) -> HttpResponse:
    outcome = _find(pk)
    found = numbered(outcome.result_of(run).comparisons, number)
    tabs = [_Tab(kind, kind.capitalize(), (found.after or {}).get(kind, 0)) for kind in KINDS]
    return _records(request, outcome, run, found, f'The report that "{found.path}" would have made', tabs, kind)


def _records(
    request: Request, outcome: Outcome, run: int, found: Part | Counts, title: str, tabs: list[_Tab], kind: str
) -> HttpResponse:
    if kind not in KINDS:
        raise Http404
    asked = request.GET
    context = {"outcome": outcome, "replay": outcome.replay, "run": run, "title": title, "tabs": tabs, "tab": kind}
    try:
        changes = outcome.changes(run, found.table)
        descending = asked.get("order") == "desc"
        chosen = changes.select(kind, asked.get("attribute", ""), asked.get("q", ""), asked.get("sort", ""), descending)
        page = page_of(request, chosen)
        naming = _naming(changes, found) if isinstance(found, Part) else changes.naming()
        names = naming if kind == "changed" else [*naming, *changes.names(kind)]
        context |= {
            "page": page,
            "changes": list(page),
            "names": [name for name in dict.fromkeys(names) if name != PAIR and name in changes.names(kind)],
            "attributes": sorted(found.changed_attributes.items()) if isinstance(found, Part) else [],
        }
    except UnreadableTable as error:
        return render(request, "replays/records.html", context | {"trouble": str(error)}, status=409)
    return render(request, "replays/records.html", context)


def _naming(changes: ChangeTable, part: Part) -> list[str]:
    helpful = [name for name in changes.naming() if name != PAIR]
    return list(dict.fromkeys([*part.naming, *helpful]))


def _tabs_of(part: Part) -> list[_Tab]:
    counts = {"deleted": part.missed, "new": part.gained, "changed": part.changed}
    return [_Tab(kind, label, counts[kind]) for kind, label in labels_of(part).items()]


def _find(pk: int) -> Outcome:
    return Outcome(get_object_or_404(Replay.objects.select_related("line", "started_by"), pk=pk))
