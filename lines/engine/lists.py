"""Operations on columns of lists. An item's `owner` is the row whose list holds it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows


def first_of_each(items: pa.Array, owners: Rows) -> Mask:
    """The items that are not repeats within their own list."""
    codes, count = columns.codes(items)
    return columns.first_occurrences(owners * count + codes)


def among(items: pa.Array, owners: Rows, others: pa.Array) -> Mask:
    """The items that their row also has in the column `others`, which is of the same type."""
    other_items, other_owners = columns.flatten(others)
    codes, count = columns.codes(pa.concat_arrays([items, other_items]))
    return np.isin(owners * count + codes[: len(items)], other_owners * count + codes[len(items) :])


def keep_items(lists: pa.Array, keep: Mask) -> pa.Array:
    items, owners = columns.flatten(lists)
    return columns.gather(items.filter(keep), owners[keep], len(lists), columns.absent(lists))


def keep_in_sync(lists: pa.Array, leader: pa.Array, keep: Mask) -> pa.Array:
    """Removes the items at the indexes that `keep` removes from `leader`."""
    _, owners = columns.flatten(lists)
    indexes, sizes = columns.ranks(owners), columns.lengths(leader)
    beside = indexes < sizes[owners]
    stays = np.ones(len(owners), np.bool_)
    stays[beside] = keep[(np.cumsum(sizes) - sizes)[owners[beside]] + indexes[beside]]
    return keep_items(lists, stays)


def append(lists: pa.Array, more: pa.Array, skip_existing: bool) -> pa.Array:
    """Adds the non-empty items of `more` to the end of each list."""
    items, owners = columns.flatten(lists)
    added, added_owners = columns.flatten(more)
    wanted = ~columns.empty(added)
    if skip_existing:
        wanted &= first_of_each(added, added_owners) & ~among(added, added_owners, lists)
    every = np.concatenate([owners, added_owners[wanted]])
    order = np.argsort(every, kind="stable")
    missing = columns.absent(lists) & ~columns.any_per_row(wanted, added_owners, len(lists))
    return columns.gather(
        pa.concat_arrays([items, added.filter(wanted)]).take(order), every[order], len(lists), missing
    )


def collect(values: Sequence[pa.Array], groups: Rows, count: int) -> list[pa.Array]:
    """Gathers each column's values into one list per group. Several columns stay aligned, filled with empty items."""
    lists = [columns.as_list(column) for column in values]
    if len(lists) == 1:
        items, owners = columns.flatten(lists[0])
        return [columns.gather(items, groups[owners], count)]
    rows = np.repeat(
        np.arange(len(groups)), np.maximum(1, np.max([columns.lengths(column) for column in lists], axis=0))
    )
    indexes = columns.ranks(rows)
    return [columns.gather(columns.item_at(column, rows, indexes), groups[rows], count) for column in lists]


def bytes_per_row(column: pa.Array) -> Rows:
    """About how many bytes each row's value takes."""
    if columns.is_list(column):
        items, owners = columns.flatten(column)
        return np.bincount(owners, bytes_per_row(items), len(column)).astype(np.int64) + 4
    if pa.types.is_string(column.type):
        return columns.numbers(pc.binary_length(column)) + 4
    return np.full(len(column), 8)


def spans(sizes: Rows, most: int) -> Iterator[slice]:
    """Cuts a sequence into consecutive parts whose sizes add up to at most `most`, or that have one member."""
    ends = np.cumsum(sizes)
    start = 0
    while start < len(sizes):
        end = max(start + 1, int(np.searchsorted(ends, ends[start] - sizes[start] + most, "right")))
        yield slice(start, end)
        start = end
