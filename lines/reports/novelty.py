"""A run's events against those of the previous run."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.tables import UnreadableTable
from lines.models import Run
from lines.reports.events import EventTable
from lines.reports.kept import Findings, kept
from lines.reports.trends import earlier_runs


@dataclass(frozen=True)
class EventCount:
    name: str
    component: str
    now: int
    before: int
    new: int
    """How many the previous run did not have for the same record."""


class Novelty:
    """`previous` is the number of the last committed run, or None if there is none to compare with."""

    def __init__(self, run: Run, events: EventTable | None) -> None:
        about, rows = kept(run, "events", lambda: _compare(run, events))
        self.previous: int | None = about["previous"]
        self.is_new = np.zeros(len(events) if events else 0, np.bool_)
        self.is_new[rows] = True
        before: Counter[tuple[str, str]] = Counter(
            {(name, component): count for name, component, count in about["before"]}
        )
        now: Counter[tuple[str, str]]
        now, new = (Counter(events.counts(among) if events else {}) for among in (None, self.is_new))
        counts = (EventCount(*kind, now[kind], before[kind], new[kind]) for kind in sorted(now | before))
        self.counts = sorted(counts, key=lambda count: (count.before > 0, -count.new, -count.now))


def _compare(run: Run, events: EventTable | None) -> Findings:
    nothing: Findings = {"previous": None, "before": []}, np.arange(0)
    if (previous := earlier_runs(run).first()) is None:
        return nothing
    try:
        table = previous.events_table()
        old, key = EventTable(table) if table else None, _key(run) or _key(previous)
        known = old.identities(key) if old and events else None
    except UnreadableTable:
        return nothing
    rows = np.arange(len(events) if events else 0)
    if events and known is not None:
        rows = rows[~columns.mask_of(pc.is_in(events.identities(key), known))]
    before = [[*kind, count] for kind, count in old.counts().items()] if old else []
    return {"previous": previous.pk, "before": before}, rows


def _key(run: Run) -> tuple[str, ...]:
    """That of the run's first comparison."""
    first = run.change_sets.first()
    snapshot = first and (first.next_base or first.base)
    try:
        return Layout.of(snapshot.table()).key if snapshot else ()
    except UnreadableTable:
        return ()
