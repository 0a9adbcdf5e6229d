"""Runs a line in this process, as `run_line` does."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, transaction
from django.utils import timezone

from collectorweb.logs import naming_run
from lines.models import Run
from lines.runs.claim import attending, claim
from lines.runs.ending import end_run
from lines.runs.execution import Execution
from lines.runs.outbox import deliver_due
from lines.runs.queue import enqueue_next


def run_in_foreground(
    run: Run, files: Path | None = None, output: Path | None = None, show: Callable[[str], None] = lambda text: None
) -> Run:
    """Saves a new run, waits for its line's turn, executes it and delivers. `show` is told of the progress."""
    with ExitStack() as stack:
        with transaction.atomic():
            run.trigger, run.machine = Run.Trigger.COMMAND, settings.MACHINE
            run.save()
            stack.enter_context(attending(run))
        stack.enter_context(naming_run(run.pk, run.line_id))
        try:
            while run.is_active and not claim(run):
                show("Waiting for another run of this line")
                Run.objects.filter(pk=run.pk).update(heartbeat_at=timezone.now())
                time.sleep(0.25)
            if run.is_active:
                Execution(run, files, output, show).carry_out()
        except KeyboardInterrupt:
            end_run(run, Run.Status.CANCELLED)
    # The run's outcome stands whatever fails from here on, and the upkeep makes up for the rest.
    with suppress(OperationalError, OSError):
        enqueue_next(run.line_id)
        if run.committed_at:
            show("Delivering")
            deliver_due(run.line_id, at_once=True)
    return run
