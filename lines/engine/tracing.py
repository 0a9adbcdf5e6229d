"""What a debug run keeps of the records that move through the top line. A record is known by its source position."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.columns import Mask
from lines.engine.component import Dispatcher
from lines.engine.definition import Carries
from lines.engine.graph import Link
from lines.engine.step import Step

KEPT_RECORDS = 2_000
_KEPT_BYTES = 16 << 20


@dataclass
class Kept:
    """The first records that passed one place."""

    batches: list[Batch] = field(default_factory=list)
    count: int = 0
    """Of all that passed."""
    _bytes: int = 0

    def add(self, batch: Batch) -> None:
        room = min(len(batch), KEPT_RECORDS - self.count)
        if room > 0 and self._bytes < _KEPT_BYTES:
            # A slice would hold on to the whole batch.
            self.batches.append(batch.take(np.arange(room)))
            self._bytes += self.batches[-1].nbytes
        self.count += len(batch)


class Trace:
    """Lets in the first `limit` records of the starting source, and watches them. Secondary sources are read whole."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.cut_at = ""
        """The position of the first record that was not let in, if there is one."""
        self.entered: dict[str, Kept] = defaultdict(Kept)
        self.left: dict[str, Kept] = defaultdict(Kept)
        self.unmatched: dict[str, Kept] = defaultdict(Kept)
        """The secondary records that each join passed on."""
        self.crossed: dict[int, Kept] = defaultdict(Kept)
        """By the transition's index in the line."""
        self.tested: dict[int, Kept] = defaultdict(Kept)
        """Each record that a transition's condition saw, as the one attribute `result`."""
        self.verdicts: dict[tuple[str, Carries], Kept] = defaultdict(Kept)
        """What each data filter made of its records."""
        self._numbered: dict[str, int] = defaultdict(int)

    def admit(self, source: Step, batches: Iterable[Batch]) -> Iterator[Batch]:
        room = self.limit if source.component.id == source.line.definition.start else None
        for batch in batches:
            if room is not None and len(batch) > room:
                self.cut_at = source.run.places.describe(batch, room)
                source.run.partial = True
                yield batch.slice(0, room)
                return
            room = None if room is None else room - len(batch)
            yield batch

    def identified(self, step: Step, batch: Batch) -> Batch:
        """Gives a position to the records that no source read, such as deleted ones."""
        positions = batch.hidden[POSITION]
        if not positions.null_count:
            return batch
        rows = np.flatnonzero(columns.absent(positions))
        numbers = np.arange(len(rows)) + self._numbered[step.path] + 1
        self._numbered[step.path] += len(rows)
        fresh = step.run.places.positions(f"{step.path}, record", numbers)
        return batch.put_hidden(POSITION, columns.scatter(positions, rows, fresh))

    def note_test(self, link: Link, batch: Batch, true: Mask) -> None:
        self.tested[link.index].add(Batch({"result": pa.array(true)}, {POSITION: batch.hidden[POSITION]}))

    def note_verdicts(self, step: Step, dispatcher: Dispatcher) -> None:
        for verdict in (Carries.NEW, Carries.CHANGED, Carries.UNCHANGED):
            for batch in dispatcher.serve(verdict):
                self.verdicts[step.path, verdict].add(Batch({}, {POSITION: batch.hidden[POSITION]}))
