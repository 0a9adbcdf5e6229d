"""Reads one comparison's new, changed and deleted records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.headers import match_headings
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.compare.layout import ComparedAttributes, Layout
from lines.engine.masked import hidden_in
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.reports.lists import gained_and_lost
from lines.reports.rows import Selection, Value, containing, equal_as_key, in_order, position, shown

KINDS = ("new", "changed", "deleted")
_NAMING = re.compile(r"(?:(?:given|first|last|sur|family|full|display)[ _]?)?name|cn|login", re.IGNORECASE)


@dataclass(frozen=True)
class Difference:
    attribute: str
    before: Value
    after: Value
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """Both are for lists only. Where lists are aligned, an item is their values joined by ` / `."""
    parts: tuple[str, ...] = ()
    """The aligned lists that give such an item its values, in their order."""


@dataclass(frozen=True)
class Change:
    row: int
    kind: str
    position: str
    key: dict[str, Value]
    values: dict[str, Value]
    """Every stored attribute as it is now, or as the base had it if the record is deleted."""
    differences: list[Difference]


class ChangeTable:
    """Takes a `ChangeSet.table()`, and raises `UnreadableTable` as that does."""

    def __init__(self, table: TableFile) -> None:
        about = table.about()
        self.table = table
        self.now, self.before = Layout.from_data(about["now"]), Layout.from_data(about["before"])
        self.zone = Zone(about["zone"])
        self.units = {name: unit for unit in ComparedAttributes(self.now, self.before).units for name in unit}
        self.hidden = hidden_in(table)
        """The attributes that have a placeholder in the place of each value."""
        self._columns: dict[str, pa.Array] = {}

    def unmasked(self) -> "ChangeTable":
        """With every value, for what is worked out once and kept for everyone."""
        return ChangeTable(TableFile(self.table.path, self.table.key)) if self.hidden else self

    @property
    def key_is_hidden(self) -> bool:
        return not self.hidden.isdisjoint([*self.now.key, *self.before.key])

    def __len__(self) -> int:
        return len(self._column("kind"))

    def names(self, kind: str = "") -> list[str]:
        """The attributes that records of a kind have, the key first."""
        layouts = {"new": [self.now], "deleted": [self.before]}.get(kind, [self.now, self.before])
        return list(dict.fromkeys(name for layout in layouts for name in layout.schema.names))

    def slots(self) -> list[str]:
        """The table's columns that hold values, now and before."""
        return [slot for name in self.names() for old in (False, True) if (slot := self._slot(name, old))]

    def naming(self) -> list[str]:
        """The key, and up to two attributes that help a reader to tell whose record it is."""
        others = [name for name in self.now.schema.names if name not in self.now.key and name not in self.hidden]
        return [*self.now.key, *([name for name in others if _NAMING.fullmatch(name)][:2] or others[:1])]

    def select(
        self,
        kind: str = "",
        attribute: str = "",
        search: str = "",
        sort: str = "",
        descending: bool = False,
        among: Rows | None = None,
    ) -> Selection[Change]:
        """The records of a `kind`, in which an `attribute` changed, that have the text now or had it before."""
        chosen = self.of_kind(kind) if kind else np.ones(len(self), np.bool_)
        if attribute:
            chosen = chosen & self.changed_in(attribute)
        rows = np.flatnonzero(chosen) if among is None else among[chosen[among]]
        if search.strip():
            rows = rows[self._containing(search)[rows]]
        if sort in self.names():
            rows = in_order(rows, self._latest(sort, rows), descending)
        return Selection(rows, self.fetch)

    def of_kind(self, kind: str) -> Mask:
        return columns.mask_of(pc.equal(self._column("kind"), kind))

    def changed_in(self, attribute: str) -> Mask:
        names, owners = self._changed
        return columns.any_per_row(columns.mask_of(pc.equal(names, attribute)), owners, len(self))

    def with_key(self, key: Mapping[str, str]) -> Rows:
        """The rows whose key has these values as text. A list matches on any of its items."""
        found, deleted = [np.arange(0)], self.of_kind("deleted")
        for before, layout in ((False, self.now), (True, self.before)):
            rows, names = np.flatnonzero(deleted == before), match_headings(key, layout.key)
            if len(names) == len(key) == len(layout.key):
                for name, wanted in key.items():
                    rows = rows[equal_as_key(self.texts(names[name], rows, before), wanted)] if len(rows) else rows
                found.append(rows)
        return np.concatenate(found)

    def values(self, name: str, rows: Rows, before: bool = False) -> pa.Array:
        """An attribute of the records, or of their base entries."""
        slot = self._slot(name, before)
        return self._column(slot).take(rows) if slot else pa.nulls(len(rows), pa.string())

    def texts(self, name: str, rows: Rows, before: bool = False) -> pa.Array:
        return as_text(self.values(name, rows, before), self.zone)

    def is_list(self, name: str) -> bool:
        return self.now.schema[name].multivalued or self.before.schema[name].multivalued

    def batches(self, rows: Rows) -> tuple[Batch, Batch]:
        """The records and their base entries, with their types."""
        found, hidden = self.table.take(rows), Batch.blank(len(rows)).hidden
        now, before = (
            Batch({name: found[self._slot(name, old)].combine_chunks() for name in layout.schema.names}, hidden)
            for layout, old in ((self.now, False), (self.before, True))
        )
        return now, before

    def fetch(self, rows: Rows) -> list[Change]:
        found = self.table.take(rows)
        now, before = ({name: self._texts_in(found, name, old) for name in self.names()} for old in (False, True))
        new, old = ({name: shown(column, self.zone) for name, column in side.items()} for side in (now, before))
        lists = {
            unit: [side.to_pylist() for side in gained_and_lost([now[n] for n in unit], [before[n] for n in unit])]
            for unit in set(self.units.values())
            if any(map(self.is_list, unit))
        }
        names = {kind: self.names(kind) for kind in KINDS}
        changes = []
        for at, head in enumerate(found.select(["kind", "place", "number", "changed"]).to_pylist()):
            side, layout = (old, self.before) if head["kind"] == "deleted" else (new, self.now)
            values = {name: side[name][at] for name in names[head["kind"]]}
            differences = []
            for name in head["changed"] or ():
                unit = self.units.get(name, ())
                added, removed = (items[at] for items in lists[unit]) if unit in lists else ([], [])
                parts = unit if len(unit) > 1 else ()
                differences.append(Difference(name, old[name][at], new[name][at], added, removed, parts))
            key, where = {name: values[name] for name in layout.key}, position(head["place"], head["number"])
            changes.append(Change(int(rows[at]), head["kind"], where, key, values, differences))
        return changes

    @cached_property
    def _changed(self) -> tuple[pa.Array, Rows]:
        return columns.flatten(self._column("changed"))

    def _slot(self, name: str, before: bool) -> str:
        slot = (self.before if before else self.now).schema.slots.get(name, "")
        return slot.replace("c", "p") if before else slot

    def _column(self, slot: str) -> pa.Array:
        if slot not in self._columns:
            self._columns[slot] = self.table.column(slot)
        return self._columns[slot]

    def _texts_in(self, found: pa.Table, name: str, before: bool) -> pa.Array:
        slot = self._slot(name, before)
        return as_text(found[slot].combine_chunks(), self.zone) if slot else pa.nulls(len(found), pa.string())

    def _containing(self, text: str) -> Mask:
        batches = self.table.read(self.slots())
        return np.concatenate([containing(rows.columns, len(rows), text, self.zone) for rows in batches])

    def _latest(self, name: str, rows: Rows) -> pa.Array:
        deleted = self.of_kind("deleted")[rows]
        if deleted.all() or not deleted.any():
            return self.values(name, rows, before=bool(deleted.any()))
        sides = [self.values(name, rows, before) for before in (True, False)]
        if sides[0].type != sides[1].type:
            sides = [columns.as_list(as_text(side, self.zone)) for side in sides]
        return pc.if_else(deleted, *sides)
