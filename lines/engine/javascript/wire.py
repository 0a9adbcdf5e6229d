"""Columns to and from the JSON that crosses into JavaScript."""

from typing import Any

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.schema import ARROW_TYPES, Type, type_of


def to_script(name: str, column: pa.Array) -> dict[str, Any]:
    values = None if column.null_count == len(column) else _values(column)
    return {"name": name, "type": type_of(column), "multivalued": columns.is_list(column), "values": values}


def from_script(values: list[Any], arrow_type: pa.DataType) -> pa.Array:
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


def _values(column: pa.Array) -> list[Any]:
    if type_of(column) is Type.DATE:
        items, owners = columns.flatten(column) if columns.is_list(column) else (column, None)
        items = pa.array(columns.numbers(items.cast(pa.int64())) // 1000, mask=columns.absent(items))
        column = items if owners is None else columns.gather(items, owners, len(column), columns.absent(column))
    values: list[Any] = column.to_pylist()
    return values
