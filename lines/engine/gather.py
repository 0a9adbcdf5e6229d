"""Puts stored rows in another order, in bounded memory and in time that grows with their size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import pyarrow as pa

from lines.engine.columns import Rows

BLANK = -1
_PAGE_ROWS = 65_536
_PAGE_BYTES = 16 << 20
_WAITING_BYTES = 64 << 20

Part = tuple[Rows, pa.RecordBatch]
"""Some rows of one page, and where each of them goes in the result."""


def gather(batches: Iterable[pa.RecordBatch], schema: pa.Schema, rows: Rows, folder: Path) -> Iterator[pa.RecordBatch]:
    """For each number in `rows`, that row of `batches`, or nulls for `BLANK`. It reads `batches` once.

    The result is made page by page. A page leaves as soon as its rows have come, so an order that is close to the
    stored one never touches the disk.
    """
    stream = (batch for batch in batches if len(batch))
    first = next(stream, pa.RecordBatch.from_pylist([], schema))
    size = int(np.clip(_PAGE_BYTES * len(first) // max(first.nbytes, 1) or _PAGE_ROWS, 1, _PAGE_ROWS))
    places = np.argsort(rows, kind="stable")
    start, low, page = 0, int(np.count_nonzero(rows == BLANK)), 0
    with _Pages(schema, folder) as pages:
        for batch in chain([first], stream):
            end = start + len(batch)
            high = int(np.searchsorted(rows, end, sorter=places))
            served = np.sort(places[low:high])
            for left, right in pairwise([*np.flatnonzero(np.diff(served // size, prepend=-1)), len(served)]):
                part = served[left:right]
                pages.add(int(part[0]) // size, (part, _take(batch, rows[part] - start)))
            while len(wanted := rows[page * size : (page + 1) * size]) and wanted.max() < end:
                yield pages.pop(page, page * size, len(wanted))
                page += 1
            start, low = end, high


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


def _take(batch: pa.RecordBatch, rows: Rows) -> pa.RecordBatch:
    if len(rows) == len(batch) and (rows == np.arange(len(batch))).all():
        return batch
    return batch.take(pa.array(rows, mask=rows == BLANK))


class _Pages(ExitStack):
    """The parts of the pages that are not whole yet. They go to a file when they are many."""

    def __init__(self, schema: pa.Schema, folder: Path) -> None:
        super().__init__()
        self._schema = schema
        self._folder = folder
        self._waiting: defaultdict[int, list[Part]] = defaultdict(list)
        self._bytes: defaultdict[int, int] = defaultdict(int)
        self._file: IO[bytes] | None = None
        self._spilled: defaultdict[int, list[tuple[Rows, int, int]]] = defaultdict(list)

    def add(self, page: int, part: Part) -> None:
        self._waiting[page].append(part)
        self._bytes[page] += part[1].get_total_buffer_size()
        if sum(self._bytes.values()) > _WAITING_BYTES:
            self._spill()

    def pop(self, page: int, start: int, count: int) -> pa.RecordBatch:
        self._bytes.pop(page, None)
        places, rows = self._joined([*self._read(page), *self._waiting.pop(page, [])])
        order = np.full(count, BLANK)
        order[places - start] = np.arange(len(places))
        return _take(rows, order)

    def _joined(self, parts: list[Part]) -> Part:
        if not parts:
            return np.zeros(0, np.int64), pa.RecordBatch.from_pylist([], self._schema)
        if len(parts) == 1:
            return parts[0]
        return np.concatenate([places for places, _ in parts]), pa.concat_batches([rows for _, rows in parts])

    def _spill(self) -> None:
        file = self._file = self._file or self.enter_context(TemporaryFile(dir=self._folder))  # noqa: SIM115
        self._bytes.clear()
        while self._waiting:
            page, parts = self._waiting.popitem()
            places, rows = self._joined(parts)
            self._spilled[page].append((places, file.seek(0, 2), file.write(memoryview(rows.serialize()))))

    def _read(self, page: int) -> Iterator[Part]:
        for places, offset, length in self._spilled.pop(page, []):
            assert self._file
            self._file.seek(offset)
            yield places, pa.ipc.read_record_batch(pa.py_buffer(self._file.read(length)), self._schema)
