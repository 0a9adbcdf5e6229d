"""The table of one comparison's new, changed and deleted records.

Its columns are `kind`, the source position (`place` and `number`), `changed` (the names of the attributes that
changed), the record as `c0`, `c1`, … in the layout `now`, and its base entry as `p0`, `p1`, … in the layout `before`.
New and changed records come in input order, and then the deleted ones in key order.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.columns import Mask
from lines.engine.compare.layout import FORMAT, Layout
from lines.engine.context import RunContext
from lines.engine.tables import TableFile, TableWriter

_HEAD = [("kind", pa.string()), ("place", pa.string()), ("number", pa.int64()), ("changed", pa.list_(pa.string()))]


class ChangeWriter:
    def __init__(self, run: RunContext, now: Layout, before: Layout, zone: str) -> None:
        self._run = run
        self._now = now
        self._before = before
        self._zone = zone
        self._schema = pa.schema([*_HEAD, *now.fields(), *before.fields("p")])
        self._writer: TableWriter | None = None

    @property
    def rows(self) -> int:
        return self._writer.rows if self._writer else 0

    def write(self, kinds: pa.Array, now: Batch, before: Batch, changed: pa.Array) -> None:
        if not len(kinds):
            return
        if self._writer is None:
            about = {"format": FORMAT, "now": self._now.to_data(), "before": self._before.to_data(), "zone": self._zone}
            self._writer = TableWriter(self._run.new_table("changes"), self._schema, about)
        arrays = [
            kinds,
            *self._run.places.unpack(now.hidden[POSITION]).values(),
            changed,
            *now.conform(self._now.schema).columns.values(),
            *before.conform(self._before.schema).columns.values(),
        ]
        self._writer.write(pa.record_batch(arrays, schema=self._schema))

    def close(self) -> TableFile | None:
        """The table, if there was any change."""
        if self._writer is None:
            return None
        self._writer.close()
        return self._writer.table


def changed_names(masks: Mapping[str, Mask], count: int) -> pa.Array:
    """For each of `count` records, the list of the names whose mask holds it."""
    owners, indexes = np.nonzero(np.array(list(masks.values()), np.bool_).reshape(len(masks), count).T)
    return columns.gather(pa.array(list(masks), pa.string()).take(indexes), owners, count)
