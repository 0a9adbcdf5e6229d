"""The window and the priority. Neither depends on the main record, so each secondary record is ranked once."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.components.filters.join.settings import Priority, Window
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.step import Step
from lines.engine.zones import DAY

_FOREVER = 2**62


@dataclass(frozen=True)
class Ranking:
    in_window: Mask
    ranks: Rows
    """Among a record's candidates in the window, those with the lowest rank are its matches…"""
    excluded: Mask
    """…unless the priority excludes them."""

    @property
    def eligible(self) -> Mask:
        return self.in_window & ~self.excluded

    def best(self, owners: Rows, rows: Rows) -> Mask:
        """Which of some candidates are the best of their owner's. `owners` ascends."""
        if not len(rows):
            return np.zeros(0, np.bool_)
        ranks = np.where(self.in_window[rows], self.ranks[rows], _FOREVER)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        lowest = np.repeat(np.minimum.reduceat(ranks, starts), np.diff(starts, append=len(owners)))
        best: Mask = (ranks == lowest) & self.in_window[rows]
        return best


def rank(records: Batch, window: Window | None, priority: Priority | None, step: Step) -> Ranking:
    in_window, ranks = np.ones(len(records), np.bool_), np.zeros(len(records), np.int64)
    excluded = np.zeros(len(records), np.bool_)
    if window:
        in_window, ranks = _by_window(records, window, step)
    if priority:
        places, unlisted = _by_priority(records, priority, step)
        ranks = ranks * (int(places.max(initial=0)) + 1) + places
        excluded = unlisted & priority.exclude_others
    return Ranking(in_window, ranks, excluded)


def _by_window(records: Batch, window: Window, step: Step) -> tuple[Mask, Rows]:
    zone = step.line.zone

    def times(name: str, offset_days: float, open_end: int) -> Rows:
        instants = records[name].cast(pa.int64())
        if window.local:
            instants = columns.map_distinct(instants, lambda found: list(map(zone.wall_clock, found)), pa.int64())
        return np.where(columns.absent(instants), open_end, columns.numbers(instants) + round(offset_days * DAY))

    now = zone.instant(step.run.as_of)
    now = zone.wall_clock(now) if window.local else now
    start, end = (
        times(window.start, window.start_offset_days, -_FOREVER),
        times(window.end, window.end_offset_days, _FOREVER),
    )
    inside = (start <= now) & (now < end)
    if window.type == "standard":
        return inside, np.zeros(len(records), np.int64)
    has_start, coming = start > -_FOREVER, start > now
    if window.type == "next_placement":
        return inside & has_start, _dense_ranks(start)
    if window.type == "recent":
        return has_start & ~coming, np.where(inside, 0, 1 + _dense_ranks(-end))
    return has_start, np.select([inside, coming], [0, 1 + _dense_ranks(start)], 1 + len(records) + _dense_ranks(-end))


def _by_priority(records: Batch, priority: Priority, step: Step) -> tuple[Rows, Mask]:
    """Each record's place, by the best of its values, and whether it has no value that ranks."""
    items, owners = columns.flatten(records[priority.attribute])
    items = columns.blank_to_null(items)
    if priority.values and step.secondary:
        ranked = priority.ranked_values(step.secondary, step).column
        found = pc.index_in(items, ranked, skip_nulls=True)
        places, ranks = columns.numbers(found), ~columns.absent(found)
    else:
        places, ranks = columns.numbers(pc.rank(items, tiebreaker="dense")), ~columns.absent(items)
    last = int(places.max(initial=0)) + 1
    best = np.full(len(records), last + 1)
    np.minimum.at(best, owners[ranks], (last - places if priority.descending else places)[ranks])
    return best, best > last


def _dense_ranks(values: Rows) -> Rows:
    return np.unique(values, return_inverse=True)[1]
