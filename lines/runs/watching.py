"""Watches the process of a run from outside, where no loop or library call of the run can keep it from acting."""

import signal
import subprocess
import time
from collections.abc import Callable
from typing import Protocol

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from lines.models import Run
from lines.runs.ending import end_run

CANCEL_GRACE_SECONDS = 3
_BEAT_SECONDS = 1
_LOOK_SECONDS = 0.1  # A query can take a gigabyte in a second.


class Child(Protocol):
    """As much of `subprocess.Popen` as watching needs."""

    pid: int

    def wait(self, timeout: float | None = None) -> int: ...

    def send_signal(self, number: int, /) -> None: ...


def watch(run: Run, child: Child, show: Callable[[str], None] = lambda text: None) -> None:
    """Keeps the run's heartbeat, and kills `child` past a limit. Ends the run if the child has not."""

    def beat() -> bool:
        _write_heartbeat(run)
        show(f"{run.records:,} records read")
        return run.cancel_requested

    passed = supervise(child, beat)
    _write_heartbeat(run)
    if run.cancel_requested:
        end_run(run, Run.Status.CANCELLED)
    elif passed:
        end_run(run, Run.Status.FAILED, f"The run passed {passed}. Nothing was changed.")
    else:
        end_run(run, Run.Status.FAILED, _cause_of_exit(child.wait()))


def supervise(child: Child, beat: Callable[[], bool] = lambda: False) -> str:
    """Waits for `child`, and kills it past the limits of a run. Gives the limit that it passed, if any, in words.

    `beat` is called each second. Once it says that the work is cancelled, the child has a moment to end by itself.
    """
    deadline = time.monotonic() + settings.RUN_TIME_LIMIT_SECONDS
    beat_at, cancel_at, too_large = time.monotonic() + _BEAT_SECONDS, float("inf"), False
    while not has_ended(child, _LOOK_SECONDS):
        if time.monotonic() > beat_at:
            if beat():
                cancel_at = min(cancel_at, time.monotonic() + CANCEL_GRACE_SECONDS)
            beat_at = time.monotonic() + _BEAT_SECONDS
        too_large |= _memory_of(child.pid) > settings.RUN_MEMORY_LIMIT_MB << 20
        if too_large or time.monotonic() > min(deadline, cancel_at):
            child.send_signal(signal.SIGKILL)
    if too_large:
        return f"the memory limit of {settings.RUN_MEMORY_LIMIT_MB:,} MB (COLLECTOR_RUN_MEMORY_MB)"
    if time.monotonic() > deadline:
        return f"the time limit of {settings.RUN_TIME_LIMIT_SECONDS / 3600:g} hours (COLLECTOR_RUN_HOURS)"
    return ""


def has_ended(child: Child, within_seconds: float) -> bool:
    try:
        child.wait(within_seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _write_heartbeat(run: Run) -> None:
    """A database that is busy or restarting for a moment does not cost the run."""
    try:
        Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING).update(heartbeat_at=timezone.now())
        run.refresh_from_db(fields=["cancel_requested", "records"])
    except DatabaseError:
        connection.close()


def _memory_of(pid: int) -> int:
    import psutil  # By now the child is at work, and does not wait for this.

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def _cause_of_exit(code: int) -> str:
    if code == -signal.SIGKILL:
        return "The process of this run was killed, by someone or for lack of memory. Nothing was changed."
    how = f"was stopped by signal {-code}" if code < 0 else f"ended with code {code}"
    log = "See the log of its worker or command."
    return f"The process of this run {how} before it finished. Nothing was changed. {log}"
