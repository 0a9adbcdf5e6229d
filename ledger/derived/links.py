"""Works out the tables that have a row for each membership or right.

Millions of links name far fewer records. So SQL deals only with the distinct mentions of those, and each link looks
its numbers up.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.coding import numbered_together
from ledger.concepts import SILO, Concept
from ledger.derived.ordering import alphabetical
from ledger.engine import Engine, in_batches
from lines.engine import columns
from lines.engine.columns import Rows

_SILOS_IN_ORDER = f"FROM silos ORDER BY {alphabetical('silo')}, silo"


def mentions(concept: Concept, loaded: pa.Table) -> pa.Table:
    """Each distinct reference that the links make, with a number for it within its field, as `mention`."""
    parts = []
    for name in concept.key:
        of_links, count = _mention_numbers(loaded, name)
        chosen = np.empty(count, np.int64)
        chosen[of_links] = np.arange(len(of_links))
        found = {"field": pa.repeat(name, count), "mention": pa.arange(0, count)}
        for heading, column in {SILO: SILO, **_columns_of(name)}.items():
            values = loaded[column].combine_chunks().take(chosen)
            found[heading] = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
        parts.append(pa.table(found))
    return pa.concat_tables(parts)


def link_rows(concept: Concept, loaded: pa.Table, keys: pa.Table) -> pa.Table:
    """In the order of their silos, then of the `ref` of each end, then of their loads."""
    rows = loaded.drop_columns([column for name in concept.key for column in _columns_of(name).values()])
    for name in concept.key:
        of_links, count = _mention_numbers(loaded, name)
        own = keys.select(["ref", "mention"]).filter(pc.equal(keys["field"], name))
        refs = np.zeros(count, np.int32)
        refs[own["mention"].to_numpy()] = own["ref"].to_numpy()
        rows = rows.append_column(f"{name}_ref", pa.array(refs, mask=refs == 0).take(of_links))
    silos = rows[SILO].combine_chunks()
    in_order = Engine().select(_SILOS_IN_ORDER, silos=pa.table({SILO: silos.dictionary}))[SILO]
    places = pc.index_in(silos.dictionary, in_order).take(silos.indices).to_numpy()
    outer, inner = (columns.numbers(rows[f"{name}_ref"].combine_chunks()) for name in concept.key)
    rows = rows.take(np.lexsort((outer << 32 | inner, places)))
    nodes = np.arange(1, len(rows) + 1, dtype=np.int32) + concept.first_node
    return in_batches(rows.add_column(0, "node", pa.array(nodes)))


def links(concept: Concept, rows: pa.Table, references: pa.Table) -> pa.Table:
    """A link that lacks an end, as one of an imported load may, is left out."""
    rows = rows.select(["node", *(f"{name}_ref" for name in concept.key)]).drop_null()
    by_ref = pa.chunked_array([pa.nulls(1, pa.int32()), *references["node"].chunks]).combine_chunks()
    parent, child = (by_ref.take(rows[f"{name}_ref"].combine_chunks()) for name in concept.key)
    return in_batches(pa.table({"link": rows["node"], "child": child, "parent": parent}))


def _columns_of(name: str) -> dict[str, str]:
    """What a load has for a reference, by what `CONCEPT_keys` calls it."""
    return {"written": name, "key": f"{name}_key", "is_global": f"{name}_is_global", "named_silo": f"{name}_silo"}


def _mention_numbers(loaded: pa.Table, name: str) -> tuple[Rows, int]:
    """One for each link, and how many there are."""
    coded = [loaded[column].combine_chunks() for column in (SILO, f"{name}_silo", name)]
    varying = [part for part in coded if len(part.dictionary) + bool(part.null_count) > 1]
    parts = [(part.indices.fill_null(len(part.dictionary)).to_numpy(), len(part.dictionary) + 1) for part in varying]
    if len(parts) > 1:
        return columns.codes(pa.array(numbered_together(parts)))
    numbers, count = parts[0] if parts else (np.zeros(len(loaded), np.int32), 1)
    used = np.zeros(count, np.bool_)
    used[numbers] = True
    return np.cumsum(used).take(numbers) - 1, int(used.sum())
