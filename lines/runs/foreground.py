"""Runs a line with no worker, as `run_line` does."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection, transaction
from django.utils import timezone

from collectorweb.logs import naming_run
from lines.models import Run
from lines.runs.claim import attending, claim
from lines.runs.ending import end_run
from lines.runs.execution import Execution
from lines.runs.fork import Fork
from lines.runs.outbox import deliver_due
from lines.runs.queue import enqueue_next
from lines.runs.signals import delivering_at_once
from lines.runs.watching import CANCEL_GRACE_SECONDS, has_ended, watch
from lines.runs.worker import start_module

_CAN_FORK = sys.platform == "linux"  # The system libraries of macOS may crash in a forked process.


def run_in_foreground(
    run: Run,
    files: Path | None = None,
    output: Path | None = None,
    show: Callable[[str], None] = lambda text: None,
    limited: bool = False,
) -> Run:
    """Saves a new run, waits for its line's turn, executes it and delivers. `show` is told of the progress.

    A `limited` run is executed in a child process, within the time and memory that a worker allows. That cannot
    be done inside a transaction, whose rows the child would not see.
    """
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
            if run.is_active and limited and not connection.in_atomic_block:
                _execute_in_a_child(run, files, output, show)
            elif run.is_active:
                Execution(run, files, output, show).carry_out()
        except KeyboardInterrupt:
            end_run(run, Run.Status.CANCELLED)
    # The run's outcome stands whatever fails from here on, and the upkeep makes up for the rest.
    with suppress(OperationalError, OSError):
        enqueue_next(run.line_id)
        if run.committed_at:
            show("Delivering")
            deliver_due(run.line_id, at_once=True)
            delivering_at_once.send(None, run=run)
    return run


def _execute_in_a_child(run: Run, files: Path | None, output: Path | None, show: Callable[[str], None]) -> None:
    with (
        Fork(lambda: Execution(run, files, output).carry_out())
        if _CAN_FORK
        else start_module("lines.runs.child", run.pk, files or "", output or "")
    ) as child:
        try:
            watch(run, child, show)
        except CommandError as fault:
            end_run(run, Run.Status.FAILED, str(fault))
        except KeyboardInterrupt:
            # The child gets a moment to record its events and its progress.
            child.send_signal(signal.SIGINT)
            has_ended(child, CANCEL_GRACE_SECONDS)
            raise
        finally:
            child.send_signal(signal.SIGKILL)
