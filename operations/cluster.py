"""The django-q2 cluster that `serve` or `qcluster` starts, keeps alive and stops.

A cluster whose idle worker was killed takes no more tasks, and still says that it works. So an idle cluster is sent a
canary task, and started again if it does not answer. Its workers answer through the pulse file: they touch it after
every task, and hold a shared lock on it during one.
"""

import fcntl
import logging
import os
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from typing import Self

from django.conf import settings
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.tasks import async_task

from lines.runs.claim import reap
from lines.runs.worker import start_module
from operations.models import WorkerCluster

logger = logging.getLogger(__name__)

_CANARY_SECONDS = 5
_ANSWER_SECONDS = 10
_START_SECONDS = 120


def canary() -> None:
    """That a worker takes it is the answer."""


class Cluster:
    _beat: int

    def __enter__(self) -> Self:
        self._row = WorkerCluster(
            id=uuid.uuid4(),
            machine=settings.MACHINE,
            process=os.getpid(),
            workers=settings.WORKERS,
            started_at=timezone.now(),
        )
        self._own_queue = get_broker(str(self._row.id))
        self._pulse = tempfile.NamedTemporaryFile(prefix="collectorweb-pulse-")
        self._reported = 0.0
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()
        self._pulse.close()
        self._row.delete()

    def keep_alive(self) -> None:
        if self._process.poll() is not None:
            self._restart("have stopped")
            return
        try:
            fcntl.flock(self._pulse, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._report()
            return
        # No task can start while this lock is held, so a restart costs no run.
        try:
            self._check_idle_workers()
        finally:
            fcntl.flock(self._pulse, fcntl.LOCK_UN)

    def _check_idle_workers(self) -> None:
        now, beat = time.monotonic(), self._last_beat()
        if beat != self._beat:
            self._beat, self._ask_at, self._give_up_at = beat, now + _CANARY_SECONDS, float("inf")
            self._report()
        elif now > self._give_up_at:
            self._restart("take no tasks")
        elif now > self._ask_at:
            async_task("operations.cluster.canary", broker=self._own_queue)
            self._ask_at, self._give_up_at = float("inf"), time.monotonic() + _ANSWER_SECONDS

    def _last_beat(self) -> int:
        return os.fstat(self._pulse.fileno()).st_mtime_ns

    def _report(self) -> None:
        if not self._reported or time.monotonic() > self._reported + _CANARY_SECONDS:
            self._row.answered_at, self._reported = timezone.now(), time.monotonic()
            self._row.save()

    def _restart(self, cause: str) -> None:
        logger.warning("The workers %s, and are started again.", cause)
        self._row.restarts += 1
        self._stop()
        self._start()

    def _start(self) -> None:
        self._beat = self._last_beat()
        self._ask_at, self._give_up_at = float("inf"), time.monotonic() + _START_SECONDS
        self._process: subprocess.Popen[bytes] = start_module("operations.keeper", self._row.id, self._pulse.name)

    def _stop(self) -> None:
        """django-q2 would wait for its runs without end. A killed run changes nothing, and its child goes with it."""
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        time.sleep(0.1)  # For the workers to let go of their locks.
        self._own_queue.purge_queue()
        reap()
