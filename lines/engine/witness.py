"""What the engine tells of its records as they move, in the top line and in every line that it calls."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collectorweb.declarations.base import Path
    from lines.engine.batch import Batch
    from lines.engine.columns import Mask, Rows
    from lines.engine.compare.matching import Differences, Statuses
    from lines.engine.graph import Link
    from lines.engine.step import Plan, Step


class Witness:
    """Takes no notice. A run's own witness notes why records go missing, and an explanation's follows a few of them.

    Where a method gives records back, the engine goes on with those.
    """

    def meet(self, plan: "Plan") -> None:
        """A line is about to run."""

    def needs(self, step: "Step") -> frozenset[str] | None:
        """The attributes that it wants of the records which a step drops. None if it does not care about them."""
        return None

    def read(self, step: "Step", raw: "Batch", batch: "Batch") -> "Batch":
        """A source has read records and given them their types. Its query and its sorting are still to come."""
        return batch

    def entering(self, step: "Step", batch: "Batch") -> "Batch":
        return batch

    def emitted(self, step: "Step", batch: "Batch") -> "Batch":
        return batch

    def tested(self, step: "Step", code: str, setting: "Path", batch: "Batch", rows: "Rows", true: "Mask") -> None:
        """A condition was tried on some rows."""

    def routed(self, step: "Step", batch: "Batch", taking: Mapping["Link", "Mask"]) -> None:
        """Which of the records that leave a step take each of its transitions."""

    def served(self, step: "Step", link: "Link", batch: "Batch", taking: "Mask", ordinals: "Rows") -> None:
        """The same for one transition of a `Dispatcher`."""

    def dispatched(self, step: "Step", size: int, records: Iterator["Batch"]) -> None:
        """A `Dispatcher` has served all its transitions. `records` would give its input once more."""

    def dropped(self, step: "Step", batch: "Batch", mask: "Mask", reason: str, secondary: bool = False) -> None:
        """The masked records go no further. `reason` completes "It was dropped because", and shows no value.

        A join's `secondary` records only miss the transitions that carry unmatched ones.
        """

    def lost_sight(self, step: "Step", reason: str) -> None:
        """A step may have left out records that nobody can name. `reason` follows the step's name in a sentence."""

    def gathered(self, step: "Step", records: "Batch", firsts: "Rows", collected: list[str]) -> None:
        """Each record became part of the one in its row of `firsts`, which keeps only its `collected` attributes."""

    def joined(
        self, step: "Step", batch: "Batch", sought: "Mask", secondary: "Batch", owners: "Rows", matches: "Rows"
    ) -> None:
        """The `sought` records were looked up. Each of `owners` takes the secondary record in its row of `matches`."""

    def compared(self, step: "Step", batch: "Batch", statuses: "Statuses", differences: "Differences | None") -> None:
        """What a comparison made of its records."""
