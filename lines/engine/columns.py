"""Small operations on Arrow arrays. Masks and row numbers are numpy arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Rows = NDArray[np.int64]

NO_TEXT = pa.scalar("")
_MANY_FLAGS = 2_048
"""From here on numpy unpacks bits sooner than Arrow, in the end ten times sooner."""


def is_list(column: pa.Array) -> bool:
    return bool(pa.types.is_list(column.type))


def mask_of(flags: pa.Array) -> Mask:
    """A Boolean array as a mask, in which null is false."""
    flags = flags.fill_null(False) if flags.null_count else flags
    if len(flags) < _MANY_FLAGS:
        mask: Mask = flags.to_numpy(zero_copy_only=False)
        return mask
    first_byte, first_bit = divmod(flags.offset, 8)
    packed = np.frombuffer(flags.buffers()[1], np.uint8, offset=first_byte)
    return np.unpackbits(packed, count=first_bit + len(flags), bitorder="little")[first_bit:].view(np.bool_)


def numbers(column: pa.Array) -> Rows:
    """An integer array as numpy, in which null is 0."""
    values: Rows = (column.fill_null(0) if column.null_count else column).to_numpy().astype(np.int64, copy=False)
    return values


def absent(column: pa.Array) -> Mask:
    return mask_of(column.is_null()) if column.null_count else np.zeros(len(column), np.bool_)


def empty(column: pa.Array) -> Mask:
    """Absent, `''`, `[]` and `['']` are all empty."""
    if is_list(column):
        items, owners = flatten(column)
        return ~any_per_row(~empty(items), owners, len(column))
    if pa.types.is_string(column.type):
        return ~mask_of(pc.not_equal(column, NO_TEXT))
    return absent(column)


def blank_to_null(column: pa.Array) -> pa.Array:
    """Makes the empty values of a single-valued column absent."""
    if not pa.types.is_string(column.type):
        return column
    blank = mask_of(pc.equal(column, NO_TEXT))
    return leave_out(column, blank)


def leave_out(column: pa.Array, mask: Mask) -> pa.Array:
    """Makes the masked values absent."""
    return column.take(pa.array(np.arange(len(column)), mask=mask)) if mask.any() else column


def scatter(column: pa.Array, rows: Rows, values: pa.Array) -> pa.Array:
    """A copy of `column` with `values` at `rows`, which ascend."""
    if len(rows) == len(column):
        return values
    if not len(rows):
        return column
    source = np.arange(len(column))
    source[rows] = np.arange(len(column), len(column) + len(rows))
    return pa.concat_arrays([column, values]).take(source)


def take_or_null(column: pa.Array, rows: Rows) -> pa.Array:
    """The values at `rows`; a negative row gives an absent value."""
    return column.take(pa.array(rows, mask=rows < 0))


def lengths(lists: pa.Array) -> Rows:
    return numbers(pc.list_value_length(lists))


def flatten(column: pa.Array) -> tuple[pa.Array, Rows]:
    """Every item with the row that owns it. A single value is a list of one."""
    lists = as_list(column)
    return lists.flatten(), np.repeat(np.arange(len(lists)), lengths(lists))


def gather(items: pa.Array, owners: Rows, count: int, missing: Mask | None = None) -> pa.Array:
    """The reverse of `flatten`. `owners` ascends, and the `missing` rows, which own nothing, are absent."""
    offsets = np.zeros(count + 1, np.int32)
    np.cumsum(np.bincount(owners, minlength=count), out=offsets[1:])
    if pa.types.is_string(items.type) and items.null_count:
        items = items.fill_null(NO_TEXT)
    return pa.ListArray.from_arrays(offsets, items, mask=None if missing is None else pa.array(missing))


def as_list(column: pa.Array) -> pa.Array:
    """Turns single values into lists of one. `''` becomes `[]`, and absent stays absent."""
    if is_list(column):
        return column
    filled = ~empty(column)
    return gather(column.filter(filled), np.flatnonzero(filled), len(column), absent(column))


def ranks(owners: Rows) -> Rows:
    """Each item's index within its own list."""
    return np.arange(len(owners)) - np.searchsorted(owners, owners)


def item_at(lists: pa.Array, rows: Rows, indexes: Rows) -> pa.Array:
    """Item `indexes[i]` of list `rows[i]`, absent where that list is too short."""
    sizes, starts = lengths(lists)[rows], lists.offsets.to_numpy()[rows]
    return take_or_null(lists.values, np.where(indexes < sizes, starts + indexes, -1))


def any_per_row(flags: Mask, owners: Rows, count: int) -> Mask:
    found = np.zeros(count, np.bool_)
    found[owners[flags]] = True
    return found


def codes(column: pa.Array) -> tuple[Rows, int]:
    """Numbers the distinct single values in order of first appearance, absent ones too, and counts them."""
    if pa.types.is_floating(column.type):
        column = pc.add(column, 0.0)  # -0 and 0 are one value.
    encoded = column.dictionary_encode(null_encoding="encode")
    return numbers(encoded.indices), len(encoded.dictionary)


def hashable(column: pa.Array) -> list[Any]:
    """Single values as Python objects that are equal when the values are."""
    values: list[Any] = (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist()
    return values


def first_occurrences(keys: Rows) -> Mask:
    first = np.zeros(len(keys), np.bool_)
    first[np.unique(keys, return_index=True)[1]] = True
    return first


def map_distinct(column: pa.Array, function: Callable[[list[Any]], Sequence[Any]], result: pa.DataType) -> pa.Array:
    """Applies `function` to the list of distinct single values. Absent values stay absent."""
    encoded = column.dictionary_encode()
    return pa.array(function(encoded.dictionary.to_pylist()), result).take(encoded.indices)
