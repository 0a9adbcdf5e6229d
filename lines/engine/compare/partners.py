"""Gives each record its entry in the base."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare.key_order import in_key_order
from lines.engine.compare.key_pairs import write_pairs
from lines.engine.compare.keys import exact_keys
from lines.engine.compare.layout import Layout
from lines.engine.compare.upgrade import Upgrade
from lines.engine.conversion import Notation, convert
from lines.engine.gather import BLANK, blanks
from lines.engine.repeats import Repeats, repeats_among
from lines.engine.schema import Attribute, Schema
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

    def keys(self, key: Sequence[Attribute], chosen: Mask, zone: Zone) -> Iterator[tuple[list[pa.Array], Rows]]:
        """The keys of the chosen rows in pieces, with the types that `key` has, and the numbers of those rows."""
        start = 0
        for rows in self.read([item.name for item in key]):
            mask = chosen[start : start + len(rows)]
            parts = (rows if mask.all() else rows.filter(mask)).columns
            typed = [convert(part, item, Notation(zone)).column for part, item in zip(parts, key, strict=True)]
            yield typed, start + np.flatnonzero(mask)
            start += len(rows)

    def exact_keys(
        self, key: Sequence[Attribute], chosen: Mask, zone: Zone, first_number: int = 0
    ) -> Iterator[tuple[pa.Array, Rows]]:
        """The same, as `repeats_among` takes them."""
        return ((exact_keys(parts), first_number + numbers) for parts, numbers in self.keys(key, chosen, zone))


class KeyNumbers(NamedTuple):
    """A number for each record and each entry. Two are equal exactly if `exact_keys` takes the keys as the same."""

    now: Rows
    before: Rows


class Partners:
    """`places` has each record's row in the base, or `BLANK`. `gone` has the rows that no record has, in key order."""

    def __init__(
        self, step: Step, records: Records, counting: Mask, now: Layout, base: TableFile, before: Layout
    ) -> None:
        self.places = blanks(len(counting), base.count())
        self.gone = np.arange(0)
        self._step = step
        self._records = records
        self._entries = Records.of(base, before)
        self._now = now
        self._before = before
        self._free_records = counting.copy()
        self._free_entries = np.ones(base.count(), np.bool_)
        self._with_former_key = np.arange(0)

    def match_by_key(self) -> Repeats:
        """Gives each entry to the first record with its key. On the way it finds the records that repeat a key."""
        repeats = []
        for numbers, places, among_records in self._join([self._now.schema[name] for name in self._now.key]):
            self._pair_all(numbers, places)
            repeats.append(among_records)
        return Repeats.joined(repeats)

    def match_by_numbers(self, keys: KeyNumbers) -> None:
        """Takes the place of `match_by_key`, where no two counting records have one key."""
        records, places = np.argsort(keys.now), np.argsort(keys.before)
        records = records[self._free_records[records]]
        if len(records):
            now, before = keys.now[records], keys.before[places]
            at = np.searchsorted(now[:-1], before)
            paired = now[at] == before
            self._pair_all(records[at[paired]], places[paired])

    def hand_over(self, firsts: Rows, winners: Rows, counting: Mask) -> None:
        """Once the repeated keys are settled, each winner gets what the first record with its key had."""
        places, free = self.places[firsts], self._free_records[firsts]
        self.places[firsts] = BLANK
        self.places[winners], self._free_records[winners] = places, free
        self._free_records &= counting

    def match_across_keys(self) -> None:
        """After a change of key: by both keys, then by the new one, then by the old one, as far as each is there."""
        new, old = ([layout.schema[name] for name in layout.key] for layout in (self._now, self._before))
        both = list({item.name: item for item in [*old, *new]}.values())
        for key in (both, new, old):
            names = [item.name for item in key]
            if self._records.has(names) and self._entries.has(names):
                for numbers, places, _ in self._join(key):
                    order = np.argsort(places)
                    order = order[columns.first_occurrences(numbers[order])]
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
            keys = self._entries.keys(key, self._free_entries, self._step.line.zone)
            self.gone = in_key_order(key, keys, int(self._free_entries.sum()), self._step.run.spill)

    def write_former_keys(self) -> TableFile | None:
        """The table of the records that the base has under another key, if there are any."""
        if not len(numbers := self._with_former_key):
            return None
        places = self.places[numbers].astype(np.int64)
        now, before = self._records.take(self._now.key, numbers), self._entries.take(self._before.key, places)
        return write_pairs(self._step.run.new_table("former-keys"), now, before, self._step.line.zone, place=places)

    def _join(self, key: Sequence[Attribute]) -> Iterator[tuple[Rows, Rows, Repeats]]:
        """For each free entry whose key a free record has: the first such record, and the entry's place.

        With them come the free records that repeat the key of another.
        """
        sides = self._records, self._entries
        key = [replace(item, multivalued=any(side.schema[item.name].multivalued for side in sides)) for item in key]
        zone, first_entry = self._step.line.zone, len(self._free_records)
        keys = chain(
            self._records.exact_keys(key, self._free_records, zone),
            self._entries.exact_keys(key, self._free_entries, zone, first_entry),
        )
        count = int(np.count_nonzero(self._free_records) + np.count_nonzero(self._free_entries))
        for found in repeats_among(keys, count, self._step.run.spill):
            entries, records = found.where((found.first < first_entry) & (found.later >= first_entry))
            yield records, entries - first_entry, found.where(found.later < first_entry)

    def _pair_all(self, numbers: Rows, places: Rows) -> None:
        """A base from version 0.1.0 may have one DN in two spellings. Neither is deleted while a record has it."""
        self._pair(numbers, places)
        np.minimum.at(self.places, numbers, places.astype(self.places.dtype))

    def _pair(self, numbers: Rows, places: Rows) -> None:
        self.places[numbers] = places
        self._free_records[numbers] = self._free_entries[places] = False
