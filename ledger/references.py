"""Finds what a reference means: the record with that key in its own silo, or else the only one that has the key."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ledger.concepts import SILO, Concept
from ledger.keys import normal_key
from ledger.records import UTC, Coded, Records
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.reports.rows import containing

EMPTY, MISSING, AMBIGUOUS = -1, -2, -3
Row = dict[str, Any]


class Reference(TypedDict):
    """A record, or with `found` false a key that leads to none."""

    concept: str
    silo: str
    id: str
    name: str
    found: bool


class Targets:
    """The records that a field may refer to. Each is a node: its row, counted on from those of the concept before."""

    def __init__(self, parts: Sequence[Records]) -> None:
        self._parts = parts
        self._starts = np.cumsum([0, *map(len, parts)])
        ids, silos = (Coded.concat([part.coded[name] for part in parts]) for name in ("id", SILO))
        keys, names = ids.normals.dictionary_encode(), silos.values.dictionary_encode()
        self._keys, self._silos = keys.dictionary, names.dictionary
        places = (
            columns.numbers(keys.indices)[ids.codes] * len(self._silos) + columns.numbers(names.indices)[silos.codes]
        )
        self._places, first, place = np.unique(places, return_index=True, return_inverse=True)
        part = np.repeat(np.arange(len(parts)), np.diff(self._starts))
        self._at_place = first.copy()
        self._at_place[place[part != part[first[place]]]] = AMBIGUOUS
        _, standing, same = np.unique(place * len(parts) + part, return_index=True, return_inverse=True)
        self.standing: Rows = standing[same]
        """Where several loads have one key in one silo, the first stands for them all."""
        key = self._places // max(len(self._silos), 1)
        # The last entry answers for a key that is not here.
        self._of_key = np.full(len(self._keys) + 1, MISSING)
        self._of_key[key] = np.where(np.bincount(key)[key] == 1, self._at_place, AMBIGUOUS)

    def resolve(self, silos: Coded, keys: Coded) -> Rows:
        """Each row's node, or else `EMPTY`, `MISSING` or `AMBIGUOUS`."""
        key = _index_in(keys.normals, self._keys)
        nodes: NDArray[Any] = np.where(columns.empty(keys.values), EMPTY, self._of_key[key]).astype(np.int32)
        nodes = nodes[keys.codes]
        unsure = np.flatnonzero(nodes == AMBIGUOUS)
        if len(unsure):
            silo = _index_in(silos.values, self._silos)[silos.codes[unsure]]
            place = key[keys.codes[unsure]] * len(self._silos) + silo
            at = np.searchsorted(self._places, place).clip(max=len(self._places) - 1)
            own = (silo >= 0) & (self._places[at] == place)
            nodes[unsure[own]] = self._at_place[at[own]]
        return nodes

    def called(self, text: str, nodes: Rows) -> Mask:
        """The nodes that have the text in their names."""
        named = [containing([part.labels], len(part), text, UTC) for part in self._parts]
        return np.concatenate([*named, np.zeros(-AMBIGUOUS, np.bool_)])[nodes]

    def references(self, nodes: Rows) -> dict[int, Reference]:
        """The reference to each of these nodes that is a record."""
        found: dict[int, Reference] = {}
        distinct = np.unique(nodes)
        for part, start in zip(self._parts, self._starts.tolist(), strict=False):
            rows = distinct[(distinct >= start) & (distinct < start + len(part))] - start
            found.update(zip((start + rows).tolist(), _references(part, rows), strict=True))
        return found


