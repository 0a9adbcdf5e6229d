"""Hands a replay to a worker, and ends it. The supervisor uses this, so it imports little."""

import shutil

from django.utils import timezone

from lines.runs.queue import send_task
from replays.models import Replay

ACTIVE = (Replay.Status.QUEUED, Replay.Status.RUNNING)
STOPPED = "The process of this replay stopped before it finished, so nothing is known. Replay again."


def enqueue(number: int) -> None:
    send_task("replays.jobs.worker.work", number)


def end(replay: Replay, status: Replay.Status, error: str = "") -> None:
    """Unless it has ended already."""
    active = Replay.objects.filter(pk=replay.pk, status__in=ACTIVE)
    active.update(status=status, error=error, finished_at=timezone.now())
    shutil.rmtree(replay.spill, ignore_errors=True)
