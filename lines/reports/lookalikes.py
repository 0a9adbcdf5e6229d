"""The new and deleted records of a held run whose keys differ only in leading zeros or letter case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lines.engine.columns import Rows
from lines.engine.compare.equality import differing_rows
from lines.engine.compare.key_pairs import KeyPairs
from lines.models import ChangeSet
from lines.models.masking import for_reader
from lines.models.stored import stored_table
from lines.reports.changes import ChangeTable, Difference
from lines.reports.rows import Selection, Value


@dataclass(frozen=True)
class Lookalike:
    row: int
    """That of the new record, in the table of changes."""
    former_key: dict[str, Value]
    key: dict[str, Value]
    differences: list[Difference]
    """What else differs between the deleted record and the new one."""


def key_pairs_of(change_set: ChangeSet, file: str) -> KeyPairs:
    """`file` is its `former_keys_file` or its `lookalikes_file`."""
    return KeyPairs(for_reader("lines.sensitive.tables.key_pairs", change_set, stored_table(file, change_set.run.key)))


def lookalikes_of(change_set: ChangeSet) -> Sequence[Lookalike]:
    """The pairs that differ in more than their keys come first, as they are the ones to doubt."""
    table = change_set.table()
    if table is None or not change_set.lookalikes_file:
        return []
    changes, pairs = ChangeTable(table), key_pairs_of(change_set, change_set.lookalikes_file)
    new_rows, deleted_rows = pairs.numbers("new_row"), pairs.numbers("deleted_row")
    differing = {name: np.zeros(len(new_rows), np.bool_) for name in changes.units}
    for unit in set(changes.units.values()):
        now = [changes.texts(name, new_rows) for name in unit]
        before = [changes.texts(name, deleted_rows, before=True) for name in unit]
        rows = differing_rows(now, before, np.ones(len(new_rows), np.bool_))
        for name in unit:
            differing[name][rows] = True

    def fetch(numbers: Rows) -> list[Lookalike]:
        found = []
        sides = changes.fetch(new_rows[numbers]), changes.fetch(deleted_rows[numbers])
        for number, new, old in zip(numbers.tolist(), *sides, strict=True):
            names = (name for name, mask in differing.items() if mask[number])
            differences = [Difference(name, old.values.get(name, ""), new.values.get(name, "")) for name in names]
            found.append(Lookalike(new.row, old.key, new.key, differences))
        return found

    agree = ~np.any([np.zeros(len(new_rows), np.bool_), *differing.values()], axis=0)
    return Selection(np.argsort(agree, kind="stable"), fetch)


def lookalikes_sheet(pairs: Sequence[Lookalike]) -> tuple[list[str], Iterable[Sequence[Value]]]:
    key = list(pairs[0].key) if pairs else []
    rows = (
        [*(pair.former_key[name] for name in key), *pair.key.values(), [each.attribute for each in pair.differences]]
        for pair in pairs
    )
    return [*(f"{name} (before)" for name in key), *key, "Changed attributes"], rows