class Contents:
    """The records of every concept, and how they refer to each other. Nothing is read until it is needed."""

    def __init__(self, read: Callable[[Concept], Records]) -> None:
        self._read = read
        self._records: dict[Concept, Records] = {}
        self._targets: dict[tuple[Concept, ...], Targets] = {}
        self._resolved: dict[tuple[Concept, str], Rows] = {}

    def records(self, concept: Concept) -> Records:
        if concept not in self._records:
            self._records[concept] = self._read(concept)
        return self._records[concept]

    def targets(self, *concepts: Concept) -> Targets:
        if concepts not in self._targets:
            self._targets[concepts] = Targets([self.records(concept) for concept in concepts])
        return self._targets[concepts]

    def resolved(self, concept: Concept, name: str) -> Rows:
        """For each record, the node that one of its fields refers to."""
        if (concept, name) not in self._resolved:
            targets, coded = self.targets(*concept.fields[name].refers_to), self.records(concept).coded
            self._resolved[concept, name] = targets.resolve(coded[SILO], coded[name])
        return self._resolved[concept, name]

    def standing(self, concept: Concept) -> Rows:
        """For each record, the first row with its silo and key. Only another load can repeat them."""
        records = self.records(concept)
        return self.targets(concept).standing if records.parts.any() else np.arange(len(records))

    def telling(self, concept: Concept, name: str) -> Rows:
        """For each record, the row to read a field from: of several loads of one key, the first that has a value."""
        standing = self.standing(concept)
        if (standing == np.arange(len(standing))).all():
            return standing
        filled = np.flatnonzero(~columns.empty(self.records(concept).column(name)))
        keys, first = np.unique(standing[filled], return_index=True)
        telling = np.arange(len(standing))
        telling[keys] = filled[first]
        return telling[standing]

    def told(self, concept: Concept, name: str, rows: Rows) -> list[Any]:
        return self.values(concept, name, self.telling(concept, name)[rows])

    @cached_property
    def owners(self) -> Rows:
        """For each account, the node of its identity."""
        return self.resolved(Concept.ACCOUNT, "identity")[self.telling(Concept.ACCOUNT, "identity")]

    @cached_property
    def accounts(self) -> Rows:
        """One row for each silo and key."""
        standing = self.standing(Concept.ACCOUNT)
        return np.flatnonzero(standing == np.arange(len(standing)))

    def accounts_containing(self, text: str, rows: Rows) -> Rows:
        found = self.standing(Concept.ACCOUNT)[self.containing(Concept.ACCOUNT, text)]
        return rows[np.isin(rows, found)]

    def row_of(self, concept: Concept, silo: str, key: str) -> int | None:
        coded = self.records(concept).coded
        rows = np.flatnonzero(coded[SILO].equal(silo) & coded["id"].among([normal_key(key)]))
        return int(rows[0]) if len(rows) else None

    def references(self, concept: Concept, rows: Rows) -> list[Reference]:
        return _references(self.records(concept), rows)

    def values(self, concept: Concept, name: str, rows: Rows) -> list[Any]:
        """As `Records.values`, but a field that holds a key gives references."""
        values, field = self.records(concept).values(name, rows), concept.fields.get(name)
        if not field or not field.refers_to:
            return values
        nodes = self.resolved(concept, name)[rows]
        found = self.targets(*field.refers_to).references(nodes)
        return [
            found.get(node) or (key and Reference(concept="", silo="", id=key, name=key, found=False))
            for node, key in zip(nodes.tolist(), values, strict=True)
        ]

    def rows(self, concept: Concept, rows: Rows) -> list[Row]:
        return as_rows({name: self.values(concept, name, rows) for name in self.records(concept).names})

    def whole_rows(self, concept: Concept, rows: Rows) -> list[Row]:
        """With what other loads tell of the same records."""
        return as_rows({name: self.told(concept, name, rows) for name in self.records(concept).names})

    def containing(self, concept: Concept, text: str) -> Mask:
        """The records that have the text, or that refer to one which is called so."""
        found = self.records(concept).containing(text)
        for name, field in concept.fields.items():
            if field.refers_to:
                found |= self.targets(*field.refers_to).called(text, self.resolved(concept, name))
        return found


def as_rows(cells: dict[str, list[Any]]) -> list[Row]:
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def _references(records: Records, rows: Rows) -> list[Reference]:
    named = zip(records.keys(rows), records.labels.take(rows).to_pylist(), strict=True)
    return [
        Reference(concept=records.concept.value, silo=silo, id=key, name=name, found=True)
        for (silo, key), name in named
    ]


def _index_in(values: pa.Array, distinct: pa.Array) -> Rows:
    return columns.numbers(pc.index_in(values, distinct).fill_null(-1))
