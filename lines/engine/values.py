"""Values as text, and as plain Python for output."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.text import date_text, instant_text, number_text
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.schema import Type, type_of
from lines.engine.zones import Zone, nearest_to_utc


def as_text(column: pa.Array, zone: Zone) -> pa.Array:
    """Values, or the items of lists, as a script would write them."""
    kind = type_of(column)
    if kind is Type.STRING:
        return column
    if columns.is_list(column):
        return _map_items(column, partial(as_text, zone=zone))
    if kind is Type.BOOLEAN:
        return column.cast(pa.string())
    if kind is Type.DATE:
        return map_instants(column, lambda instant: date_text(zone.local(instant)))
    whole = pc.and_(pc.equal(pc.trunc(column), column), pc.less(pc.abs(column), 2.0**53))
    if pc.all(whole, min_count=0).as_py():
        return column.cast(pa.int64()).cast(pa.string())
    return columns.map_distinct(column, lambda values: [number_text(value) for value in values], pa.string())


def map_instants(column: pa.Array, write: Callable[[int], str]) -> pa.Array:
    """Writes each distinct Date of a column, or of its lists, once."""
    if columns.is_list(column):
        return _map_items(column, partial(map_instants, write=write))
    return columns.map_distinct(column.cast(pa.int64()), lambda instants: list(map(write, instants)), pa.string())


def plain_records(batch: Batch) -> Iterator[dict[str, Any]]:
    """Records for JSON: empty attributes left out, lists as arrays, dates in UTC."""
    plain = {name: _json_values(column) for name, column in batch.columns.items()}
    for row in range(len(batch)):
        yield {name: values[row] for name, values in plain.items() if values[row] is not None}


def _json_values(column: pa.Array) -> list[Any]:
    column = columns.leave_out(column, columns.empty(column))
    kind = type_of(column)
    values: list[Any] = (map_instants(column, utc_text) if kind is Type.DATE else column).to_pylist()
    if kind is Type.STRING:
        return values
    if columns.is_list(column):
        return [items and ["" if item is None else _int_if_whole(item) for item in items] for items in values]
    return [_int_if_whole(value) for value in values]


def _int_if_whole(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e21 else value


def utc_text(instant: int) -> str:
    return instant_text(nearest_to_utc(instant))


def _map_items(lists: pa.Array, function: Callable[[pa.Array], pa.Array]) -> pa.Array:
    items, owners = columns.flatten(lists)
    return columns.gather(function(items), owners, len(lists), columns.absent(lists))
