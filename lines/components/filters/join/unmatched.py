"""The secondary records whose key no main record has."""

from collections.abc import Iterator

import numpy as np

from lines.components.filters.join.index import KeyIndex, Pairs
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.context import Hold
from lines.engine.step import Step


class Unmatched:
    """Like a deletion, it is inferred from what did not come. So it holds the run if main records may be missing."""

    def __init__(self, step: Step, secondary: Batch, index: KeyIndex) -> None:
        self._step = step
        self._secondary = secondary
        self._index = index
        self._met = np.zeros(len(index), np.bool_)
        self._any_entered = False
        self._damage = ""

    def note(self, batch: Batch, wanted: Mask, codes: Pairs) -> None:
        """Takes main records, which of them were looked up, and the codes of their keys."""
        self._any_entered = True
        self._met[codes.rows] = True
        if not self._damage and batch.damaged.any():
            keyless = batch.damaged & ~(wanted & self._index.has_key(batch))
            if keyless.any():
                position = self._step.run.places.describe(batch, int(keyless.argmax())) or "no position"
                self._damage = f"a damaged record ({position}) was not looked up"

    def records(self) -> Iterator[Batch]:
        """In the order of their source."""
        matched = self._index.rows_with(self._met)
        self._step.witness.dropped(self._step, self._secondary, matched, "a main record had its key", secondary=True)
        rows = np.flatnonzero(~matched)
        if len(rows):
            self._hold_if_in_doubt(len(rows))
        for part in self._secondary.parts_to_take(rows):
            yield self._secondary.take(rows[part])

    def _hold_if_in_doubt(self, count: int) -> None:
        run, path = self._step.run, self._step.path
        doubt = run.lost or self._damage or ("" if self._any_entered else "no record entered the join")
        if doubt and all(hold.path != path for hold in run.holds):
            total = len(self._secondary)
            run.holds.append(Hold(path, f"{count:,} of {total:,} secondary records matched nothing, but {doubt}."))
