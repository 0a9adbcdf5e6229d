"""What other parts may follow. The first four are sent after their transaction, and a receiver's error harms no run."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.dispatch import Signal

from collectorweb.sight import EVERYTHING, seeing

run_finished = Signal()
"""With `run`: it succeeded, was held, failed or was cancelled."""
run_committed = Signal()
"""With `run`: at its end, or at its approval."""
bases_moved = Signal()
"""With `commit`: of a run, a rollback, an import or a clearing."""
delivery_failed = Signal()
"""With `delivery`: it will not be tried again unless someone asks."""

# These are sent inside the transaction, with the line locked. What a receiver stores stands or falls with it.
storing_run = Signal()
"""With `run` and its `context`: it has ended without an error, and is about to be committed, held or left as dry."""
moving_bases = Signal()
"""With the `commit` and its `moves`. A receiver may raise `Refused`."""
committing_run = Signal()
"""With `run`."""
abandoning_run = Signal()
"""With `run`: it was dry, or has been rejected or superseded, and so will never commit."""
rolling_back = Signal()
"""With the `run` that its line and scope have gone back to."""

# These are for `run_line`, which has no worker.
delivering_at_once = Signal()
"""With `run`: it has committed, and what a worker would do next is to be done now."""
reporting_run = Signal()
"""With `run`. A receiver gives an `Addendum`, or None."""


@dataclass(frozen=True)
class Addendum:
    """What another app adds to the report of `run_line`."""

    summary: dict[str, Any]
    lines: list[str]
    failure: str = ""
    """What was to go out after the commit, and did not."""


def announce(signal: Signal, **subject: Any) -> None:
    """Receivers see everything, whoever's request has led to this."""
    transaction.on_commit(seeing(EVERYTHING)(lambda: signal.send_robust(None, **subject)))
