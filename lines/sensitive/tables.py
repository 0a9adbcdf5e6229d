"""Stored tables as someone without the right reads them. A search, a sort or a count has no value to find."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.sensitive.names import HIDDEN
from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.events import EVENT_TABLE
from lines.engine.masked import MaskedTable
from lines.engine.schema import Attribute
from lines.engine.tables import TableFile
from lines.models import ChangeSet, Move, Run, Snapshot
from lines.sensitive.hiding import NOTHING, Hiding, hiding_of
from lines.sensitive.texts import event_name


def changes(change_set: ChangeSet, table: TableFile) -> TableFile:
    about = table.about()
    layouts = {"c": Layout.from_data(about["now"]), "p": Layout.from_data(about["before"])}
    hiding = hiding_of(change_set.run.line_id)
    names = {name for each in layouts.values() for name in each.schema.names if hiding.hides(name, change_set.path)}
    slots = {slot for side, layout in layouts.items() for slot in _slots(layout.schema.names, names, side)}
    about |= {"now": _as_text(layouts["c"], names), "before": _as_text(layouts["p"], names)}
    return _masked(table, names, slots, about)


def base(snapshot: Snapshot, table: TableFile) -> TableFile:
    """A copy of a line shares its snapshots, so what any of them hides is hidden."""
    places = {
        *Move._base_manager.filter(snapshot=snapshot).values_list("commit__line", "path"),
        *ChangeSet._base_manager.filter(next_base=snapshot).values_list("run__line", "path"),
    }
    hidings, layout = [(hiding_of(line), path) for line, path in places or [("", "")]], Layout.of(table)
    names = {name for name in layout.schema.names if any(hiding.hides(name, path) for hiding, path in hidings)}
    return _masked(table, names, _slots(layout.schema.names, names, "c"), table.about() | _as_text(layout, names))


def key_pairs(change_set: ChangeSet, table: TableFile) -> TableFile:
    hiding = hiding_of(change_set.run.line_id)
    about = table.about()
    names = {name for name in (*about["now"], *about["before"]) if hiding.hides(name, change_set.path)}
    return _masked(table, names, _slots(about["now"], names, "c") | _slots(about["before"], names, "p"), about)


def events(run: Run, table: TableFile) -> TableFile:
    return _MaskedEvents(table.path, table.key, hiding_of(run.line_id))


def _masked(table: TableFile, names: set[str], slots: set[str], about: dict[str, Any]) -> TableFile:
    return MaskedTable(table.path, table.key, frozenset(names), frozenset(slots), about) if names else table


def _slots(stored: Sequence[str], hidden: set[str], side: str) -> set[str]:
    return {f"{side}{place}" for place, name in enumerate(stored) if name in hidden}


def _as_text(layout: Layout, hidden: set[str]) -> dict[str, Any]:
    """The layout in which each hidden attribute is a single text."""
    attributes = (
        Attribute(item.name, heading=item.heading, inferred=item.inferred) if item.name in hidden else item
        for item in layout.schema
    )
    return replace(layout, schema=layout.schema.having(attributes)).to_data()


@dataclass(frozen=True)
class _MaskedEvents(TableFile):
    """Without messages and hidden values. An event that tells of such a value does not say whose it is."""

    hiding: Hiding = NOTHING

    def read(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        for rows in super().read():
            yield self._masked(rows).select(list(columns or EVENT_TABLE.names))

    def take(self, rows: "np.ndarray[Any, Any]", columns: Sequence[str] | None = None) -> pa.Table:
        batches = map(self._masked, super().take(rows).combine_chunks().to_batches())
        return pa.Table.from_batches(batches, EVENT_TABLE).select(list(columns or EVENT_TABLE.names))

    def column(self, name: str) -> pa.Array:
        if name in self._heads:
            return self._heads[name]
        return pa.concat_arrays([rows[name] for rows in self.read([name])])

    @cached_property
    def _heads(self) -> dict[str, pa.Array]:
        """The columns that need no record to be read."""
        stored = {name: TableFile.column(self, name) for name in ("name", "component", "rank", "place", "number")}
        return stored | self._masked_heads(stored, self._telling(stored))

    def _masked(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        stored = {name: rows[name] for name in EVENT_TABLE.names}
        telling = self._telling(stored)
        stored |= self._masked_heads(stored, telling) | {"record": self._masked_records(rows["record"], telling)}
        if self.hiding:
            stored["message"] = pc.if_else(pc.equal(rows["message"], ""), "", HIDDEN)
        return pa.record_batch(stored, schema=EVENT_TABLE)

    def _telling(self, stored: dict[str, pa.Array]) -> columns.Mask:
        kinds = pc.binary_join_element_wise(stored["component"], stored["name"], "\0").dictionary_encode()
        telling = [self.hiding.is_telling(*kind.split("\0", 1)) for kind in kinds.dictionary.to_pylist()]
        return np.array(telling, np.bool_)[columns.numbers(kinds.indices)]

    def _masked_heads(self, stored: dict[str, pa.Array], telling: columns.Mask) -> dict[str, pa.Array]:
        coded = stored["name"].dictionary_encode()
        names = pa.array([event_name(self.hiding, name) for name in coded.dictionary.to_pylist()], pa.string())
        places = {name: columns.leave_out(stored[name], telling) for name in ("place", "number")}
        return {"name": names.take(coded.indices), **places}

    def _masked_records(self, records: pa.Array, telling: columns.Mask) -> pa.Array:
        """A hidden attribute is left out, since an event's record lists only those that have a value."""
        fields, owners = columns.flatten(records)
        coded = fields.field("name").dictionary_encode()
        hidden = np.array([self.hiding.hides(name) for name in coded.dictionary.to_pylist()], np.bool_)
        kept = ~hidden[columns.numbers(coded.indices)] & ~telling[owners]
        return columns.gather(fields.filter(kept), owners[kept], len(records)).cast(records.type)
