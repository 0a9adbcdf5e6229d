"""Puts stored rows in another order, in bounded memory and in time that grows with their size."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_background, in_parallel
from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.spill import Spilled, SpillFile, emptying, in_loads, up_to

BLANK = -1
_PAGE_ROWS = 65_536
_PAGE_BYTES = 16 << 20
_FEW_PAGES, _MOST_GROWTH = 256, 4
"""Each load has a part for each page, so pages grow once they are many."""
LOAD_BYTES = 128 << 20
_MOST_BATCHES_IN_A_LOAD = 64
_PLACE = "place in the page"


def blanks(count: int, rows_to_choose_from: int) -> Rows:
    """An array for `gather` that asks for no row yet, in half the usual memory if the numbers allow."""
    return np.full(count, BLANK, np.int32 if rows_to_choose_from < 2**31 else np.int64)


def loading_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same batches for `gather`. Another core starts at once to read those of its first load."""
    first = in_background(lambda: deque(up_to(batches, LOAD_BYTES)))

    def all_of_them() -> Iterator[pa.RecordBatch]:
        yield from emptying(first.result())
        yield from batches

    return all_of_them()


def gather(
    batches: Iterable[pa.RecordBatch], schema: pa.Schema, rows: Rows, folder: Path, more_rows: Rows | None = None
) -> Iterator[pa.RecordBatch]:
    """For each number in `rows` and then in `more_rows`, that row of `batches`, or nulls for `BLANK`.

    It reads `batches` once, in loads that fit in memory, and makes the result page by page. A page leaves with the load
    that has its last row, so an order that is close to the stored one hardly touches the disk.
    """
    stored = in_loads(batches, LOAD_BYTES // _MOST_BATCHES_IN_A_LOAD)
    load = _Load(0, list(up_to(stored, LOAD_BYTES)) or [pa.RecordBatch.from_pylist([], schema)])
    size = int(np.clip(_PAGE_BYTES * load.end // max(load.nbytes, 1) or _PAGE_ROWS, 1, _PAGE_ROWS))
    size *= int(np.clip(len(rows) // (size * _FEW_PAGES), 1, _MOST_GROWTH))
    wanted = [rows] if more_rows is None else [rows, more_rows]
    pages = [_Page(each[at : at + size]) for each in wanted for at in range(0, len(each), size)]
    with SpillFile(folder) as file:
        while True:
            whole = next((at for at, page in enumerate(pages) if page.highest >= load.end), len(pages))
            yield from in_parallel(partial(load.complete, file), pages[:whole])
            if not (pages := pages[whole:]):
                return
            load.join()
            coming = in_background(lambda: [next(stored), *up_to(stored, LOAD_BYTES)])
            served = [page for page in pages if page.lowest < load.end and page.highest >= load.start]
            for page, part in zip(served, in_parallel(partial(load.spill_part, file), served), strict=True):
                page.parts.append(part)
            load = _Load(load.end, coming.result())
            del coming  # Or it would hold the batches beside their joined copy.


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

    def __init__(self, start: int, batches: list[pa.RecordBatch]) -> None:
        self.start, self.end = start, start + sum(map(len, batches))
        self.nbytes = sum(batch.nbytes for batch in batches)
        self._batches = batches

    def join(self) -> None:
        """Needed for `spill_part`, which takes too few rows to visit each batch for them."""
        self._batches = [pa.concat_batches(self._batches)]

    def spill_part(self, file: SpillFile, page: _Page) -> Spilled:
        places = np.flatnonzero((page.rows >= self.start) & (page.rows < self.end))
        found = self._batches[0].take(page.rows[places] - self.start)
        return file.write(found.append_column(_PLACE, pa.array(places, pa.int32())))

    def complete(self, file: SpillFile, page: _Page) -> pa.RecordBatch:
        here = np.flatnonzero(page.rows >= self.start)
        here = here[np.argsort(page.rows[here])]  # Rows are fetched twice as fast in their stored order.
        earlier = [file.read_whole(part) for part in page.parts]
        places = np.concatenate([*(columns.numbers(part[_PLACE]) for part in earlier), here])
        found = pa.concat_batches([*(part.drop_columns(_PLACE) for part in earlier), *self._take(page.rows[here])])
        order = np.full(len(page.rows), BLANK)
        order[places] = np.arange(len(found))
        return columns.take_or_null(found, order)

    def _take(self, rows: Rows) -> Iterator[pa.RecordBatch]:
        """`rows` ascend."""
        starts = list(accumulate(map(len, self._batches[:-1]), initial=self.start))
        for batch, start, own in zip(self._batches, starts, np.split(rows, rows.searchsorted(starts[1:])), strict=True):
            if len(own) or start == self.start:
                yield batch.take(own - start)
