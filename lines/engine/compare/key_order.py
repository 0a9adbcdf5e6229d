"""The order of keys, in which deleted records are reported. An empty text is no value, and comes last."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.schema import Attribute, Type

_MOST_IN_MEMORY = 500_000


def in_key_order(
    key: Sequence[Attribute], pieces: Iterable[tuple[list[pa.Array], Rows]], count: int, folder: Path
) -> Rows:
    """Takes `count` keys in pieces, with their numbers, and sorts the numbers."""
    schema = pa.schema([*((f"k{index}", item.arrow_type) for index, item in enumerate(key)), ("n", pa.int64())])
    batches = (pa.record_batch([*map(columns.blank_to_null, parts), at], schema=schema) for parts, at in pieces)
    if count <= _MOST_IN_MEMORY and not any(item.multivalued for item in key):
        keys = pa.concat_batches(batches)
        order = pc.sort_indices(keys, [(name, "ascending") for name in schema.names])
        return columns.numbers(keys["n"].take(order))
    from lines.engine.sql import Database  # Importing DuckDB takes longer than sorting a night's deletions.

    parts = [_as_a_set(f"k{index}", item) if item.multivalued else f"k{index}" for index, item in enumerate(key)]
    with Database(folder) as database:
        database.offer("unsorted", batches, schema)
        return database.numbers(f"SELECT n FROM unsorted ORDER BY {' NULLS LAST, '.join([*parts, 'n'])}")[0]


def _as_a_set(column: str, attribute: Attribute) -> str:
    filled = "nullif(item, '')" if attribute.type is Type.STRING else "item"
    return f"list_sort(list_distinct(list_transform(coalesce({column}, []), lambda item: {filled})))"
