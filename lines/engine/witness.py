"""What the engine tells of its records as they move, in the top line and in every line that it calls."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from collectorweb.declarations.base import Path
from lines.engine.batch import Batch
from lines.engine.columns import Mask, Rows
from lines.engine.graph import Link

# A step holds its witness, so this module cannot import these two.
Step = TypeVar("Step")
Plan = TypeVar("Plan")


@dataclass(frozen=True)
class Lookup:
    sought: Mask
    """The records that met the join's conditions."""
    by: list[str]
    """Their attributes that were looked up."""
    secondary: Batch
    candidates: Callable[[int], Rows]
    """For a record's row, those of the secondary records that have its key."""
    owners: Rows
    matches: Rows
    """Each of `owners` takes the secondary record in its row of these."""


class Witness(Generic[Step, Plan]):
    """Takes no notice. A run's own witness notes why records go missing, and an explanation's follows a few of them.

    Where a method gives records back, the engine goes on with those.
    """

    def meet(self, plan: Plan) -> None:
        """A line is about to run: the top one, or one that is run whole for a record."""

    def started(self, step: Step, processor: object) -> None:
        """A filter's `Processor` is open."""

    def needs(self, step: Step) -> frozenset[str] | None:
        """The attributes that it wants of the records which a step drops. None if it does not care about them."""
        return None

    def read(self, step: Step, raw: Batch, batch: Batch) -> Batch:
        """A source has read records and given them their types. Its query and its sorting are still to come."""
        return batch

    def entering(self, step: Step, batch: Batch) -> Batch:
        return batch

    def emitted(self, step: Step, batch: Batch) -> Batch:
        return batch

    def tested(self, step: Step, code: str, setting: Path, batch: Batch, rows: Rows, true: Mask) -> None:
        """A condition was tried on some rows."""

    def routed(self, step: Step, batch: Batch, taking: Mapping[Link, Mask]) -> None:
        """Which of the records that leave a step take each of its transitions."""

    def served(self, step: Step, link: Link, batch: Batch, taking: Mask, ordinals: Rows) -> None:
        """The same for one transition of a `Dispatcher`."""

    def dispatched(self, step: Step, size: int, records: Iterator[Batch]) -> None:
        """A `Dispatcher` has served all its transitions. `records` would give its input once more."""

    def dropped(self, step: Step, batch: Batch, mask: Mask, reason: str, secondary: bool = False) -> None:
        """The masked records go no further. `reason` completes "It was dropped because", and shows no value.

        A join's `secondary` records only miss the transitions that carry unmatched ones.
        """

    def lost_sight(self, step: Step, reason: str) -> None:
        """A step may have left out records that nobody can name. `reason` follows the step's name in a sentence."""

    def gathered(self, step: Step, records: Batch, firsts: Rows, collected: list[str]) -> Batch:
        """Each record becomes part of the one in its row of `firsts`, which takes only its `collected` attributes."""
        return records

    def joined(self, step: Step, batch: Batch, lookup: Lookup) -> None:
        """A join has looked its records up."""

    def compared(self, step: Step, batch: Batch, statuses: NDArray[np.int8], changed: Mapping[str, Rows]) -> None:
        """The `Status` that a comparison gave each record, and for each attribute the rows in which it differs."""
