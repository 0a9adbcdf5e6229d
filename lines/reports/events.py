"""Reads a run's events, one by one or gathered by the dataset that raised them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.tables import TableFile
from lines.engine.zones import Zone
from lines.reports.rows import Selection, Value, containing, position

_NUMBER_BITS = 40
_MOST_PER_DATASET = 30
_APART = "\x1f"


@dataclass(frozen=True)
class Event:
    row: int
    name: str
    component: str
    message: str
    position: str
    values: dict[str, Value]
    """The record as it was in that component."""


@dataclass(frozen=True)
class Dataset:
    """All the events of one source position. An event with no position stands alone."""

    position: str
    events: list[Event]
    more: int
    """Events that are left out. A group of 50,000 members, once enumerated, can raise as many."""

    @property
    def states(self) -> list[Event]:
        """The first event to show each of the forms that the record had on its way."""
        firsts: dict[str, Event] = {}
        for event in self.events:
            if event.values:
                firsts.setdefault(repr(event.values), event)
        return list(firsts.values())


class EventTable:
    """Takes a `Run.events_table()`, and raises `UnreadableTable` as that does."""

    def __init__(self, table: TableFile) -> None:
        self.table = table
        heads = ["name", "component", "rank", "place", "number"]
        self._heads = {name: table.column(name) for name in heads}

    def __len__(self) -> int:
        return len(self._heads["name"])

    def counts(self, among: Mask | None = None) -> dict[tuple[str, str], int]:
        """By event and component."""
        names = pa.table({name: self._heads[name] for name in ("name", "component")})
        groups = (names if among is None else names.filter(among)).group_by(["name", "component"])
        counted = groups.aggregate([([], "count_all")]).to_pylist()
        return {(found["name"], found["component"]): found["count_all"] for found in counted}

    def select(
        self, name: str = "", component: str = "", search: str = "", first: Mask | None = None
    ) -> Selection[Event]:
        """Events in the order of the source, and then of the components. Those in the mask `first` lead."""
        chosen = np.ones(len(self), np.bool_)
        for head, wanted in (("name", name), ("component", component)):
            if wanted:
                chosen &= columns.mask_of(pc.equal(self._heads[head], wanted))
        if search.strip():
            chosen &= np.concatenate([_containing(rows, search) for rows in self.table.read()])
        rows = self._order[chosen[self._order]]
        return Selection(rows if first is None else rows[np.argsort(~first[rows], kind="stable")], self.fetch)

    def datasets(self, events: Selection[Event]) -> Selection[Dataset]:
        """The datasets that have any of these events, each with all of its own."""
        return Selection(events.rows[columns.first_occurrences(self._owners[events.rows])], self._fetch_datasets)

    def fetch(self, rows: Rows) -> list[Event]:
        return [
            Event(
                int(row),
                found["name"],
                found["component"],
                found["message"] or "",
                position(found["place"], found["number"]),
                {item["name"]: _value(item["values"]) for item in found["record"] or ()},
            )
            for row, found in zip(rows, self.table.take(rows).to_pylist(), strict=True)
        ]

    def attributes(self) -> list[str]:
        """Every name that occurs in the records."""
        names = (rows["record"].flatten().field("name").unique().to_pylist() for rows in self.table.read(["record"]))
        return list(dict.fromkeys(name for some in names for name in some))

    def identities(self, key: Sequence[str]) -> pa.Array:
        """A text for each event by which another run's can be recognised, wherever the record stands in its file."""
        return pa.concat_arrays([_identities(rows, key) for rows in self.table.read(["name", "component", "record"])])

    @cached_property
    def _owners(self) -> Rows:
        """A number that the events of one dataset share. Those with no position have the lowest."""
        places = self._heads["place"].dictionary_encode()
        ranks = columns.numbers(pc.rank(places.dictionary).take(places.indices))
        packed = (ranks << _NUMBER_BITS) + columns.numbers(self._heads["number"])
        return np.where(columns.absent(self._heads["place"]), np.arange(len(self)), packed)

    @cached_property
    def _order(self) -> Rows:
        return np.lexsort([columns.numbers(self._heads["rank"]), self._owners])

    def _fetch_datasets(self, leaders: Rows) -> list[Dataset]:
        ordered, owners = self._owners[self._order], self._owners[leaders]
        starts, ends = np.searchsorted(ordered, owners), np.searchsorted(ordered, owners, "right")
        owned = [
            np.union1d(self._order[start:end][:_MOST_PER_DATASET], leader)
            for start, end, leader in zip(starts, ends, leaders, strict=True)
        ]
        fetched, ranks = iter(self.fetch(np.concatenate([leaders[:0], *owned]))), self._heads["rank"]
        events = [sorted(islice(fetched, len(rows)), key=lambda event: ranks[event.row].as_py()) for rows in owned]
        sizes = (ends - starts).tolist()
        return [Dataset(own[0].position, own, size - len(own)) for own, size in zip(events, sizes, strict=True)]


def _value(items: list[str]) -> Value:
    return items if len(items) > 1 else "".join(items)


def _containing(rows: pa.RecordBatch, text: str) -> Mask:
    fields, owners = columns.flatten(rows["record"])
    zone = Zone("UTC")
    where = pc.binary_join_element_wise(rows["place"], rows["number"].cast(pa.string()), " ")
    in_values = columns.any_per_row(containing([fields.field("values")], len(fields), text, zone), owners, len(rows))
    return in_values | containing([rows["name"], rows["message"], where], len(rows), text, zone)


def _identities(rows: pa.RecordBatch, key: Sequence[str]) -> pa.Array:
    """A record is known by its key, or by all its values if it has no part of that."""
    fields, owners = columns.flatten(rows["record"])
    values = fields.field("values")
    in_key = columns.mask_of(pc.is_in(fields.field("name"), pa.array(key, pa.string()))) & (columns.lengths(values) > 0)
    used = in_key | ~columns.any_per_row(in_key, owners, len(rows))[owners]
    record = columns.gather(pc.binary_join(values.filter(used), _APART), owners[used], len(rows))
    return pc.binary_join_element_wise(rows["name"], rows["component"], pc.binary_join(record, _APART), _APART)
