"""The columns that a target writes."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import pyarrow as pa

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import AttributeName, DateFormat, Filled
from connections.formats.dates import date_pattern
from connections.formats.text import Cell
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.schema import Schema, Type, type_of
from lines.engine.step import Step
from lines.engine.values import map_instants
from lines.engine.zones import Zone


class TargetColumn(Declaration, title="Column"):
    attribute: Annotated[AttributeName, Filled]
    """The attribute to write."""
    column: str = ""
    """The column's name, if it is not the attribute's."""
    format: DateFormat = ""
    """For a Date: a Java pattern such as `dd/MM/yyyy`. The default is ISO 8601."""

    @property
    def heading(self) -> str:
        return self.column or self.attribute


def chosen_columns(declared: Sequence[TargetColumn], schema: Schema) -> list[TargetColumn]:
    return list(declared) or [TargetColumn(attribute=name) for name in schema.names]


def column_problems(declared: Sequence[TargetColumn], schema: Schema) -> Iterator[Problem]:
    for index, item in enumerate(declared):
        yield from schema.lacks(item.attribute, "columns", index, "attribute")
        if item.format and item.attribute in schema and schema[item.attribute].type is not Type.DATE:
            message = f'Only a Date has a format, and "{item.attribute}" is none. Clear this, or convert it first.'
            yield Problem(message, ("columns", index, "format"))
        if item.heading in (earlier.heading for earlier in declared[:index]):
            yield Problem(f'There is already a column "{item.heading}". Rename one.', ("columns", index, "column"))


def rows_of(batch: Batch, chosen: Sequence[TargetColumn], step: Step) -> Iterator[tuple[Cell, ...]]:
    """The records as cells. Dates are in the line's zone, or text if their column has a format."""
    return zip(*(column_cells(batch, item, index, step) for index, item in enumerate(chosen)), strict=True)


def column_cells(batch: Batch, item: TargetColumn, index: int, step: Step) -> list[Cell]:
    """`index` is its place among the target's columns."""
    try:
        return cells_of(batch[item.attribute], item.format, step.line.zone)
    except ValueError as error:
        raise step.error(str(error), "columns", index, "format") from error


def cells_of(column: pa.Array, date_format: str, zone: Zone) -> list[Any]:
    if type_of(column) is not Type.DATE:
        return list(column.to_pylist())
    if date_format:
        pattern = date_pattern(date_format)
        return list(map_instants(column, lambda instant: pattern.format(zone.local(instant))).to_pylist())
    if columns.is_list(column):
        lists = column.cast(pa.list_(pa.int64())).to_pylist()
        return [items and [None if item is None else zone.local(item) for item in items] for items in lists]
    encoded = column.cast(pa.int64()).dictionary_encode()
    moments = [zone.local(instant) for instant in encoded.dictionary.to_pylist()]
    return [None if index is None else moments[index] for index in encoded.indices.to_pylist()]
