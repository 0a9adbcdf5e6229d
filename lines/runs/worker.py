"""What a django-q2 worker does with a run's id: claims the run, and watches a child process execute it."""

import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone

from collectorweb.logs import naming_run
from lines.models import Run
from lines.runs.claim import attending, claim, reap
from lines.runs.ending import end_run
from lines.runs.outbox import deliver_due
from lines.runs.queue import enqueue_next, waiting_runs

logger = logging.getLogger(__name__)

CANCEL_GRACE_SECONDS = 3
_BEAT_SECONDS = 1
_LOOK_SECONDS = 0.1  # A query can take a gigabyte in a second.


def work(run_id: int) -> None:
    run = Run.objects.filter(pk=run_id, status=Run.Status.QUEUED).first()
    if run is None:
        return
    reap(line=run.line_id)
    # The runs of a line start in their order, whichever id came first.
    run = waiting_runs(run.line_id).first() or run
    with naming_run(run.pk, run.line_id), attending(run) as mine:
        if not (mine and claim(run)):
            return
        logger.info("Started.")
        try:
            _watch(run)
        finally:
            end_run(run, Run.Status.FAILED, "The worker was stopped before the run finished. Run the line again.")
        logger.info("Ended: %s.", run.status)
    enqueue_next(run.line_id)
    deliver_due(run.line_id)


def start_module(name: str, *arguments: object, stdout: int | None = None) -> "subprocess.Popen[bytes]":
    """Starts one of the product's modules in a process that an interrupt at the terminal does not reach."""
    search_path = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
    environment = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(search_path),
        "COLLECTOR_HOME": str(settings.COLLECTOR_HOME),
        "DJANGO_SETTINGS_MODULE": "collectorweb.settings",
    }
    command = [sys.executable, "-P", "-m", name, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, env=environment, start_new_session=True)


def _watch(run: Run) -> None:
    deadline = time.monotonic() + settings.RUN_TIME_LIMIT_SECONDS
    beat_at, cancel_at, too_large = time.monotonic() + _BEAT_SECONDS, float("inf"), False
    with start_module("lines.runs.child", run.pk) as child:
        while not _has_ended(child):
            if time.monotonic() > beat_at:
                _beat(run)
                beat_at = time.monotonic() + _BEAT_SECONDS
            if run.cancel_requested:
                cancel_at = min(cancel_at, time.monotonic() + CANCEL_GRACE_SECONDS)
            too_large |= _memory_of(child.pid) > settings.RUN_MEMORY_LIMIT_MB << 20
            if too_large or time.monotonic() > min(deadline, cancel_at):
                child.kill()
    _beat(run)
    if run.cancel_requested:
        end_run(run, Run.Status.CANCELLED)
    elif too_large:
        limit = f"{settings.RUN_MEMORY_LIMIT_MB:,} MB (COLLECTOR_RUN_MEMORY_MB)"
        end_run(run, Run.Status.FAILED, f"The run passed the memory limit of {limit}. Nothing was changed.")
    elif time.monotonic() > deadline:
        hours = settings.RUN_TIME_LIMIT_SECONDS / 3600
        end_run(run, Run.Status.FAILED, f"The run passed the time limit of {hours:g} hours (COLLECTOR_RUN_HOURS).")
    else:
        end_run(run, Run.Status.FAILED, _cause_of(child.returncode))


def _beat(run: Run) -> None:
    """A database that is busy or restarting for a moment does not cost the run."""
    try:
        Run.objects.filter(pk=run.pk).update(heartbeat_at=timezone.now())
        run.refresh_from_db(fields=["cancel_requested"])
    except DatabaseError:
        connection.close()


def _memory_of(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def _has_ended(child: "subprocess.Popen[bytes]") -> bool:
    try:
        child.wait(_LOOK_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return True


def _cause_of(code: int) -> str:
    if code == -signal.SIGKILL:
        return "The process of this run was killed, by someone or for lack of memory. Nothing was changed."
    how = f"was stopped by signal {-code}" if code < 0 else f"ended with code {code}"
    return f"The process of this run {how} before it finished. Nothing was changed. See the worker's log."
