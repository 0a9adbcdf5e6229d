"""Reads loads and their changes. Stored tables never change, so those last used stay in memory."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Condition

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.ledger.concepts import SILO, Concept
from lines.ledger.records import Coded, Records, coded_names
from lines.models import Snapshot

MEMORY_BYTES = 512 << 20
_LEAST_BYTES = 16 << 10


def _size(*parts: Records) -> int:
    return _LEAST_BYTES + sum(part.nbytes for part in parts)


@cached(
    LRUCache(MEMORY_BYTES, _size),
    key=lambda concept, snapshot, zone: (concept, snapshot.checksum, zone.name),
    condition=Condition(),
)
def load_records(concept: Concept, snapshot: Snapshot, zone: Zone) -> Records:
    table = snapshot.verified_table()
    stored = pa.Table.from_batches(table.read(), table.schema())
    return _records(concept, stored, _slots(concept, Layout.of(table)), zone)


@cached(LRUCache(MEMORY_BYTES // 2, lambda parts: _size(*parts)), condition=Condition())
def changed_records(concept: Concept, table: TableFile) -> tuple[Records, Records]:
    """From a comparison's changes: the new records, and the changed and deleted ones as they were before."""
    about, stored = table.about(), pa.Table.from_batches(table.read(), table.schema())
    now, before = (_slots(concept, Layout.from_data(about[side])) for side in ("now", "before"))
    before = {name: slot.replace("c", "p") for name, slot in before.items()}
    new, zone = pc.equal(stored["kind"], "new"), Zone(about["zone"])
    return _records(concept, stored.filter(new), now, zone), _records(
        concept, stored.filter(pc.invert(new)), before, zone
    )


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


def _records(concept: Concept, stored: pa.Table, slots: Mapping[str, str], zone: Zone) -> Records:
    names, nothing = coded_names(concept), pa.chunked_array([pa.nulls(len(stored), pa.string())])
    keys = [stored[slots[name]] if name in slots else nothing for name in names]
    with ThreadPoolExecutor() as threads:
        coded = dict(zip(names, threads.map(Coded.of, keys), strict=True))
    plain = {name: stored[slot].combine_chunks() for name, slot in slots.items() if name not in coded}
    for name in plain.keys() - concept.fields.keys():
        text = as_text(plain[name], zone)
        plain[name] = pc.binary_join(text, " | ") if columns.is_list(text) else text
    return Records(concept, coded, plain)
