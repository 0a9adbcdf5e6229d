"""How a run has its inputs kept by an app above this one."""

from typing import Protocol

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
