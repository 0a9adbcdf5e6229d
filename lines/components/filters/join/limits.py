"""Stops a join whose keys multiply its records, before it has made them."""

from collections.abc import Iterable

import numpy as np

from lines.components.filters.join.index import KeyIndex, Pairs
from lines.components.filters.join.settings import JoinSettings
from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.columns import Rows
from lines.engine.step import Step


def check_combinations(join: JoinSettings, step: Step, records: Batch, keys: Iterable[str]) -> None:
    """A record whose keys are several lists has a key for every combination of their values."""
    names = [name for name in keys if columns.is_list(records[name])]
    if len(names) < 2:
        return
    lengths = np.array([columns.lengths(records[name]) for name in names], np.float64)
    over = lengths.prod(axis=0) - lengths.sum(axis=0) > join.max_extra_matches
    if over.any():
        row = int(over.argmax())
        sizes = " times ".join(f"{length:,.0f} of {name}" for name, length in zip(names, lengths[:, row], strict=True))
        message = (
            f"The lists in its keys multiply: {sizes} is over the limit of {join.max_extra_matches:,} extra matches. "
            "If their values belong side by side, enumerate them before the join."
        )
        raise step.error(message, "keys", at=(records, row))


class ExtraMatches:
    """Counts each key's matches beyond its first, over the whole run.

    Each key of a secondary record is allowed one on top of the limit, so only keys that repeat on both sides reach it.
    """

    def __init__(self, join: JoinSettings, step: Step, index: KeyIndex, matches_per_code: Rows) -> None:
        self._join = join
        self._step = step
        self._index = index
        self._matches = matches_per_code
        self._extra = np.maximum(matches_per_code - 1, 0)
        self._lookups = np.zeros(len(index), np.int64)
        self._room = join.max_extra_matches + len(index.by_code)

    def count(self, batch: Batch, codes: Pairs) -> None:
        """Takes main records and the codes of their keys. Fails at the record that passes the limit."""
        extra = self._extra[codes.rows]
        allowed = int(np.searchsorted(np.cumsum(extra), self._room, "right"))
        np.add.at(self._lookups, codes.rows[: allowed + 1], 1)
        self._room -= int(extra.sum())
        if self._room >= 0:
            return
        worst = int(np.argmax((self._lookups - 1) * self._extra))
        message = (
            f"The key {self._index.describe(worst, self._step.line.zone)} multiplies the records: "
            f'{self._lookups[worst]:,} so far each match {self._matches[worst]:,} of "{self._join.secondary}". '
            f"The join is over its limit of {self._join.max_extra_matches:,} extra matches. "
            'Add a key that tells them apart, or raise "Most extra matches".'
        )
        raise self._step.error(message, "max_extra_matches", at=(batch, int(codes.owners[allowed])))


class ExtraRowsRead:
    """The same count for a join with no cache, which has no keys: each record's candidates beyond its first."""

    def __init__(self, join: JoinSettings, step: Step) -> None:
        self._join = join
        self._step = step
        self._room = join.max_extra_matches

    def count(self, batch: Batch, row: int, candidates: int) -> None:
        self._room -= max(candidates - 1, 0)
        if self._room < 0:
            message = (
                f'The query of "{self._join.secondary}" multiplies the records: it gives {candidates:,} for this one. '
                f"The join is over its limit of {self._join.max_extra_matches:,} extra matches. "
                'Narrow the query, or raise "Most extra matches".'
            )
            raise self._step.error(message, "max_extra_matches", at=(batch, row))
