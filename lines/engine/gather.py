"""Puts stored rows in another order, in bounded memory and in time that grows with their size."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.spill import Spilled, SpillFile, in_loads

BLANK = -1
_PAGE_ROWS = 65_536
_PAGE_BYTES = 16 << 20
LOAD_BYTES = 128 << 20
_PLACE = "place in the page"


def blanks(count: int, rows_to_choose_from: int) -> Rows:
    """An array for `gather` that asks for no row yet, in half the usual memory if the numbers allow."""
    return np.full(count, BLANK, np.int32 if rows_to_choose_from < 2**31 else np.int64)


def gather(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, rows: Rows, folder: Path, more_rows: Rows | None = None
) -> Iterator[pa.RecordBatch]:
    """For each number in `rows` and then in `more_rows`, that row of `batches`, or nulls for `BLANK`.

    It reads `batches` once, in loads that fit in memory, and makes the result page by page. A page leaves with the load
    that has its last row, so an order that is close to the stored one hardly touches the disk.
    """
    loads = in_loads(batches, LOAD_BYTES)
    load = next(loads, pa.RecordBatch.from_pylist([], schema))
    size = int(np.clip(_PAGE_BYTES * len(load) // max(load.nbytes, 1) or _PAGE_ROWS, 1, _PAGE_ROWS))
    wanted = [rows] if more_rows is None else [rows, more_rows]
    pages = deque(_Page(each[at : at + size]) for each in wanted for at in range(0, len(each), size))
    start = 0
    with SpillFile(folder) as file:
        while True:
            while pages and pages[0].highest < start + len(load):
                yield pages.popleft().completed_by(load, start, file)
            if not pages:
                return
            for page in pages:
                page.keep_its_part_of(load, start, file)
            start += len(load)
            del load  # The next one needs the memory.
            load = next(loads)


def side_by_side(
    left: Iterable[pa.RecordBatch], right: Iterable[pa.RecordBatch]
) -> Iterator[tuple[pa.RecordBatch | None, pa.RecordBatch]]:
    """Two streams cut at the same places. What `right` has beyond the end of `left` comes with None."""
    batches = (batch for batch in left if len(batch))
    batch = next(batches, None)
    for whole in right:
        other = whole
        while batch is not None and len(other):
            count = min(len(batch), len(other))
            yield batch.slice(0, count), other.slice(0, count)
            other = other.slice(count)
            batch = batch.slice(count) if count < len(batch) else next(batches, None)
        if len(other):
            yield None, other


class _Page:
    """Some consecutive rows of the result."""

    def __init__(self, rows: Rows) -> None:
        self.highest = int(rows.max())
        self._lowest = int(rows.min(initial=self.highest, where=rows != BLANK))
        self._rows = rows
        self._parts: list[Spilled] = []

    def keep_its_part_of(self, load: pa.RecordBatch, start: int, file: SpillFile) -> None:
        if self._lowest < start + len(load) and self.highest >= start:
            self._parts.append(file.write(self._part_of(load, start)))

    def completed_by(self, load: pa.RecordBatch, start: int, file: SpillFile) -> pa.RecordBatch:
        if not self._parts:
            return _take(load, self._rows - start)
        found = pa.concat_batches([*map(file.read, self._parts), self._part_of(load, start)])
        order = np.full(len(self._rows), BLANK)
        order[columns.numbers(found[_PLACE])] = np.arange(len(found))
        return _take(found.drop_columns(_PLACE), order)

    def _part_of(self, load: pa.RecordBatch, start: int) -> pa.RecordBatch:
        places = np.flatnonzero((self._rows >= start) & (self._rows < start + len(load)))
        return load.take(self._rows[places] - start).append_column(_PLACE, pa.array(places, pa.int32()))


def _take(batch: pa.RecordBatch, rows: Rows) -> pa.RecordBatch:
    """A negative row gives nulls."""
    return batch.take(pa.array(rows, mask=rows < 0))
