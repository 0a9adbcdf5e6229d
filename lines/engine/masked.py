"""A stored table as someone without the right to see sensitive values reads it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from collectorweb.sensitive.names import HIDDEN
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile


@dataclass(frozen=True)
class MaskedTable(TableFile):
    """Has the text `HIDDEN` in every row of some columns, so that not even an empty value shows."""

    hidden_names: frozenset[str] = frozenset()
    hidden_slots: frozenset[str] = frozenset()
    masked_about: dict[str, Any] = field(default_factory=dict, compare=False)

    def about(self) -> dict[str, Any]:
        return self.masked_about

    def schema(self) -> pa.Schema:
        return self._masked(super().schema().empty_table()).schema

    def read(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        return map(self._masked, super().read(columns))

    def take(self, rows: "np.ndarray[Any, Any]", columns: Sequence[str] | None = None) -> pa.Table:
        return self._masked(super().take(rows, columns))

    def column(self, name: str) -> pa.Array:
        return pa.repeat(HIDDEN, self.count()) if name in self.hidden_slots else super().column(name)

    def _masked(self, rows: Any) -> Any:
        """Takes a table or a batch."""
        for place, name in enumerate(rows.schema.names):
            if name in self.hidden_slots:
                rows = rows.set_column(place, name, pa.repeat(HIDDEN, len(rows)))
        return rows


def hidden_in(table: TableFile) -> frozenset[str]:
    """The attributes whose values a table of changes or a base does not show."""
    return table.hidden_names if isinstance(table, MaskedTable) else frozenset()


@dataclass(frozen=True)
class WithoutAttributes(TableFile):
    """A base that reads as if it had never had some attributes, none of which is part of its key."""

    left_out: frozenset[str] = frozenset()

    def about(self) -> dict[str, Any]:
        layout = Layout.from_data(super().about())
        schema = layout.schema.having(item for item in layout.schema if item.name not in self.left_out)
        watched = tuple(name for name in layout.watched if name not in self.left_out)
        return replace(layout, schema=replace(schema, headings=frozenset()), watched=watched).to_data()

    def read(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        stored = Layout.from_data(super().about()).schema
        slots = {slot: stored.slots[name] for name, slot in Layout.of(self).schema.slots.items()}
        wanted = list(columns or slots)
        return (rows.rename_columns(wanted) for rows in super().read([slots[slot] for slot in wanted]))

    def schema(self) -> pa.Schema:
        return pa.schema(Layout.of(self).fields())

    def take(self, rows: "np.ndarray[Any, Any]", columns: Sequence[str] | None = None) -> pa.Table:
        return self._whole(columns).take(rows)

    def column(self, name: str) -> pa.Array:
        return self._whole([name])[0].combine_chunks()

    def _whole(self, columns: Sequence[str] | None) -> pa.Table:
        schema = self.schema()
        return pa.Table.from_batches(self.read(columns), pa.schema(map(schema.field, columns or schema.names)))
