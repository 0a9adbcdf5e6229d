"""How a run has its inputs kept by an app above this one."""

from collections.abc import Callable
from typing import Protocol

from lines.engine.batch import Batch
from lines.engine.step import Plan


class Keeping(Protocol):
    """It is made with the run, its host and its context, whose `intake` it sets. None of its methods fails the run."""

    def planned(self, plan: Plan, listening: bool) -> None:
        """Called before any record moves."""

    def finish(self) -> None:
        """Waits until all is on the disk. Called for a failed run too."""

    def store(self) -> None:
        """Called inside the transaction that ends the run."""

    def close(self) -> None:
        """Called last, whatever happened. It removes what was not stored."""


def witnessed_end(plan: Plan, sink: Callable[[Batch], None] = lambda batch: None) -> Callable[[Batch], None]:
    """A sink for `execute` that also tells the run's intake."""

    def take(batch: Batch) -> None:
        plan.line.run.intake.ended(plan.steps[plan.line.definition.end], batch)
        sink(batch)

    return take
