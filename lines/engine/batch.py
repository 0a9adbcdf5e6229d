"""Records in flight."""

import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from lines.engine import columns, lists
from lines.engine.columns import Mask, Rows
from lines.engine.schema import Schema

POSITION = "position"
"""Where the record was read, as a number that `Places` can put into words. Every batch has it."""
EVENTS = "events"
"""The names of the events that the current component raised."""
DAMAGED = "damaged"
"""The record met a conversion or script error on its way."""
SILO = "silo"
ORDER = "order"
"""Bytes that sort records back into depth-first order where paths meet."""

HIDDEN_TYPES = {
    POSITION: pa.int64(),
    EVENTS: pa.list_(pa.string()),
    DAMAGED: pa.bool_(),
    SILO: pa.string(),
    ORDER: pa.binary(),
}
TRAVELLING = (POSITION, EVENTS, DAMAGED, SILO)
"""The hidden columns that a record keeps when it is stored for later."""

PART_BYTES = 32 << 20
_LEAST_RECORD_BYTES = 256


@dataclass(frozen=True, slots=True)
class Batch:
    """Some consecutive records. It is never changed, so every path has its own copy for free."""

    columns: dict[str, pa.Array]
    hidden: dict[str, pa.Array]

    @classmethod
    def blank(cls, count: int) -> Self:
        """Records with no attribute and no position."""
        return cls({}, {POSITION: pa.nulls(count, pa.int64())})

    def __len__(self) -> int:
        return len(self.hidden[POSITION])

    def __getitem__(self, name: str) -> pa.Array:
        """An attribute's values. One that does not occur is absent from every record."""
        return self.columns[name] if name in self.columns else pa.nulls(len(self), pa.string())

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self.columns.values())

    @property
    def damaged(self) -> Mask:
        return columns.mask_of(self.hidden[DAMAGED]) if DAMAGED in self.hidden else np.zeros(len(self), np.bool_)

    def get_hidden(self, name: str) -> pa.Array:
        return self.hidden[name] if name in self.hidden else pa.nulls(len(self), HIDDEN_TYPES[name])

    def put(self, name: str, column: pa.Array) -> "Batch":
        return Batch({**self.columns, name: column}, self.hidden)

    def drop(self, name: str) -> "Batch":
        return Batch({key: column for key, column in self.columns.items() if key != name}, self.hidden)

    def put_hidden(self, name: str, column: pa.Array) -> "Batch":
        return Batch(self.columns, {**self.hidden, name: column})

    def drop_hidden(self, name: str) -> "Batch":
        if name not in self.hidden:
            return self
        return Batch(self.columns, {key: column for key, column in self.hidden.items() if key != name})

    def damage(self, mask: Mask) -> "Batch":
        return self.put_hidden(DAMAGED, pa.array(self.damaged | mask)) if mask.any() else self

    def take(self, rows: Rows) -> "Batch":
        indices = pa.array(rows)
        return Batch(
            {name: column.take(indices) for name, column in self.columns.items()},
            {name: column.take(indices) for name, column in self.hidden.items()},
        )

    def bytes_per_record(self) -> Rows:
        """An estimate, for cutting what repeats records into parts."""
        return sum(map(lists.bytes_per_row, self.columns.values()), np.full(len(self), _LEAST_RECORD_BYTES))

    def parts_to_take(self, rows: Rows) -> Iterator[builtins.slice]:
        """Cuts `rows`, which may repeat records many times, into parts that are each small enough to `take`."""
        return lists.spans(self.bytes_per_record()[rows], PART_BYTES)

    def filter(self, mask: Mask) -> "Batch":
        return self if mask.all() else self.take(np.flatnonzero(mask))

    def slice(self, start: int, count: int | None = None) -> "Batch":
        return Batch(
            {name: column.slice(start, count) for name, column in self.columns.items()},
            {name: column.slice(start, count) for name, column in self.hidden.items()},
        )

    def split(self, size: int) -> Iterator["Batch"]:
        """Pieces of at most `size` records, none of them empty."""
        if 0 < len(self) <= size:
            yield self
        else:
            yield from (self.slice(start, size) for start in range(0, len(self), size))

    def conform(self, schema: Schema) -> "Batch":
        """Exactly the schema's attributes, in its order. Missing ones are absent, and single values become lists."""
        conformed = {}
        for attribute in schema:
            column = self.columns.get(attribute.name)
            if column is None:
                column = pa.nulls(len(self), attribute.arrow_type)
            conformed[attribute.name] = columns.as_list(column) if attribute.multivalued else column
        return Batch(conformed, self.hidden)

    def to_arrow(self, schema: Schema, hidden: Iterable[str] = TRAVELLING) -> pa.RecordBatch:
        """Lays the batch out for storage, with the attributes in the schema's slots."""
        stored = {schema.slots[name]: column for name, column in self.conform(schema).columns.items()}
        return pa.record_batch(stored | {name: self.get_hidden(name) for name in hidden})

    @classmethod
    def from_arrow(cls, stored: pa.RecordBatch, schema: Schema) -> Self:
        """The reverse of `to_arrow`. Columns that are no slots become hidden ones."""
        found = dict(zip(stored.schema.names, stored.columns, strict=True))
        attributes = {item.name: found.pop(schema.slots[item.name]).cast(item.arrow_type) for item in schema}
        hidden = {
            name: column.cast(HIDDEN_TYPES.get(name, column.type))
            for name, column in found.items()
            if name not in HIDDEN_TYPES or column.null_count < len(column)
        }
        return cls(attributes, {POSITION: pa.nulls(len(stored), pa.int64()), **hidden})


def concat(batches: Sequence[Batch]) -> Batch:
    """Joins batches of one schema."""
    if len(batches) == 1:
        return batches[0]
    hidden = dict.fromkeys(name for batch in batches for name in batch.hidden)
    return Batch(
        {name: pa.concat_arrays([batch.columns[name] for batch in batches]) for name in batches[0].columns},
        {name: pa.concat_arrays([batch.get_hidden(name) for batch in batches]) for name in hidden},
    )
