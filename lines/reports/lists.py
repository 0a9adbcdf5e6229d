"""What a changed list gained and lost. Like the comparison, this takes a list as a set of its filled values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.equality import whole_items

_BETWEEN_PARTS = " / "


def unit_label(names: Sequence[str]) -> str:
    """Names aligned lists in the way that their items are written."""
    return _BETWEEN_PARTS.join(names)


def gained_and_lost(now: Sequence[pa.Array], before: Sequence[pa.Array]) -> tuple[pa.Array, pa.Array]:
    """Two columns of sorted lists. Each side is one column of text, or several that are aligned."""
    (new_items, new_owners), (old_items, old_owners) = _items(now), _items(before)
    encoded = pa.concat_arrays([new_items, old_items]).dictionary_encode()
    order = columns.numbers(pc.array_sort_indices(encoded.dictionary))
    names, width = encoded.dictionary.take(order), max(len(order), 1)
    keys = np.concatenate([new_owners, old_owners]) * width + np.argsort(order)[columns.numbers(encoded.indices)]
    new, old = _distinct(keys[: len(new_items)]), _distinct(keys[len(new_items) :])

    def only_in(one: Rows, other: Rows) -> pa.Array:
        owners, codes = np.divmod(np.setdiff1d(one, other, assume_unique=True), width)
        return columns.gather(names.take(codes), owners, len(now[0]))

    return only_in(new, old), only_in(old, new)


def _distinct(keys: Rows) -> Rows:
    keys = np.sort(keys)
    return keys[np.flatnonzero(np.diff(keys, prepend=-1))]


def _items(unit: Sequence[pa.Array]) -> tuple[pa.Array, Rows]:
    parts, owners = whole_items(unit)
    return pc.binary_join_element_wise(*(part.fill_null("") for part in parts), _BETWEEN_PARTS), owners
