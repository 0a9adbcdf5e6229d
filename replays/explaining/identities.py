"""Tells the records of a run apart, in a way that is the same each time it is made.

A source position cannot do that: two sources may read one file, and a query's rows may have none. So each record's
position is replaced by a serial number, and that of a followed record by the negative number of its latest `Stop`.
"""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.columns import Rows
from lines.engine.events import Places
from lines.engine.step import Step
from replays.explaining.explanation import JoinLookup, RaisedEvent, TriedCondition, TriedTransition, Values

FIRST_SERIAL = 1 << 61
"""Above every real position."""
_NO_POSITION = -1


@dataclass(eq=False)
class Stop:
    """A followed record as it enters a step, or as it leaves one."""

    step: Step
    entering: bool
    serial: int
    values: Values
    parent: "Stop | None"
    mark: int = 0
    """What stands in the place of the record's position."""
    children: "list[Stop]" = field(default_factory=list)
    left_out: int = 0
    """How many more records came of it than are followed."""
    conditions: list[TriedCondition] = field(default_factory=list)
    transitions: dict[int, TriedTransition] = field(default_factory=dict)
    """By their index in the line."""
    lookup: JoinLookup | None = None
    events: list[RaisedEvent] = field(default_factory=list)
    has_the_key: bool = False
    """It enters the comparison with the key that is sought."""
    verdict: str = ""
    remark: str = ""
    ending: str = ""
    dropped: bool = False


class Identities(Places):
    """Stands in for the run's `Places`, so that messages still name the real positions."""

    def __init__(self, real: Places) -> None:
        self._indexes = real._indexes
        self.stops: list[Stop] = []
        self._real = np.empty(1024, np.int64)
        self._count = 0
        self._groups: list[tuple[Rows, Rows]] = []
        """The serials of some groups' members, and of the record that each became part of."""

    def numbered(self, batch: Batch) -> tuple[Batch, Rows]:
        """Gives a serial to each record that has none yet, and tells the rows of those."""
        positions = batch.hidden[POSITION]
        marks = columns.numbers(positions)
        rows = np.flatnonzero((marks >= 0) & (marks < FIRST_SERIAL))
        if not len(rows):
            return batch, rows
        serials = self._new_serials(np.where(columns.absent(positions), _NO_POSITION, marks)[rows])
        return marked(batch, rows, serials), rows

    def number_groups(self, marks: Rows, firsts: Rows) -> tuple[Rows, Rows]:
        """The rows of the groups' first records, and a serial for the record that each group becomes."""
        rows, groups = np.unique(firsts, return_inverse=True)
        serials = self._new_serials(self._real_positions(marks[rows]))
        self._groups.append((self.serials(marks), serials[groups]))
        return rows, serials

    def origins(self, serials: set[int]) -> set[int]:
        """The same, with each group's members in its place."""
        if not self._groups:
            return serials
        members, groups = (np.concatenate(side) for side in zip(*self._groups, strict=True))
        every, fresh = set(serials), serials
        while fresh := set(members[np.isin(groups, list(fresh))].tolist()) - every:
            every |= fresh
        return every.difference(groups[np.isin(groups, list(every))].tolist())

    def add(self, stop: Stop) -> Stop:
        self.stops.append(stop)
        stop.mark = -len(self.stops)
        if stop.parent:
            stop.parent.children.append(stop)
        return stop

    def followed(self, batch: Batch) -> list[tuple[int, Stop]]:
        """Each followed record's row and latest stop."""
        marks = marks_of(batch)
        return [(row, self.stops[-1 - marks[row]]) for row in np.flatnonzero(marks < 0).tolist()]

    def serials(self, marks: Rows) -> Rows:
        serials = marks.copy()
        serials[marks < 0] = [self.stops[-1 - mark].serial for mark in marks[marks < 0].tolist()]
        return serials

    def position_of(self, mark: int) -> str:
        return self.describe(Batch({}, {POSITION: pa.array([mark], pa.int64())}), 0)

    def unpack(self, positions: pa.Array) -> dict[str, pa.Array]:
        real = self._real_positions(columns.numbers(positions))
        return super().unpack(pa.array(real, mask=columns.absent(positions) | (real == _NO_POSITION)))

    def _real_positions(self, marks: Rows) -> Rows:
        real = self.serials(marks)
        numbered = real >= FIRST_SERIAL
        real[numbered] = self._real[real[numbered] - FIRST_SERIAL]
        return real

    def _new_serials(self, real: Rows) -> Rows:
        start, self._count = self._count, self._count + len(real)
        if self._count > len(self._real):
            self._real = np.concatenate([self._real, np.empty(self._count, np.int64)])
        self._real[start : self._count] = real
        return FIRST_SERIAL + np.arange(start, self._count)


def marks_of(batch: Batch) -> Rows:
    return columns.numbers(batch.hidden[POSITION])


def marked(batch: Batch, rows: Rows | list[int], marks: Rows | list[int]) -> Batch:
    if not len(rows):
        return batch
    every = marks_of(batch).copy()
    every[rows] = marks
    return batch.put_hidden(POSITION, pa.array(every))
