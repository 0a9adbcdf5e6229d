"""Applies the brake to each group of records, such as each site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from collectorweb.declarations.wording import counted
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.brake import Brake, Evidence
from lines.engine.compare.keys import key_texts
from lines.engine.compare.partners import Records

_MOST_NAMED = 10
_LONGEST_VALUE = 80


class GroupBrake:
    """A new record belongs to the group that it has today, and any other to the one that it had in the base."""

    def __init__(self, brake: Brake, base: Records) -> None:
        self._brake = brake
        self._base = base
        self._names = list(dict.fromkeys(brake.hold_by))
        self._counts: dict[str, Counter[str]] = {kind: Counter() for kind in ("new", "changed", "deleted")}
        self._emptied: dict[str, Counter[str]] = defaultdict(Counter)

    def count(self, kind: str, records: Batch, chosen: Mask, emptied: Mapping[str, Mask]) -> None:
        groups = key_texts([records[name] for name in self._names])
        self._counts[kind].update(_sizes(groups, chosen))
        for name, mask in emptied.items():
            self._emptied[name].update(_sizes(groups, mask))

    def reasons(self, may_quote: bool) -> Iterator[str]:
        """Reasons are stored as plain text, so those of an encrypted run name no value."""
        least = self._brake.hold_min_records
        emptied = {name: counts for name, counts in self._emptied.items() if max(counts.values()) > least}
        sizes, had = self._in_base(), {name: self._in_base(having=name) for name in emptied}
        held = 0
        for group in sorted(set().union(*self._counts.values())):
            counts = {kind: found[group] for kind, found in self._counts.items()}
            blanks = {name: (found[group], had[name][group]) for name, found in emptied.items()}
            reasons = list(self._brake.reasons(Evidence(counts, sizes[group], blanks, of_a_group=True)))
            if reasons and (held := held + 1) <= _MOST_NAMED:
                where = _describe(self._names, group) if may_quote else f"One group by {', '.join(self._names)}"
                yield from (f"{where}: {reason}" for reason in reasons)
        if held > _MOST_NAMED:
            yield f"The brake also holds for {counted(held - _MOST_NAMED, 'other group')}."

    def _in_base(self, having: str = "") -> Counter[str]:
        """The size of each group, or how many of its entries have a value for an attribute."""
        names, sizes = list(dict.fromkeys(filter(None, [*self._names, having]))), Counter[str]()
        for rows in self._base.read(names):
            chosen = ~columns.empty(rows[names.index(having)]) if having else np.ones(len(rows), np.bool_)
            sizes.update(_sizes(key_texts(rows.columns[: len(self._names)]), chosen))
        return sizes


def _sizes(groups: pa.Array, chosen: Mask) -> dict[str, int]:
    values, counts = groups.filter(chosen).value_counts().flatten()
    return dict(zip(values.to_pylist(), counts.to_pylist(), strict=True))


def _describe(names: Sequence[str], group: str) -> str:
    values = (value[:_LONGEST_VALUE].replace("\0", "") for value in group.split("\x1f"))
    parts = (
        f'{name} is "{value}"' if value else f"{name} is empty" for name, value in zip(names, values, strict=False)
    )
    return f"Where {' and '.join(parts)}"
