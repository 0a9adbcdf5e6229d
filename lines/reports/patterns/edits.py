"""The changes of one attribute, as its rules see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.reports.changes import ChangeTable
from lines.reports.lists import gained_and_lost, unit_label
from lines.reports.patterns.chance import FEWEST, Population
from lines.reports.patterns.pattern import Found

_FEW_WAYS = 4
_NEARLY_ALL = 0.8


@dataclass
class Edits:
    name: str
    is_list: bool
    frame: pd.DataFrame
    """Those that no rule has taken yet, by row: `before`, `after`, `emptied` and `filled`.

    Of a list, `before` is what it lost and `after` what it gained.
    """
    base: Population | None

    @classmethod
    def of(cls, changes: ChangeTable, unit: Sequence[str], rows: Rows, base: Population | None) -> "Edits":
        now, old = ([changes.texts(part, rows, before) for part in unit] for before in (False, True))
        had, has = (~np.all(list(map(columns.empty, side)), axis=0) for side in (old, now))
        sides = [now[0], old[0]]
        is_list = any(map(changes.is_list, unit))
        if is_list:
            sides = [pc.binary_join(items, ", ") for items in gained_and_lost(now, old)]
        after, before = (_series(side) for side in sides)
        frame = pd.DataFrame({"before": before, "after": after, "emptied": had & ~has, "filled": has & ~had})
        return cls(unit_label(unit), is_list, frame.set_axis(rows), base)

    def found(self, rule: str, text: str, members: "pd.Series[bool]", *terms: str) -> Found:
        """`members` may cover only some of the rows."""
        return Found(rule, text, members.index[members].to_numpy(), terms=list(terms))

    def shares(self, values: "pd.Series[str]") -> NDArray[np.float64]:
        """How common each value is in the base."""
        return self.base.shares(self.name, values.tolist()) if self.base and len(values) else np.zeros(len(values))

    def is_plain(self, counts: ArrayLike, ways: int) -> Mask:
        """An attribute that changed in only a few ways, or nearly always in one, is folded whatever the odds."""
        least = FEWEST if ways <= _FEW_WAYS else max(FEWEST, _NEARLY_ALL * len(self.frame))
        return np.greater_equal(counts, least)


def _series(texts: pa.Array) -> "pd.Series[str]":
    return pd.Series(texts.fill_null(""), dtype="str")
