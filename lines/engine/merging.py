"""Puts records back into depth-first order where paths meet."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import HIDDEN_TYPES, ORDER, Batch, concat
from lines.engine.columns import Rows
from lines.engine.gather import gather
from lines.engine.schema import Schema
from lines.engine.spool import Spool

_WAITING_BYTES = 64 << 20


def stamp_order(batch: Batch, first: int, transition: int) -> Batch:
    """Appends each record's number at a fork, counted from `first`, and the transition's, to its ORDER."""
    numbers = (np.arange(first, first + len(batch), dtype=np.uint64) << np.uint64(16)) + np.uint64(transition)
    stamps = pa.FixedSizeBinaryArray.from_buffers(pa.binary(8), len(batch), [None, pa.py_buffer(numbers.astype(">u8"))])
    order = stamps.cast(pa.binary())
    if ORDER in batch.hidden:
        order = pc.binary_join_element_wise(batch.hidden[ORDER], order, b"", null_handling="replace")
    return batch.put_hidden(ORDER, order)


class Arrivals:
    """The records that wait where paths meet. They go to disk if a filter has made very many of one batch."""

    def __init__(self, schema: Schema, spill: Path) -> None:
        self._schema = schema
        self._spill = spill
        self._batches: list[Batch] = []
        self._bytes = 0
        self._stamps: list[pa.Array] = []
        self._spool: Spool | None = None

    def add(self, batch: Batch) -> None:
        self._stamps.append(batch.get_hidden(ORDER))
        self._batches.append(batch)
        self._bytes += batch.nbytes
        if self._bytes > _WAITING_BYTES and len(self._stamps) > 1:
            self._spool = self._spool or Spool(self._spill)
            while self._batches:
                self._spool.append(self._batches.pop(0).to_arrow(self._schema, HIDDEN_TYPES))

    def in_order(self) -> Iterator[Batch]:
        """Gives them once."""
        if self._spool is None:
            batch = concat(self._batches)
            yield batch.take(self._order()) if len(self._batches) > 1 and ORDER in batch.hidden else batch
            return
        try:
            for stored in gather(self._spool, self._spool.schema, self._order(), self._spill):
                yield Batch.from_arrow(stored, self._schema)
        finally:
            self._spool.close()

    def _order(self) -> Rows:
        return columns.numbers(pc.sort_indices(pa.concat_arrays(self._stamps)))
