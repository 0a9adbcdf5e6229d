"""Tries drafts in other processes, so that no script or file can take the web server's time or memory.

A process is kept for the next trial, because starting one takes longer than someone who types will wait.
"""

import atexit
import json
import os
import selectors
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any

import psutil
from django.contrib.auth.models import User

from collectorweb import sight
from collectorweb.errors import Explained
from collectorweb.sensitive.refusal import Withheld
from lines.components.document import Data
from lines.models import Line
from lines.runs.checking import scratch_folder
from lines.runs.worker import start_module
from lines.sensitive.hiding import hiding_of

TIME_LIMIT_SECONDS = 60
MEMORY_LIMIT_MB = 1_500
MOST_AT_ONCE = 4
"""Each holds a thread of the web server, which must keep some for its pages."""
_WITHOUT_STORED_INPUTS = ("faults", "survey", "starter_file", "starter_columns")
"""These trials read nothing, or only the file that the person has just sent."""
_IDLE_SECONDS = 600
_LOOK_SECONDS = 0.05

_places = threading.BoundedSemaphore(MOST_AT_ONCE)
_idle: list["_Process"] = []
_idle_lock = threading.Lock()


class Stopped(Explained):
    """A trial gave no answer. The message says why."""


class NotAllowed(Stopped):
    """The line has sensitive attributes, and the person lacks the right to see them."""

    code = "permission_denied"


class Busy(Stopped):
    """It is worth asking again in a moment."""

    code = "busy"


def attempt(trial: str, line: Line, user: User, document: Data, **arguments: Any) -> Data:
    """Carries out one of `trials.TRIALS` on a document, with the connections that are granted to `user`."""
    hidden = _hidden_in_trial(trial, line, document, arguments)
    if not _places.acquire(blocking=False):
        raise Busy("The server is busy with other drafts. Try again in a moment.")
    try:
        with scratch_folder() as folder:
            given = {"line": line.id, "user": user.pk, "document": document, "folder": str(folder)}
            return _ask({"trial": trial, "arguments": arguments, "team": line.team_id, "hidden": hidden, **given})
    finally:
        _places.release()


@atexit.register
def stop_idle() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().stop()


def _hidden_in_trial(trial: str, line: Line, document: Data, arguments: Data) -> list[str]:
    """The attributes that its sources may not have. A draft can rename a column, so some lines are not tried at all."""
    hidden = sight.current().hidden_attributes
    if not hidden or trial in _WITHOUT_STORED_INPUTS or arguments.get("inputs") is False:
        return []
    hiding = hiding_of(line.id, document)
    if trial == "published" and hiding:
        return []  # It reads as the line's runs do. Its page leaves out what the problems say.
    try:
        hiding.require_nothing_hidden("Trying the draft on its inputs")
    except Withheld as refusal:
        raise NotAllowed(str(refusal)) from None
    return sorted(hidden)


def _ask(request: Data) -> Data:
    process = _take()
    try:
        reply = process.ask(request)
    except BaseException:
        process.stop()
        raise
    process.rest()
    return reply


def _take() -> "_Process":
    with _idle_lock:
        while _idle:
            process = _idle.pop()
            if process.wake():
                return process
            process.stop()
    return _Process()


class _Process:
    def __init__(self) -> None:
        self._child = start_module("lines.editor.trials", stdout=subprocess.PIPE)
        self._usage = psutil.Process(self._child.pid)
        self._timer: threading.Timer | None = None

    def ask(self, request: Data) -> Data:
        assert self._child.stdin
        with suppress(BrokenPipeError):
            self._child.stdin.write(json.dumps(request).encode() + b"\n")
            self._child.stdin.flush()
        return dict(json.loads(self._answer()))

    def rest(self) -> None:
        # Memory that a large trial took is not given back, and would count against the next.
        if self._megabytes() > MEMORY_LIMIT_MB / 3:
            self.stop()
            return
        self._timer = threading.Timer(_IDLE_SECONDS, self._retire)
        self._timer.daemon = True
        self._timer.start()
        with _idle_lock:
            _idle.append(self)

    def wake(self) -> bool:
        if self._timer:
            self._timer.cancel()
        return self._child.poll() is None

    def stop(self) -> None:
        with suppress(BrokenPipeError), self._child:
            self._child.kill()

    def _retire(self) -> None:
        with _idle_lock:
            if self in _idle:
                _idle.remove(self)
                self.stop()

    def _megabytes(self) -> float:
        try:
            return self._usage.memory_info().rss / 2**20
        except psutil.NoSuchProcess:
            return 0

    def _answer(self) -> bytearray:
        assert self._child.stdout
        answer, deadline = bytearray(), time.monotonic() + TIME_LIMIT_SECONDS
        with selectors.DefaultSelector() as selector:
            selector.register(self._child.stdout, selectors.EVENT_READ)
            while not answer.endswith(b"\n"):
                if time.monotonic() > deadline:
                    raise Stopped(f"It was stopped at the editor's time limit of {TIME_LIMIT_SECONDS} s.")
                if self._megabytes() > MEMORY_LIMIT_MB:
                    raise Stopped(f"It was stopped at the editor's memory limit of {MEMORY_LIMIT_MB:,} MB.")
                if selector.select(_LOOK_SECONDS):
                    if not (piece := os.read(self._child.stdout.fileno(), 1 << 20)):
                        raise Stopped("Its process ended without an answer. See the server's log.")
                    answer += piece
        return answer
