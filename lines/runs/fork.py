"""A child process that starts as a copy of this one, and so has nothing to import."""

import logging
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import NoReturn, Self

from django.core.management import CommandError
from django.db import connections

from collectorweb.database import storage_faults_explained
from lines.runs.child import exit_with_parent

logger = logging.getLogger(__name__)


class Fork:
    """Calls `job` in a child that an interrupt at the terminal does not reach. It is used as `subprocess.Popen` is."""

    def __init__(self, job: Callable[[], None]) -> None:
        connections.close_all()  # Two processes must never share one.
        _flush_output()
        # Each process learns of the other's end when its pipe closes.
        self._child_ended, child_lives = os.pipe()
        parent_ended, self._parent_lives = os.pipe()
        self._code: int | None = None
        self.pid = os.fork()
        if not self.pid:
            os.close(self._parent_lives)
            _be_the_child(job, parent_ended, child_lives)
        os.close(child_lives)
        os.close(parent_ended)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._parent_lives)
        try:
            self.wait()
        finally:
            os.close(self._child_ended)

    def wait(self, timeout: float | None = None) -> int:
        """Raises `CommandError` if the job failed on a full disk or a broken database."""
        if self._code is None:
            if timeout is not None and not select.select([self._child_ended], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired("fork", timeout)
            self._code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            if fault := os.read(self._child_ended, select.PIPE_BUF):
                raise CommandError(fault.decode(errors="replace"))
        return self._code

    def send_signal(self, number: int) -> None:
        if self._code is None:
            os.kill(self.pid, number)


def _be_the_child(job: Callable[[], None], parent_ended: int, to_parent: int) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        exit_with_parent(parent_ended)
        with storage_faults_explained():
            job()
        connections.close_all()
        _flush_output()
        code = 0
    except CommandError as error:
        os.write(to_parent, str(error).encode(errors="replace")[: select.PIPE_BUF])
    except Exception:
        logger.exception("The process of a run met an unexpected error.")
    finally:
        os._exit(code)  # The callers above are the parent's, and so is their cleaning up.


def _flush_output() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
