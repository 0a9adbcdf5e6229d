"""Puts stored rows in another order, in bounded memory and in time that grows with their size."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_parallel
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
    load = _Load(0, next(loads, pa.RecordBatch.from_pylist([], schema)))
    size = int(np.clip(_PAGE_BYTES * load.end // max(load.rows.nbytes, 1) or _PAGE_ROWS, 1, _PAGE_ROWS))
    wanted = [rows] if more_rows is None else [rows, more_rows]
    pages = [_Page(each[at : at + size]) for each in wanted for at in range(0, len(each), size)]
    with SpillFile(folder) as file:
        while True:
            whole = next((at for at, page in enumerate(pages) if page.highest >= load.end), len(pages))
            yield from in_parallel(partial(load.complete, file), pages[:whole])
            if not (pages := pages[whole:]):
                return
            served = [page for page in pages if page.lowest < load.end and page.highest >= load.start]
            for page, part in zip(served, in_parallel(load.part_of, served), strict=True):
                page.parts.append(file.write(part))
            start = load.end
            del load  # The next one needs the memory.
            load = _Load(start, next(loads))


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
    """Some consecutive rows of the result, and the parts of it that earlier loads had."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.highest = int(rows.max())
        self.lowest = int(rows.min(initial=self.highest, where=rows != BLANK))
        self.parts: list[Spilled] = []


class _Load:
    """The stored rows from `start` up to `end`."""

    def __init__(self, start: int, rows: pa.RecordBatch) -> None:
        self.start, self.end = start, start + len(rows)
        self.rows = rows

    def part_of(self, page: _Page) -> pa.RecordBatch:
        places = np.flatnonzero((page.rows >= self.start) & (page.rows < self.end))
        return self.rows.take(page.rows[places] - self.start).append_column(_PLACE, pa.array(places, pa.int32()))

    def complete(self, file: SpillFile, page: _Page) -> pa.RecordBatch:
        if not page.parts:
            return _take(self.rows, page.rows - self.start)
        found = pa.concat_batches([*map(file.read, page.parts), self.part_of(page)])
        order = np.full(len(page.rows), BLANK)
        order[columns.numbers(found[_PLACE])] = np.arange(len(found))
        return _take(found.drop_columns(_PLACE), order)


def _take(batch: pa.RecordBatch, rows: Rows) -> pa.RecordBatch:
    """A negative row gives nulls."""
    return batch.take(pa.array(rows, mask=rows < 0))
