"""When the comparison takes two values as equal. All of it works on whole columns, one attribute at a time."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows

SAME, DIFFERENT, ONLY_LOST = 0, 1, 2
"""The verdicts on an attribute. The last is for a damaged record that lacks values, and has no new ones."""

Unit = Sequence[pa.Array]
"""The column of one attribute, or those of several lists that are aligned."""


def any_text_may_contain(texts: pa.Array, character: bytes) -> bool:
    """Searching all the bytes at once is ten times quicker than searching each text."""
    data = texts.buffers()[2]
    return data is not None and bool((np.frombuffer(data, np.uint8) == character[0]).any())


def with_plain_line_breaks(values: pa.Array) -> pa.Array:
    """Single values, with LF for every CR LF."""
    has_any = pa.types.is_string(values.type) and any_text_may_contain(values, b"\r")
    return pc.replace_substring(values, "\r\n", "\n") if has_any else values


def differing_rows(now: Unit, before: Unit, among: Mask) -> Rows:
    """Where two columns differ. Lists are sets of their filled items, and all empty values are equal."""
    # Most values are written as they were, and need no closer look.
    rows = np.flatnonzero(among & np.any(list(map(_written_differently, now, before)), axis=0))
    if not len(rows):
        return rows
    now, before = ([column.take(rows) for column in side] for side in (now, before))
    if any(map(columns.is_list, [*now, *before])):
        return rows[_differ_as_sets(now, before)]
    return rows[_written_differently(*(columns.blank_to_null(with_plain_line_breaks(s[0])) for s in (now, before)))]


def only_lost(now: Unit, before: Unit) -> Mask:
    """The rows that have fewer values than before, and none that they did not have."""
    gained = np.any([_gained_and_lost([new], [old])[0] for new, old in zip(now, before, strict=True)], axis=0)
    fewer: Mask = ~gained & (count_values(now) < count_values(before) if len(now) > 1 else True)
    return fewer


def whole_items(unit: Unit) -> tuple[list[pa.Array], Rows]:
    """The items of lists side by side, as a column for each list, and the row that owns each. None is wholly empty."""
    lists = [columns.as_list(column) for column in unit]
    owners = np.repeat(np.arange(len(lists[0])), np.max([columns.lengths(column) for column in lists], axis=0))
    indexes = columns.ranks(owners)
    parts = [columns.blank_to_null(with_plain_line_breaks(columns.item_at(each, owners, indexes))) for each in lists]
    filled = ~np.all([columns.absent(part) for part in parts], axis=0)
    return [part.filter(filled) for part in parts], owners[filled]


def _written_differently(now: pa.Array, before: pa.Array) -> Mask:
    if not columns.is_list(now) and not columns.is_list(before):
        one_is_absent: Mask = columns.absent(now) != columns.absent(before)
        return one_is_absent | columns.mask_of(pc.not_equal(now, before))
    now, before = columns.as_list(now), columns.as_list(before)
    differs: Mask = columns.lengths(now) != columns.lengths(before)
    (new_items, owners), (old_items, _) = (columns.flatten(lists.filter(~differs)) for lists in (now, before))
    differs[np.flatnonzero(~differs)[owners[_written_differently(new_items, old_items)]]] = True
    return differs


def _differ_as_sets(now: Unit, before: Unit) -> Mask:
    """A list that a filter made shorter than its siblings no longer pairs up with them, and is compared alone."""
    differs = np.zeros(len(now[0]), np.bool_)
    now, before, shortened = list(now), list(before), _shorter_than_siblings(now) | _shorter_than_siblings(before)
    for index in np.flatnonzero(shortened.any(axis=1)):
        differs |= shortened[index] & np.logical_or(*_gained_and_lost([now[index]], [before[index]]))
        now[index], before[index] = (columns.leave_out(side[index], shortened[index]) for side in (now, before))
    differs |= np.logical_or(*_gained_and_lost(now, before))
    return differs


def _shorter_than_siblings(unit: Unit) -> Mask:
    """A row for each list. One that is wholly missing is in step with any."""
    lengths = np.array([columns.lengths(columns.as_list(column)) for column in unit])
    shorter: Mask = (lengths > 0) & (lengths < lengths.max(axis=0))
    return shorter


def _gained_and_lost(now: Unit, before: Unit) -> tuple[Mask, Mask]:
    """The rows that have an item which they had not, and those that no longer have one."""
    (new_parts, new_owners), (old_parts, old_owners) = whole_items(now), whole_items(before)
    # Each part in turn refines a number that is the same for equal items of one row.
    owners = items = np.concatenate([new_owners, old_owners])
    for new_part, old_part in zip(new_parts, old_parts, strict=True):
        codes, count = columns.codes(pa.concat_arrays([new_part, old_part]))
        items, _ = columns.codes(pa.array(items * count + codes))
    is_new = np.arange(len(items)) < len(new_owners)
    has, had = (columns.any_per_row(side, items, len(items)) for side in (is_new, ~is_new))
    rows = len(now[0])
    return columns.any_per_row(~had[items], owners, rows), columns.any_per_row(~has[items], owners, rows)


def count_values(unit: Unit) -> Rows:
    """How many filled values each row has in all."""
    owners = [owners[~columns.empty(items)] for items, owners in map(columns.flatten, unit)]
    return np.bincount(np.concatenate(owners), minlength=len(unit[0]))
