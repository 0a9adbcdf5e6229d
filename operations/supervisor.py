"""The main loop of `serve` and `qcluster`."""

import logging
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from django.db import OperationalError, connection

from operations.cluster import Cluster
from operations.upkeep import schedule_retention, upkeep

logger = logging.getLogger(__name__)

_ROUND_SECONDS = 1


class Supervisor(ExitStack):
    """Does the upkeep itself, because a task would have to wait while every worker has a long run."""

    def __init__(self, workers: bool) -> None:
        super().__init__()
        self._workers = workers
        self._duties: list[Callable[[], None]] = [upkeep]
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
            signal.signal(number, lambda *_: self._stop.set())
        if self._workers:
            schedule_retention()
            self._duties.append(self.enter_context(Cluster()).keep_alive)
        return self

    def run_until_stopped(self) -> None:
        while not self._stop.wait(_ROUND_SECONDS):
            for duty in self._duties:
                try:
                    duty()
                except Exception as error:
                    unexpected = not isinstance(error, OperationalError | OSError)
                    logger.error("The upkeep failed, and will be tried again: %s", error, exc_info=unexpected)
                    connection.close()
                    self._stop.wait(5 * _ROUND_SECONDS)
