"""What a part of an expression gives for each record, and JavaScript's ways of converting that."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask

TEXT, NUMBER, BOOLEAN = pa.string(), pa.float64(), pa.bool_()


class NotCompiled(Exception):
    """JavaScript must take the whole batch."""


@dataclass(frozen=True)
class Operand:
    values: pa.Array
    """An absent value stands for null or undefined."""
    is_attribute: bool = False
    """It is the Attribute object, and `values` is its column."""
    skipped: Mask | None = None
    """The records for which a `?.` has cut the chain short."""

    @property
    def nullish(self) -> Mask:
        return columns.absent(self.values)

    def primitive(self) -> pa.Array:
        """Its values; of an Attribute, what `get()` gives."""
        values = self.values
        if columns.is_list(values):
            values = columns.item_at(values, np.arange(len(values)), np.zeros(len(values), np.int64))
        if pa.types.is_timestamp(values.type):
            raise NotCompiled
        return values

    def plain(self, *types: pa.DataType) -> pa.Array:
        """Its values, where an Attribute will not do."""
        if self.is_attribute or (types and self.values.type not in types):
            raise NotCompiled
        return self.values

    def truthy(self) -> Mask:
        if self.is_attribute or pa.types.is_null(self.values.type):
            return ~self.nullish
        if self.values.type == BOOLEAN:
            return columns.mask_of(self.values)
        return columns.mask_of(pc.not_equal(self.values, "" if self.values.type == TEXT else 0.0))


def alike(left: pa.Array, right: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Two arrays in their one type, which the literal `null` takes from the other."""
    if pa.types.is_null(left.type):
        return left.cast(right.type), right
    if pa.types.is_null(right.type) or left.type == right.type:
        return left, right.cast(left.type)
    raise NotCompiled


def choose(mask: Mask, first: pa.Array, second: pa.Array) -> Operand:
    return Operand(pc.if_else(pa.array(mask), *alike(first, second)))
