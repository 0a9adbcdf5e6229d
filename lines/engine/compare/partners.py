"""Gives each record its entry in the base."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare import statements
from lines.engine.compare.key_pairs import write_pairs
from lines.engine.compare.keys import normal_form
from lines.engine.compare.layout import Layout
from lines.engine.compare.upgrade import Upgrade
from lines.engine.conversion import Notation, convert
from lines.engine.gather import BLANK
from lines.engine.schema import Attribute, Schema
from lines.engine.sql import Database
from lines.engine.step import Step
from lines.engine.tables import TableFile
from lines.engine.zones import Zone


@dataclass(frozen=True)
class Records:
    """The input or the base."""

    schema: Schema
    read: Callable[[Sequence[str]], Iterator[pa.RecordBatch]]
    """Gives these attributes of all its rows."""

    @classmethod
    def of(cls, base: TableFile, layout: Layout) -> Self:
        return cls(layout.schema, lambda names: base.read([layout.schema.slots[name] for name in names]))

    def has(self, names: Sequence[str]) -> bool:
        return all(name in self.schema for name in names)

    def take(self, names: Sequence[str], rows: Rows) -> dict[str, pa.Array]:
        found = pa.Table.from_batches(self.read(names)).take(rows)
        return {name: column.combine_chunks() for name, column in zip(names, found.columns, strict=True)}


class Partners:
    """`places` has each record's row in the base, or `BLANK`. `gone` has the rows that no record has, in key order."""

    def __init__(
        self, step: Step, records: Records, counting: Mask, now: Layout, base: TableFile, before: Layout
    ) -> None:
        self.places = np.full(len(counting), BLANK)
        self.gone = np.arange(0)
        self._step = step
        self._records = records
        self._entries = Records.of(base, before)
        self._now = now
        self._before = before
        self._free_records = counting.copy()
        self._free_entries = np.ones(base.count(), np.bool_)
        self._with_former_key = np.arange(0)

    def match_by_key(self) -> None:
        """A base from version 0.1.0 may have one DN in two spellings. Neither is deleted while a record has it."""
        numbers, places = self._join([self._now.schema[name] for name in self._now.key])
        self._pair(numbers, places)
        np.minimum.at(self.places, numbers, places)

    def match_across_keys(self) -> None:
        """After a change of key: by both keys, then by the new one, then by the old one, as far as each is there."""
        new, old = ([layout.schema[name] for name in layout.key] for layout in (self._now, self._before))
        both = list({item.name: item for item in [*old, *new]}.values())
        for key in (both, new, old):
            names = [item.name for item in key]
            if self._records.has(names) and self._entries.has(names):
                numbers, places = self._join(key)
                order = np.lexsort((places, numbers))
                order = order[columns.first_occurrences(numbers[order])]
                order = order[columns.first_occurrences(places[order])]
                self._pair(numbers[order], places[order])
        self._with_former_key = np.flatnonzero(self.places != BLANK)

    def match_corrected_keys(self, upgrade: Upgrade) -> None:
        """Pairs the keys that version 0.1.0 read in another way."""
        numbers, places = np.flatnonzero(self._free_records), np.flatnonzero(self._free_entries)
        if len(numbers) and len(places):
            key = self._now.key
            new_rows, old_rows = upgrade.pair(self._records.take(key, numbers), self._entries.take(key, places))
            self._pair(numbers[new_rows], places[old_rows])
            self._with_former_key = np.union1d(self._with_former_key, numbers[new_rows])

    def forget_junk(self, upgrade: Upgrade) -> None:
        """What version 0.1.0 took for a record, such as a repeated header, leaves the base without being deleted."""
        if len(places := np.flatnonzero(self._free_entries)):
            junk = upgrade.is_junk(self._entries.take(self._before.key, places))
            self._free_entries[places[junk]] = False

    def find_gone(self) -> None:
        if self._free_entries.any():
            key = [self._before.schema[name] for name in self._before.key]
            with Database(self._step.run.spill) as database:
                offer_keys(database, "before", self._entries, key, self._free_entries, self._step.line.zone)
                self.gone = database.numbers(statements.in_key_order(key))[0]

    def write_former_keys(self) -> TableFile | None:
        """The table of the records that the base has under another key, if there are any."""
        if not len(numbers := self._with_former_key):
            return None
        places = self.places[numbers]
        now, before = self._records.take(self._now.key, numbers), self._entries.take(self._before.key, places)
        return write_pairs(self._step.run.new_table("former-keys"), now, before, self._step.line.zone, place=places)

    def _join(self, key: Sequence[Attribute]) -> list[Rows]:
        sides = {"now": (self._records, self._free_records), "before": (self._entries, self._free_entries)}
        key = [
            replace(item, multivalued=any(side.schema[item.name].multivalued for side, _ in sides.values()))
            for item in key
        ]
        with Database(self._step.run.spill) as database:
            for table, (side, free) in sides.items():
                offer_keys(database, table, side, key, free, self._step.line.zone, normal_form)
            return database.numbers(statements.rows_with_equal_keys(key))

    def _pair(self, numbers: Rows, places: Rows) -> None:
        self.places[numbers] = places
        self._free_records[numbers] = self._free_entries[places] = False


def offer_keys(
    database: Database,
    table: str,
    side: Records,
    key: Sequence[Attribute],
    chosen: Mask,
    zone: Zone,
    form: Callable[[pa.Array], pa.Array] = lambda part: part,
) -> None:
    """Offers the keys of the chosen rows, with the types that `key` has, as `statements` expects them."""
    schema = pa.schema([*((f"k{index}", item.arrow_type) for index, item in enumerate(key)), ("n", pa.int64())])

    def batches() -> Iterator[pa.RecordBatch]:
        start = 0
        for rows in side.read([item.name for item in key]):
            parts = [convert(part, item, Notation(zone)).column for part, item in zip(rows.columns, key, strict=True)]
            found = pa.record_batch([*map(form, parts), pa.arange(start, start + len(rows))], schema=schema)
            mask = chosen[start : (start := start + len(rows))]
            yield found if mask.all() else found.filter(pa.array(mask))

    database.offer(table, batches(), schema)
