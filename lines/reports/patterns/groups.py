"""New or deleted records that share a value far more often than the base's records do."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.values import as_text
from lines.reports.changes import ChangeTable
from lines.reports.patterns.chance import FEWEST, Population, stands_out, surprise
from lines.reports.patterns.pattern import Found, brief
from lines.reports.rows import equal_to, spread

_LEAST_SHARE = 0.1
_SAMPLE = 2_000


class _Candidate(NamedTuple):
    attribute: str
    value: str
    members: Mask
    in_base: int


def find_groups(changes: ChangeTable, kind: str, rows: Rows, base: Population, taken: Rows) -> Iterator[Found]:
    """The most striking first. A record that two would fit is in the first. Other patterns have `taken` some."""
    candidates = list(_candidates(changes, kind, rows, base))
    chance = [max(candidate.in_base, 1) / (base.size + 1) for candidate in candidates]
    left = ~np.isin(rows, taken)
    while candidates and left.any():
        counts = np.array([(candidate.members & left).sum() for candidate in candidates])
        counts[counts < _LEAST_SHARE * len(rows)] = 0
        best = int(surprise(counts, left.sum(), chance).argmax())
        if not stands_out(counts, left.sum(), chance, round(len(changes.names(kind)) / _LEAST_SHARE))[best]:
            return
        attribute, value, members, in_base = candidates[best]
        share = "All" if counts[best] == len(rows) else f"{counts[best]:,} of the"
        others = (
            "" if counts[best] == members.sum() else f", besides {members.sum() - counts[best]:,} in other patterns"
        )
        text = f"{share} {len(rows):,} {kind} have {attribute} = {brief(value)}{others}"
        yield Found("group", text, rows[members & left], in_base, [attribute, value])
        left &= ~members


def _candidates(changes: ChangeTable, kind: str, rows: Rows, base: Population) -> Iterator[_Candidate]:
    if len(rows) < FEWEST:
        return
    sample = spread(len(rows), _SAMPLE)
    for name in changes.names(kind):
        column = changes.values(name, rows, before=kind == "deleted")
        items, _ = columns.flatten(as_text(column.take(sample), changes.zone))
        counts = pd.Series(items, dtype="str").value_counts().drop("", errors="ignore")
        # A sample may fall somewhat short of the true share.
        common = counts.index[counts >= max(FEWEST, 0.7 * _LEAST_SHARE * len(sample))].tolist()[:20]
        if common:
            texts = as_text(column, changes.zone)
            for value, in_base in zip(common, base.counts(name, common), strict=True):
                yield _Candidate(name, value, equal_to(texts, value), int(in_base))
