"""A load, or the changes of one, in the one form that SQL takes, whichever fields its line filled.

| Column | Holds |
| `silo`, and each field | Null for an empty value |
| `FIELD_key` | For the id and each reference: the key as it is matched |
| `FIELD_is_global`, `FIELD_silo` | For a reference: whether it is a DN or a SID, and the silo that its target named |
| `alias_keys` | Unless it is a link: its aliases as they are matched |
| `FIELD_zone` | For a Date: the time zone of its line |
| `text_HEX`, `typed_HEX` | An extra attribute as text, and as it was loaded if that is otherwise |

Millions of memberships name far fewer accounts, so keys are held as dictionaries.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import Condition

import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached

from collectorweb.overlap import in_background
from collectorweb.sensitive.names import unmasked
from ledger.coding import Coder
from ledger.concepts import ALIASES, LOAD_PATHS, SILO, Concept, Field
from ledger.days import Day, snapshot_of, zone_named
from ledger.derived.store import Recipe, Source, digest_of, table_of
from ledger.keys import are_global_sids, normal_dns, normal_keys
from ledger.sensitive import LedgerHiding, ledger_hiding
from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.schema import ARROW_TYPES, Attribute, Schema, Type
from lines.engine.tables import TableFile, UnreadableTable
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.models import Move, Snapshot

FORM = 2
"""Raise it when these columns or the normal form of a key change, so that earlier files are no longer asked for."""
HIDDEN_CHANGES = "hidden_changes"
"""The column with the names of the hidden attributes that changed in a record."""
_KEYS = pa.list_(pa.string())
_CHANGES_BYTES = 128 << 20
_ROWS_OF_A_BATCH = 500_000
"""DuckDB gives each batch to one thread, and reads the dictionaries anew for each."""


def text_column(extra: str) -> str:
    """SQL could not tell `Mail` from `mail`."""
    return f"text_{extra.encode().hex()}"


def typed_column(extra: str) -> str:
    return f"typed_{extra.encode().hex()}"


def extra_in(column: str) -> str | None:
    """The extra attribute whose text a column holds."""
    return bytes.fromhex(column.removeprefix("text_")).decode() if column.startswith("text_") else None


def source_of(snapshot: Snapshot) -> Source:
    return Source(snapshot.checksum, snapshot.file, snapshot.key)


def hiding_in(day: Day) -> LedgerHiding:
    found: LedgerHiding = getattr(day, "hiding", None) or ledger_hiding()
    return found


def load_recipe(day: Day, move: Move) -> Recipe:
    concept, snapshot, zone, hiding = LOAD_PATHS[move.path], snapshot_of(move), day.zone_of(move), hiding_in(day)
    hiding.require_shown_key(concept)

    def make() -> pa.Table:
        table = snapshot.verified_table()
        schema = _checked(concept, Layout.of(table))
        shown = _without_hidden(concept, schema, hiding)

        def coded(name: str) -> pa.Array:
            return Coder(rows[0] for rows in table.read([schema.slots[name]])).coded()

        ends = {name: in_background(partial(coded, name)) for name in concept.key if concept.is_link}

        def read(name: str) -> pa.Array:
            return ends[name].result() if name in ends else table.column(schema.slots[name])

        return _in_form(concept, shown, read, snapshot.records, zone)

    digest = digest_of(FORM, concept, snapshot.checksum, zone.name, *hiding.in_digest(concept))
    return Recipe(digest, frozenset([source_of(snapshot)]), make)


def united(concept: Concept, parts: Sequence[pa.Table]) -> pa.Table:
    """With the place of each row's part as `load`. An extra attribute stays typed only if all parts agree on it."""
    parts = parts or [_in_form(concept, Schema(), pa.nulls, 0, zone_named("UTC"))]
    types: dict[str, set[pa.DataType | None]] = {}
    for part in parts:
        for extra in filter(None, map(extra_in, part.column_names)):
            typed = typed_column(extra)
            types.setdefault(typed, set()).add(part[typed].type if typed in part.column_names else None)
    numbered = [
        part.select([name for name in part.column_names if len(types.get(name, ())) < 2]).append_column(
            "load", pa.repeat(pa.scalar(place, pa.int32()), len(part))
        )
        for place, part in enumerate(parts)
    ]
    whole = pa.concat_tables(numbered, promote_options="default")
    return pa.Table.from_batches(whole.to_batches(_ROWS_OF_A_BATCH), whole.schema)


def load_table(day: Day, move: Move) -> pa.Table:
    return table_of(load_recipe(day, move))


def changed_records(concept: Concept, table: TableFile, kind: str, hiding: LedgerHiding) -> pa.Table:
    """From a comparison's changes: the `new` records, or the `changed` or `deleted` ones as they were before.

    If anything is hidden, the changed ones have `HIDDEN_CHANGES`.
    """
    hiding.require_shown_key(concept)
    return _changed_records(concept, TableFile(table.path, table.key), kind, hiding)


@cached(LRUCache(_CHANGES_BYTES, lambda table: (16 << 10) + table.get_total_buffer_size()), condition=Condition())
def _changed_records(concept: Concept, table: TableFile, kind: str, hiding: LedgerHiding) -> pa.Table:
    about = table.about()
    schema = _checked(concept, Layout.from_data(about["now" if kind == "new" else "before"]))
    slots = {name: slot if kind == "new" else slot.replace("c", "p") for name, slot in schema.slots.items()}
    stored = pa.Table.from_batches(table.read(["kind", "changed", *slots.values()]))
    stored = stored.filter(pc.equal(stored["kind"], kind))
    zone = zone_named(about["zone"])
    shown = _without_hidden(concept, schema, hiding)
    records = _in_form(concept, shown, lambda name: stored[slots[name]].combine_chunks(), len(stored), zone)
    if kind != "changed" or shown == schema:
        return records
    names, owners = columns.flatten(stored["changed"].combine_chunks())
    hidden = ~columns.mask_of(pc.is_in(names, pa.array(shown.names)))
    return records.append_column(HIDDEN_CHANGES, columns.gather(names.filter(hidden), owners[hidden], len(stored)))


