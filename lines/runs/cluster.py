"""The django-q2 cluster that `serve` starts, keeps alive and stops."""

import logging
import os
import signal
import subprocess
import time
from contextlib import suppress
from typing import Self

from lines.runs.claim import reap
from lines.runs.worker import start_module

logger = logging.getLogger(__name__)


class Cluster:
    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()

    def keep_alive(self) -> None:
        if self._process.poll() is not None:
            logger.warning("The workers have stopped, and are started again.")
            self._stop()
            self._start()

    def _start(self) -> None:
        self._process: subprocess.Popen[bytes] = start_module("lines.runs.keeper")

    def _stop(self) -> None:
        """django-q2 would wait for its runs without end. A killed run changes nothing, and its child goes with it."""
        with self._process, suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        time.sleep(0.1)  # For the workers to let go of their locks.
        reap()
