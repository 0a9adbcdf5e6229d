"""Records of one concept in memory. A record is named by its row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import SILO, Concept
from ledger.keys import normal_keys
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.schema import ARROW_TYPES, Type
from lines.engine.zones import Zone
from lines.reports.rows import containing, in_order

UTC = Zone("UTC")
_NO_TEXTS = pa.array([], pa.string())
_AT_ONCE = 400_000


@dataclass(frozen=True)
class Coded:
    """A column of keys. Millions of memberships name far fewer accounts, so work is done on `values` alone."""

    codes: Rows
    values: pa.Array
    normals: pa.Array
    """The values as they are matched."""

    @classmethod
    def of(cls, pieces: Iterable[pa.Array]) -> Self:
        """Keeps few pieces at a time, and looks up a value only once where it is repeated down the column."""
        values, codes, waiting = _NO_TEXTS, [np.zeros(0, np.int32)], list[pa.RunEndEncodedArray]()
        for piece in chain((piece for piece in pieces if len(piece)), [None]):
            if piece is not None:
                waiting.append(pc.run_end_encode(piece.fill_null("")))
            if waiting and (piece is None or sum(len(runs.values) for runs in waiting) > _AT_ONCE + len(values)):
                found = pa.chunked_array([values, *(runs.values for runs in waiting)]).dictionary_encode().chunks
                for runs, chunk in zip(waiting, found[-len(waiting) :], strict=True):
                    codes.append(np.repeat(chunk.indices.to_numpy(), np.diff(runs.run_ends.to_numpy(), prepend=0)))
                values, waiting = found[-1].dictionary, []
        return cls(np.concatenate(codes), values, normal_keys(values))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
        codes = [np.zeros(0, np.int32), *(part.codes + start for part, start in zip(parts, starts, strict=False))]
        values = pa.concat_arrays([_NO_TEXTS, *(part.values for part in parts)])
        return cls(np.concatenate(codes), values, pa.concat_arrays([_NO_TEXTS, *(part.normals for part in parts)]))

    def take(self, rows: Rows) -> "Coded":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded(codes, self.values.take(used), self.normals.take(used))

    def among(self, normals: Iterable[str]) -> Mask:
        return columns.mask_of(pc.is_in(self.normals, pa.array(normals, pa.string())))[self.codes]

    def equal(self, value: str) -> Mask:
        return columns.mask_of(pc.equal(self.values, value))[self.codes]

    def values_at(self, rows: Rows) -> pa.Array:
        return self.values.take(self.codes[rows])

    def normals_at(self, rows: Rows) -> list[str]:
        return list(self.normals.take(self.codes[rows]).to_pylist())

    def ranks(self) -> Rows:
        """Numbers that sort the `values`."""
        same, count = columns.codes(self.values)
        order = in_order(np.arange(count), self.values.filter(columns.first_occurrences(same)))
        return np.argsort(order)[same]


def coded_names(concept: Concept) -> list[str]:
    return [SILO, *(name for name, item in concept.fields.items() if item.key or item.refers_to)]


@dataclass(frozen=True)
class Records:
    concept: Concept
    coded: Mapping[str, Coded]
    """The silo, the key and the references."""
    plain: Mapping[str, pa.Array]
    """The other fields that were loaded, and the extra attributes as text."""
    parts: Rows = field(default_factory=lambda: np.zeros(0, np.int64))
    """After `concat`: the part that each row came from."""
    zones: Sequence[Zone] = ()
    """The zone of each part's line."""

    @classmethod
    def concat(cls, concept: Concept, parts: Sequence["Records"], zones: Sequence[Zone]) -> Self:
        coded = {name: Coded.concat([part.coded[name] for part in parts]) for name in coded_names(concept)}
        names = dict.fromkeys(name for part in parts for name in part.plain)
        plain = {name: pa.chunked_array([part.column(name) for part in parts]).combine_chunks() for name in names}
        sizes = np.array([len(part) for part in parts], np.int64)
        return cls(concept, coded, plain, np.repeat(np.arange(len(parts), dtype=np.int32), sizes), zones)

    def __len__(self) -> int:
        return len(self.coded[SILO].codes)

    @property
    def nbytes(self) -> int:
        coded = sum(item.codes.nbytes + item.values.nbytes + item.normals.nbytes for item in self.coded.values())
        return int(coded + sum(column.nbytes for column in self.plain.values()))

    @cached_property
    def names(self) -> list[str]:
        """The silo, every field, and then the extra attributes."""
        return list(dict.fromkeys([SILO, *self.concept.fields, *self.plain]))

    def take(self, rows: Rows) -> "Records":
        coded = {name: item.take(rows) for name, item in self.coded.items()}
        plain = {name: column.take(rows) for name, column in self.plain.items()}
        return Records(self.concept, coded, plain, self.parts[rows], self.zones)

    def column(self, name: str) -> pa.Array:
        if name in self.coded:
            return self.coded[name].values.take(self.coded[name].codes)
        if name in self.plain:
            return self.plain[name]
        known = self.concept.fields.get(name)
        return pa.nulls(len(self), ARROW_TYPES[Type(known.type) if known else Type.STRING])

    def values(self, name: str, rows: Rows) -> list[Any]:
        """An empty value is None, and a Date is in its line's zone."""
        coded = self.coded.get(name)
        column = coded.values_at(rows) if coded else self.column(name).take(rows)
        if not pa.types.is_timestamp(column.type):
            return list(columns.blank_to_null(column).to_pylist())
        pairs = list(zip(self.parts[rows].tolist(), columns.hashable(column), strict=True))
        moments: dict[tuple[int, int], datetime] = {
            (part, instant): self.zones[part].local(instant) for part, instant in set(pairs) if instant is not None
        }
        return [moments.get(pair) for pair in pairs]

    def keys(self, rows: Rows) -> list[tuple[str, ...]]:
        """Each row's silo and key, as its load has them."""
        return list(zip(*(self.values(name, rows) for name in (SILO, *self.concept.key)), strict=True))

    @cached_property
    def labels(self) -> pa.Array:
        """What each record is called: its name or login, or else its id."""
        parts = [self.column(name).fill_null("") for name, item in self.concept.fields.items() if item.names]
        label = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*parts, " "))
        return pc.coalesce(columns.blank_to_null(label), self.column("id"))

    def flags(self, name: str, value: bool) -> Mask:
        return columns.mask_of(pc.equal(self.column(name), value))

    def containing(self, text: str) -> Mask:
        """The records that have the text in their name or in any value, in any letter case."""
        named = [] if self.concept.is_link else [self.labels]
        found = containing([*named, *self.plain.values()], len(self), text, self.zones[0] if self.zones else UTC)
        for item in self.coded.values():
            found |= containing([item.values], len(item.values), text, UTC)[item.codes]
        return found

    def in_order(self, rows: Rows, name: str = "", descending: bool = False) -> Rows:
        """Sorts rows by one attribute, and otherwise by silo and key."""
        place = np.zeros(len(rows), np.int64)
        for part in dict.fromkeys([*([name] if name in self.coded else []), SILO, *self.concept.key]):
            if (count := len(self.coded[part].values)) > 1:
                ranks = self.coded[part].ranks()
                place *= count
                place += (count - 1 - ranks if descending and part == name else ranks)[self.coded[part].codes[rows]]
        rows = rows[np.argsort(place)]
        return in_order(rows, self.plain[name].take(rows), descending) if name in self.plain else rows
