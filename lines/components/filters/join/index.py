"""Finds the secondary records that have a main record's key."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from connections.formats.dn import normal_dn
from lines.components.filters.join.settings import Key
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.memo import Memo
from lines.engine.values import as_text
from lines.engine.zones import Zone

_SHOWN_CHARACTERS = 200


@dataclass(frozen=True)
class Pairs:
    """Owners, ascending, each with its rows, ascending."""

    owners: Rows
    rows: Rows

    @classmethod
    def sorted_and_distinct(cls, owners: Rows, rows: Rows) -> Self:
        width = int(rows.max(initial=0)) + 1
        return cls(*np.divmod(np.unique(owners * width + rows), width))

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, mask: Mask) -> "Pairs":
        return Pairs(self.owners[mask], self.rows[mask])

    def of_owners(self, span: slice) -> "Pairs":
        """Those of some consecutive owners, which are numbered anew from 0."""
        first, last = np.searchsorted(self.owners, [span.start, span.stop])
        return Pairs(self.owners[first:last] - span.start, self.rows[first:last])

    def rows_of(self, owner: int) -> Rows:
        return self.where(self.owners == owner).rows

    def counts(self, owner_count: int) -> Rows:
        return np.bincount(self.owners, minlength=owner_count)

    def firsts(self) -> Mask:
        return np.diff(self.owners, prepend=-1).astype(np.bool_)

    def lasts(self) -> Mask:
        return np.diff(self.owners, append=-1).astype(np.bool_)


class Postings:
    """The secondary rows of each key's code."""

    def __init__(self, by_code: Pairs, code_count: int) -> None:
        self.sizes = by_code.counts(code_count)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._rows = by_code.rows

    def candidates(self, codes: Pairs) -> Pairs:
        """From main records and their codes to main records and their secondary rows."""
        sizes = self.sizes[codes.rows]
        which, shifts = np.repeat(np.arange(len(codes)), sizes), self._starts[codes.rows] - (np.cumsum(sizes) - sizes)
        owners, rows = codes.owners[which], self._rows[shifts[which] + np.arange(len(which))]
        return Pairs(owners, rows) if codes.firsts().all() else Pairs.sorted_and_distinct(owners, rows)

    def rows_for(self, codes: Pairs, owner: int) -> Rows:
        """The secondary rows of one main record."""
        return self.candidates(codes.where(codes.owners == owner)).rows


class KeyIndex:
    """Gives each key of the secondary records a code."""

    def __init__(self, records: Batch, keys: Sequence[Key]) -> None:
        self._records = records
        self._keys = keys
        self._codes: dict[Hashable, int] = {}
        rows, values, which = _key_values(records, [key.secondary for key in keys], keys)
        codes = np.array([self._codes.setdefault(value, len(self._codes)) for value in values], np.int64)
        self.by_code = Pairs.sorted_and_distinct(codes[which], rows)
        self._single_codes = Memo(lambda values: self._codes_of(_values_to_match_by(values, keys[0])))

    def __len__(self) -> int:
        return len(self._codes)

    def look_up(self, batch: Batch, where: Mask) -> Pairs:
        """The main records in `where`, each with the codes of its keys that the secondary records have."""
        rows, parts = _complete_keys(batch, [key.main for key in self._keys])
        if len(parts) == 1:
            encoded = parts[0].dictionary_encode()
            codes = columns.numbers(self._single_codes.results(encoded.dictionary).take(encoded.indices))
        else:
            codes = columns.numbers(self._codes_of(zip(*map(_values_to_match_by, parts, self._keys), strict=True)))
        return Pairs(rows, codes).where((codes >= 0) & where[rows])

    def _codes_of(self, values: Iterable[Hashable]) -> pa.Array:
        return pa.array([self._codes.get(value, -1) for value in values], pa.int64())

    def rows_with(self, codes: Mask) -> Mask:
        """The secondary records that have any of the masked codes."""
        return columns.any_per_row(codes[self.by_code.owners], self.by_code.rows, len(self._records))

    def has_key(self, batch: Batch) -> Mask:
        """The main records that have a complete key, whether or not a secondary record has it too."""
        rows, _ = _complete_keys(batch, [key.main for key in self._keys])
        return np.bincount(rows, minlength=len(batch)) > 0

    def describe(self, code: int, zone: Zone) -> str:
        """A key as the first secondary record that has it spells it, such as `site = "Oslo", team = "A"`."""
        record = self._records.slice(int(self.by_code.rows[np.searchsorted(self.by_code.owners, code)]), 1)
        names = [key.secondary for key in self._keys]
        _, values, which = _key_values(record, names, self._keys)
        at = next(at for at, value in enumerate(which) if self._codes[values[value]] == code)
        texts = (as_text(part, zone)[at].as_py() for part in _complete_keys(record, names)[1])
        return ", ".join(f'{name} = "{text[:_SHOWN_CHARACTERS]}"' for name, text in zip(names, texts, strict=True))


def _complete_keys(records: Batch, names: Sequence[str]) -> tuple[Rows, list[pa.Array]]:
    """One key for every combination of a record's list items. Gives the keys' records, and a column for each name."""
    rows, parts = np.arange(len(records)), list[pa.Array]()
    for name in names:
        column = records[name] if len(parts) == 0 else records[name].take(rows)
        items, owners = columns.flatten(column) if columns.is_list(column) else (column, np.arange(len(rows)))
        filled = ~columns.empty(items)
        items, owners = (items, owners) if filled.all() else (items.filter(filled), owners[filled])
        rows, parts = rows[owners], [*(part.take(owners) for part in parts), items]
    return rows, parts


def _key_values(records: Batch, names: Sequence[str], keys: Sequence[Key]) -> tuple[Rows, list[Hashable], Rows]:
    """Gives the complete keys' records, the values to match them by, and for each key the index of its value."""
    rows, parts = _complete_keys(records, names)
    if len(parts) == 1:
        encoded = parts[0].dictionary_encode()
        return rows, _values_to_match_by(encoded.dictionary, keys[0]), columns.numbers(encoded.indices)
    values = zip(*(_values_to_match_by(part, key) for part, key in zip(parts, keys, strict=True)), strict=True)
    return rows, list(values), np.arange(len(rows))


def _values_to_match_by(values: pa.Array, key: Key) -> list[Hashable]:
    found = columns.hashable(values)
    if key.match == "exact":
        return found
    return list(map(_dn_or_text if key.match == "dn" else str.casefold, found))


def _dn_or_text(text: str) -> str:
    with suppress(ValueError):
        return normal_dn(text)
    return text.casefold()
