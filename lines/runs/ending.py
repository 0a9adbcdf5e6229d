"""Ends runs that will never commit, and clears away what only a commit would have used."""

import fcntl
import shutil
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from lines.models import Delivery, Run
from lines.models.stored import lock_file
from lines.runs.signals import abandoning_run, announce, run_finished


def end_run(run: Run, status: Run.Status, error: str = "", **results: Any) -> bool:
    """Fails or cancels a run, unless it has ended already."""
    active = Run.objects.filter(pk=run.pk, status__in=[Run.Status.QUEUED, Run.Status.RUNNING])
    error = error.replace("\0", "\\0").encode(errors="backslashreplace").decode()
    ended = bool(active.update(status=status, error=error, finished_at=timezone.now(), **results))
    run.refresh_from_db()
    if ended:
        clear_files(run)
        announce(run_finished, run=run)
    return ended


def clear_files(run: Run) -> None:
    """Leaves a run that did not finish only its log and its events."""
    shutil.rmtree(run.spill, ignore_errors=True)
    kept = {run.log_file.name, "events.parquet" if run.events else ""}
    for file in run.folder.glob("*"):
        if file.name not in kept:
            file.unlink(missing_ok=True)


def abandon_outputs(run: Run) -> None:
    staged = list(run.deliveries.filter(status=Delivery.Status.STAGED))
    run.deliveries.filter(status=Delivery.Status.STAGED).update(status=Delivery.Status.DISCARDED)
    abandoning_run.send(None, run=run)
    transaction.on_commit(lambda: remove_staged(*staged))


def remove_staged(*deliveries: Delivery) -> None:
    """A backup that is under way may still need them. Then they are left for the sweep."""
    with suppress(BlockingIOError), lock_file("removal").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        for delivery in deliveries:
            if delivery.file:
                delivery.staged.unlink(missing_ok=True)
