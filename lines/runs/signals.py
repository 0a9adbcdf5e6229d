"""What other parts may follow. Each is sent after its transaction, and a receiver's error harms no run."""

from typing import Any

from django.db import transaction
from django.dispatch import Signal

run_finished = Signal()
"""With `run`: it succeeded, was held, failed or was cancelled."""
run_committed = Signal()
"""With `run`: at its end, or at its approval."""
bases_moved = Signal()
"""With `commit`: of a run, a rollback, an import or a clearing."""
delivery_failed = Signal()
"""With `delivery`: it will not be tried again unless someone asks."""


def announce(signal: Signal, **subject: Any) -> None:
    transaction.on_commit(lambda: signal.send_robust(None, **subject))