@cached(LRUCache(10_000), key=lambda concept, snapshot: (concept, snapshot.checksum), condition=Condition())
def schema_of(concept: Concept, snapshot: Snapshot) -> Schema:
    with unmasked():
        return _checked(concept, Layout.of(snapshot.table()))


def extras_of(day: Day, concept: Concept) -> list[Attribute]:
    """One on whose type the loads differ is text."""
    found: dict[str, Attribute] = {}
    for move in day.loads_of(concept):
        schema = _without_hidden(concept, schema_of(concept, snapshot_of(move)), hiding_in(day))
        for item in _extras(concept, schema):
            agreed = found.get(item.name, item).arrow_type == item.arrow_type
            found[item.name] = item if agreed else Attribute(item.name)
    return list(found.values())


def hidden_names(day: Day, concept: Concept) -> list[str]:
    """The fields and extra attributes that the day's loads have, and that are left out."""
    if not (hiding := hiding_in(day)).marks:
        return []
    stored = (name for move in day.loads_of(concept) for name in schema_of(concept, snapshot_of(move)).names)
    return [name for name in dict.fromkeys(stored) if hiding.hides(concept, name)]


@cached(LRUCache(10_000), key=lambda concept, snapshot: snapshot.checksum, condition=Condition())
def silo_counts(concept: Concept, snapshot: Snapshot) -> Mapping[str, int]:
    counts = Counter[str]()
    with unmasked():
        table = snapshot.table()
    for rows in table.read([schema_of(concept, snapshot).slots[SILO]]):
        counts.update(count_values(rows[0]))
    return counts


def count_values(column: pa.Array | pa.ChunkedArray) -> Counter[str]:
    return Counter({found["values"]: found["counts"] for found in column.value_counts().to_pylist()})


def _checked(concept: Concept, layout: Layout) -> Schema:
    """An imported line may bring any table under the name of a load."""
    types = {SILO: "String", **{name: field.type for name, field in concept.fields.items()}}
    types |= {field.silo_attribute: "String" for field in concept.references}
    fitting = all(
        item.type == types[item.name] and not item.multivalued for item in layout.schema if item.name in types
    )
    if layout.key != (SILO, *concept.key) or not fitting:
        raise UnreadableTable(f"A line's base {concept.path} is no load of {concept.plural}. Clear that base.")
    return layout.schema


def _without_hidden(concept: Concept, schema: Schema, hiding: LedgerHiding) -> Schema:
    return schema.having(item for item in schema if not hiding.hides(concept, item.name))


def _extras(concept: Concept, schema: Schema) -> list[Attribute]:
    own = {SILO, *concept.fields, *(field.silo_attribute for field in concept.references)}
    return [item for item in schema if item.name not in own]


def _in_form(concept: Concept, schema: Schema, read: Callable[[str], pa.Array], count: int, zone: Zone) -> pa.Table:
    def column(name: str, kind: str = "String") -> pa.Array:
        return columns.blank_to_null(read(name)) if name in schema else pa.nulls(count, ARROW_TYPES[Type(kind)])

    found = {SILO: column(SILO).fill_null("").dictionary_encode()}
    for name, field in concept.fields.items():
        found[name] = column(name, field.type)
        if field.key or field.refers_to:
            found |= _key_columns(field, found[name])
        if field.refers_to:
            found[f"{name}_silo"] = column(field.silo_attribute).dictionary_encode()
        if field.type == Type.DATE:
            found[f"{name}_zone"] = pc.if_else(found[name].is_valid(), zone.name, None).dictionary_encode()
    if not concept.is_link:
        has_aliases = ALIASES in schema and schema[ALIASES].arrow_type == _KEYS
        found["alias_keys"] = _alias_keys(read(ALIASES)) if has_aliases else pa.nulls(count, _KEYS)
    for item in _extras(concept, schema):
        values = read(item.name)
        text = as_text(values, zone)
        found[text_column(item.name)] = columns.blank_to_null(pc.binary_join(text, " | ") if item.multivalued else text)
        if item.arrow_type != pa.string():
            found[typed_column(item.name)] = values
    return pa.table(found)


def _key_columns(field: Field, written: pa.Array) -> dict[str, pa.Array]:
    coded = written.dictionary_encode()
    if (blank := columns.empty(coded.dictionary)).any():
        indices = columns.leave_out(coded.indices, blank[coded.indices.to_numpy()])
        coded = pa.DictionaryArray.from_arrays(indices, coded.dictionary)
    dns = normal_dns(coded.dictionary)
    keys = pa.DictionaryArray.from_arrays(coded.indices, pc.coalesce(dns, coded.dictionary))
    found = {field.name: coded, f"{field.name}_key": keys}
    if field.refers_to:
        found[f"{field.name}_is_global"] = pc.or_(dns.is_valid(), are_global_sids(coded.dictionary)).take(coded.indices)
    return found


def _alias_keys(aliases: pa.Array) -> pa.Array:
    written, owners = columns.flatten(aliases)
    return columns.gather(normal_keys(written), owners, len(aliases))
