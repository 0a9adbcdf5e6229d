"""Reads loads and their changes. Stored tables never change, so those last used stay in memory."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from threading import Condition
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from ledger.concepts import SILO, Concept
from ledger.records import Coded, Records, coded_names
from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.models import Snapshot

MEMORY_BYTES = 512 << 20
_LEAST_BYTES = 16 << 10

zone_named = cache(Zone)


def _size(records: Records) -> int:
    return _LEAST_BYTES + records.nbytes


@cached(
    LRUCache(MEMORY_BYTES, _size),
    key=lambda concept, snapshot, zone: (concept, snapshot.checksum, zone.name),
    condition=Condition(),
)
def load_records(concept: Concept, snapshot: Snapshot, zone: Zone) -> Records:
    table = snapshot.verified_table()
    slots, names = _slots(concept, Layout.of(table)), coded_names(concept)

    def code(name: str) -> Coded:
        pieces = (rows[0] for rows in table.read([slots[name]])) if name in slots else [_nothing(snapshot.records)]
        return Coded.of(pieces)

    plain = {name: table.column(slot) for name, slot in slots.items() if name not in names}
    return Records(concept, {name: code(name) for name in names}, _as_shown(concept, plain, zone))


@cached(LRUCache(MEMORY_BYTES // 2, _size), condition=Condition())
def changed_records(concept: Concept, table: TableFile, side: Literal["now", "before"]) -> Records:
    """From a comparison's changes: the new records, or else the changed and deleted ones as they were before."""
    about, names = table.about(), coded_names(concept)
    slots = _slots(concept, Layout.from_data(about[side]))
    slots = {name: slot.replace("c", "p") if side == "before" else slot for name, slot in slots.items()}
    stored = pa.Table.from_batches(table.read(["kind", *slots.values()]))
    stored = stored.filter((pc.equal if side == "now" else pc.not_equal)(stored["kind"], "new"))
    coded = {name: Coded.of(stored[slots[name]].chunks if name in slots else [_nothing(len(stored))]) for name in names}
    plain = {name: stored[slot].combine_chunks() for name, slot in slots.items() if name not in names}
    return Records(concept, coded, _as_shown(concept, plain, zone_named(about["zone"])))


@cached(LRUCache(10_000), key=lambda concept, snapshot: snapshot.checksum, condition=Condition())
def silo_counts(concept: Concept, snapshot: Snapshot) -> Mapping[str, int]:
    table, counts = snapshot.table(), Counter[str]()
    for rows in table.read([_slots(concept, Layout.of(table))[SILO]]):
        counts.update({found["values"]: found["counts"] for found in rows[0].value_counts().to_pylist()})
    return counts


def _slots(concept: Concept, layout: Layout) -> Mapping[str, str]:
    """An imported line may bring any table under the name of a load."""
    types = {SILO: "String", **{name: field.type for name, field in concept.fields.items()}}
    fitting = all(
        item.type == types[item.name] and not item.multivalued for item in layout.schema if item.name in types
    )
    if layout.key != (SILO, *concept.key) or not fitting:
        raise UnreadableTable(f"A line's base {concept.path} is no load of {concept.plural}. Clear that base.")
    return layout.schema.slots


def _nothing(count: int) -> pa.Array:
    return pa.nulls(count, pa.string())


def _as_shown(concept: Concept, plain: dict[str, pa.Array], zone: Zone) -> dict[str, pa.Array]:
    """Extra attributes become text, since two loads may give one name different types."""
    texts = {name: as_text(column, zone) for name, column in plain.items() if name not in concept.fields}
    joined = {name: pc.binary_join(text, " | ") for name, text in texts.items() if columns.is_list(text)}
    return plain | texts | joined
