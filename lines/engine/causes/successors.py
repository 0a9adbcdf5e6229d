"""Finds the new record that a deleted one has become, when its source gave it another key."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.keys import as_one_text, key_texts, one_to_one, without_zeros_and_case
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone

_SAMPLE = 2_000
_NEARLY_ALL = 0.9
_ENOUGH_TO_JUDGE = 20
"""Among fewer records, even a department may be different in each."""


class Changes:
    """A comparison's table of changes."""

    def __init__(self, table: TableFile) -> None:
        about = table.about()
        self.table = table
        self.now, self.before = Layout.from_data(about["now"]), Layout.from_data(about["before"])
        self.zone = Zone(about["zone"])
        kinds = table.column("kind")
        self.new, self.deleted = (np.flatnonzero(columns.mask_of(pc.equal(kinds, kind))) for kind in ("new", "deleted"))

    def values(self, name: str, rows: Rows, before: bool) -> pa.Array:
        slot = self.before.schema.slots[name].replace("c", "p") if before else self.now.schema.slots[name]
        return self.table.column(slot).take(rows)

    def texts(self, name: str, rows: Rows, before: bool) -> pa.Array:
        return as_one_text(as_text(self.values(name, rows, before), self.zone))


def with_key_in_another_form(changes: Changes, deleted: Rows, new: Rows) -> tuple[Rows, Rows]:
    """The pairs whose keys differ only in leading zeros, letter case or the spaces around them."""
    old_keys, new_keys = (
        key_texts(
            [without_zeros_and_case(pc.utf8_trim_whitespace(changes.texts(n, rows, old))) for n in changes.now.key]
        )
        for rows, old in ((deleted, True), (new, False))
    )
    old_rows, new_rows = one_to_one(old_keys, new_keys)
    return deleted[old_rows], new[new_rows]


def with_the_same_values(
    changes: Changes, deleted: Rows, new: Rows, base: TableFile, in_the_key: Collection[str]
) -> tuple[Rows, Rows]:
    """The pairs that agree in every other attribute, of which one at least tells the base's records apart."""
    names = [
        name
        for name in changes.now.schema.names
        if name in changes.before.schema and name not in changes.now.key and name not in in_the_key
    ]
    if not names:
        return deleted[:0], new[:0]
    alike = np.zeros(len(deleted) + len(new), np.int64)
    for name in names:
        codes, count = columns.codes(
            pa.concat_arrays([changes.texts(name, deleted, before=True), changes.texts(name, new, before=False)])
        )
        alike = np.unique(alike * count + codes, return_inverse=True)[1]
        old, fresh = alike[: len(deleted)], alike[len(deleted) :]
        old_left, new_left = np.isin(old, fresh), np.isin(fresh, old)
        deleted, new, alike = deleted[old_left], new[new_left], np.concatenate([old[old_left], fresh[new_left]])
        if not len(deleted):
            return deleted, new
    old_rows, new_rows = one_to_one(pa.array(alike[: len(deleted)]), pa.array(alike[len(deleted) :]))
    deleted, new = deleted[old_rows], new[new_rows]
    told_apart, filled = np.zeros(len(deleted), np.bool_), np.zeros(len(deleted), np.int64)
    sample = base.take(np.arange(min(base.count(), _SAMPLE)))
    for name in names:
        has_value = ~columns.empty(changes.texts(name, deleted, before=True))
        filled += has_value
        if _tells_apart(as_one_text(as_text(sample[changes.before.schema.slots[name]].combine_chunks(), changes.zone))):
            told_apart |= has_value
    sure = told_apart & ((filled > 1) | (len(sample) >= _ENOUGH_TO_JUDGE))
    return deleted[sure], new[sure]


def _tells_apart(texts: pa.Array) -> bool:
    return bool(len(texts.filter(~columns.empty(texts)).unique()) >= _NEARLY_ALL * len(texts))
