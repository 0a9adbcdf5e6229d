"""Columns to and from the JSON that crosses into JavaScript.

A column is a list of its values, or null if all are absent. Two forms are several times quicker to write and to read:

    {"joined": "Ann<DEL><DEL>Bo", "absent": [1]}      ["Ann", null, "Bo"], for many texts with no DEL in them
    {"count": 3, "usual": true, "others": [1]}        [true, false, true], for what conditions and functions give
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.schema import ARROW_TYPES, Type, type_of

_SEPARATOR = "\x7f"
"""JSON does not escape it, and texts hardly ever have it."""
_MANY_VALUES = 32


def to_script(name: str, column: pa.Array) -> dict[str, Any]:
    values = None if column.null_count == len(column) else _joined(column) or _values(column)
    return {"name": name, "type": type_of(column), "multivalued": columns.is_list(column), "values": values}


def from_script(values: list[Any] | dict[str, Any], arrow_type: pa.DataType) -> pa.Array:
    if isinstance(values, dict):
        return _texts(**values) if "joined" in values else _flags(**values)
    listed = pa.types.is_list(arrow_type)
    item_type = arrow_type.value_type if listed else arrow_type
    if item_type == ARROW_TYPES[Type.STRING] and not listed:
        return pa.array(values, arrow_type)
    if listed:
        lists = [value or () for value in values]
        owners = np.repeat(np.arange(len(values)), [len(items) for items in lists])
        items = from_script([item for items in lists for item in items], item_type)
        return columns.gather(items, owners, len(values), np.array([value is None for value in values], np.bool_))
    present = [None if value == "" else value for value in values]
    if item_type == ARROW_TYPES[Type.DATE]:
        return pa.array(present, pa.timestamp("ms", "UTC")).cast(item_type)
    if item_type == ARROW_TYPES[Type.NUMBER]:
        return pa.array([None if value is None else float(value) for value in present], item_type)
    return pa.array(present, item_type)


def _texts(joined: str, absent: list[int]) -> pa.Array:
    texts = pc.split_pattern(pa.array([joined], pa.string()), _SEPARATOR).values
    mask = np.zeros(len(texts), np.bool_)
    mask[absent] = True
    return columns.leave_out(texts, mask)


def _flags(count: int, usual: bool, others: list[int]) -> pa.Array:
    flags = np.full(count, usual)
    flags[others] = not usual
    return pa.array(flags)


def _joined(column: pa.Array) -> dict[str, Any] | None:
    if len(column) < _MANY_VALUES or not pa.types.is_string(column.type):
        return None
    texts = column.fill_null(columns.NO_TEXT) if column.null_count else column
    joined = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), _SEPARATOR)[0].as_py()
    if joined.count(_SEPARATOR) >= len(texts):
        return None
    return {"joined": joined, "absent": np.flatnonzero(columns.absent(column)).tolist()}


def _values(column: pa.Array) -> list[Any]:
    if type_of(column) is Type.DATE:
        items, owners = columns.flatten(column) if columns.is_list(column) else (column, None)
        items = pa.array(columns.numbers(items.cast(pa.int64())) // 1000, mask=columns.absent(items))
        column = items if owners is None else columns.gather(items, owners, len(column), columns.absent(column))
    values: list[Any] = column.to_pylist()
    return values
