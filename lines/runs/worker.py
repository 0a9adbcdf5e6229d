"""What a django-q2 worker does with a run's id: claims the run, and watches a child process execute it."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from django.conf import settings

from collectorweb.logs import naming_run
from lines.models import Run
from lines.runs.claim import attending, claim, reap
from lines.runs.ending import end_run
from lines.runs.outbox import deliver_due
from lines.runs.queue import enqueue_next, waiting_runs
from lines.runs.watching import watch

logger = logging.getLogger(__name__)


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
            with start_module("lines.runs.child", run.pk) as child:
                watch(run, child)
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
