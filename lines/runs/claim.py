"""Gives a run to exactly one process, and finds the runs whose process is gone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Max, Q
from django.utils import timezone

from lines.models import Run
from lines.models.stored import lock_file, lock_if_free
from lines.runs.ending import end_run

logger = logging.getLogger(__name__)

HEARTBEAT_LIMIT = timedelta(minutes=2)
GONE = "The process of this run stopped before it finished, so nothing was changed. Run the line again."


@contextmanager
def attending(run: Run) -> Iterator[bool]:
    """Takes the run's lock if it is free. The system lets go of it when the process dies, however that happens."""
    name = f"run-{run.pk}"
    with lock_if_free(name) as free:
        yield free
        if free and not Run.objects.filter(pk=run.pk, status__in=[Run.Status.QUEUED, Run.Status.RUNNING]).exists():
            lock_file(name).unlink(missing_ok=True)


def claim(run: Run) -> bool:
    """Starts a queued run unless another of its line is running. The caller is `attending` it."""
    reap(line=run.line_id)
    try:
        with transaction.atomic():
            run.line.lock()
            now = timezone.now()  # After the wait for the lock, which the run before may hold until it has finished.
            claimed = Run.objects.filter(pk=run.pk, status=Run.Status.QUEUED).update(
                status=Run.Status.RUNNING,
                started_at=now,
                heartbeat_at=now,
                as_of=run.as_of or now,
                machine=settings.MACHINE,
                seen_commit=run.line.commits.aggregate(last=Max("pk"))["last"] or 0,
            )
    except IntegrityError:
        claimed = 0
    run.refresh_from_db()
    return bool(claimed)


def reap(**only: object) -> None:
    """Fails the runs that nobody attends: at once on this machine, and on another when their heartbeat has stopped."""
    attended = Q(status=Run.Status.RUNNING) | Q(status=Run.Status.QUEUED, trigger=Run.Trigger.COMMAND)
    for run in Run.objects.filter(attended, **only):
        if run.machine == settings.MACHINE:
            with attending(run) as abandoned:
                if abandoned:
                    _end_abandoned_run(run)
        elif (run.heartbeat_at or run.queued_at) < timezone.now() - HEARTBEAT_LIMIT:
            _end_abandoned_run(run)


def _end_abandoned_run(run: Run) -> None:
    if run.cancel_requested:
        end_run(run, Run.Status.CANCELLED)
    elif end_run(run, Run.Status.FAILED, GONE):
        logger.warning('Run %s of "%s" has failed, as its process is gone.', run.pk, run.line_id)
