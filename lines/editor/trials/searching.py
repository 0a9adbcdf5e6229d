"""Looks for records in the whole input, which is more than a debug run can keep.

The line runs twice. The first run notes the positions of the wanted records, wherever they show themselves, and the
second keeps those records from their source on.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.editor.trials.breakpoints import Breakpoint
from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.columns import Mask
from lines.engine.tracing import Kept, Trace
from lines.engine.values import as_text
from lines.engine.zones import Zone

MOST_FOUND = 500
_EVERY_RECORD = 1_000_000_000
_MOST_LATECOMERS = 500
"""Of the records that are first at some place, though not at the source: deleted ones, or those on a rare path."""


class _Watched(Kept):
    def __init__(self, *watchers: Callable[[Batch], None]) -> None:
        super().__init__()
        self.watchers = list(watchers)

    def add(self, batch: Batch) -> None:
        for watch in self.watchers:
            watch(batch)
        self.count += len(batch)


class _Chosen(Kept):
    def __init__(self, positions: pa.Array) -> None:
        super().__init__()
        self._positions, self._kept = positions, Kept(self.batches)

    def add(self, batch: Batch) -> None:
        self._kept.add(batch.filter(columns.mask_of(pc.is_in(batch.hidden[POSITION], self._positions))))
        self.count += len(batch)


class Search:
    """Wants the first `limit` records too, so that every place has some to show."""

    def __init__(self, limit: int, text: str, zone: Zone) -> None:
        self.trace = _whole(self._watched)
        """For the first run."""
        self.trace.tested, self.trace.verdicts = defaultdict(_Watched), defaultdict(_Watched)
        self.found_too_many = False
        self._limit, self._text, self._zone = limit, text, zone
        self._first: set[int] = set()
        self._found: set[int] = set()
        self._searched: dict[str, pa.Array] = {}

    def watch(self, point: Breakpoint) -> None:
        for place in point.places(self.trace):
            assert isinstance(place, _Watched)
            place.watchers.append(partial(self._note, point.holds))

    def keeping(self) -> Trace:
        """For the second run."""
        return _whole(partial(_Chosen, pa.array(self._first | self._found, pa.int64())))

    def _watched(self) -> Kept:
        place = _Watched(*([partial(self._note, self._has_text)] if self._text else []))
        place.watchers.append(partial(self._note_first, place))
        return place

    def _note_first(self, place: Kept, batch: Batch) -> None:
        for position in batch.hidden[POSITION][: max(0, self._limit - place.count)].to_pylist():
            if len(self._first) < self._limit + _MOST_LATECOMERS:
                self._first.add(position)

    def _note(self, wanted: Callable[[Batch], Mask], batch: Batch) -> None:
        if self.found_too_many:
            return
        for position in pc.unique(batch.hidden[POSITION].filter(wanted(batch)))[: 2 * MOST_FOUND].to_pylist():
            if len(self._found) < MOST_FOUND:
                self._found.add(position)
            elif position not in self._found:
                self.found_too_many = True

    def _has_text(self, batch: Batch) -> Mask:
        found = np.zeros(len(batch), np.bool_)
        for name, column in batch.columns.items():
            # Most components pass most columns on as they are.
            if self._searched.get(name) is not column:
                self._searched[name] = column
                items, owners = columns.flatten(columns.as_list(as_text(column, self._zone)))
                found[owners[columns.mask_of(pc.match_substring(items, self._text, ignore_case=True))]] = True
        return found


def _whole(kept: Callable[[], Kept]) -> Trace:
    trace = Trace(_EVERY_RECORD)
    trace.entered, trace.left, trace.unmatched = defaultdict(kept), defaultdict(kept), defaultdict(kept)
    trace.crossed, trace.tested, trace.verdicts = defaultdict(kept), defaultdict(kept), defaultdict(kept)
    return trace
