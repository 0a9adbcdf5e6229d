"""Asks for an explanation, which another process works out within the limits of a run."""

import json
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from tempfile import TemporaryFile
from typing import IO

from django.db import connection

from collectorweb.errors import Refused
from lines.editor.sandbox import Busy, Stopped
from lines.models import Run
from lines.runs.checking import scratch_folder
from lines.runs.fork import Fork
from lines.runs.watching import CANCEL_GRACE_SECONDS, Child, supervise
from lines.runs.worker import start_module
from lines.sensitive.hiding import hiding_of
from replays.explaining.child import Request, write_answer
from replays.explaining.explanation import Explanation, SourceRecords
from replays.kept.presence import why_not_kept
from replays.past.errors import NotKept

TIME_LIMIT_SECONDS = 120
"""While a page or a call of the API waits."""
MOST_AT_ONCE = 2
"""Each holds a thread of the web server, and as much memory as its run."""
MAX_KEY_CHARACTERS = 2_000
MAX_KEY_PARTS = 50

_places = threading.BoundedSemaphore(MOST_AT_ONCE)


def explain(run: Run, key: Sequence[str], comparison: str = "", from_a_command: bool = False) -> Explanation:
    """`key` has a value for each attribute of the key, and the default `comparison` is the line's first.

    Raises `Explained`. A command has all the time that a run has.
    """
    return Explanation.model_validate(_ask("explain_here", run, key, comparison, from_a_command))


def source_records(run: Run, key: Sequence[str], comparison: str = "") -> SourceRecords:
    return SourceRecords.model_validate(_ask("source_records_here", run, key, comparison, from_a_command=False))


def require_explainable(run: Run) -> None:
    hiding_of(run.line_id).require_nothing_hidden("An explanation")
    if run.is_active:
        raise Refused(f"Run {run.pk} has not ended yet. Ask again when it has.")
    if reason := why_not_kept(run):
        raise NotKept(reason)


def _ask(job: str, run: Run, key: Sequence[str], comparison: str, from_a_command: bool) -> object:
    require_explainable(run)
    texts = [*key, comparison]
    if len(key) > MAX_KEY_PARTS or any(len(text) > MAX_KEY_CHARACTERS or "\0" in text for text in texts):
        raise Refused(f"A key is text of at most {MAX_KEY_CHARACTERS:,} characters.", "invalid")
    with _a_place(), scratch_folder() as folder, TemporaryFile(dir=folder) as file:
        request = Request(job, run.pk, list(key), comparison, str(folder))
        if connection.in_atomic_block:
            write_answer(request, file)  # Another process would not see this transaction's rows.
        elif from_a_command and sys.platform == "linux":
            with Fork(lambda: write_answer(request, file)) as fork:
                _wait_for(fork, None)
        else:
            _in_a_new_process(request, file, None if from_a_command else TIME_LIMIT_SECONDS)
        file.seek(0)
        return _unpacked(file.read())


@contextmanager
def _a_place() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Busy("The server is busy with other explanations. Try again in a moment.")
    try:
        yield
    finally:
        _places.release()


def _in_a_new_process(request: Request, file: IO[bytes], seconds: int | None) -> None:
    with start_module("replays.explaining.child", stdout=file.fileno()) as child:
        assert child.stdin
        # The key goes by the pipe, as anyone on this machine could read it in the process's arguments.
        child.stdin.write(json.dumps(asdict(request)).encode() + b"\n")
        child.stdin.flush()
        _wait_for(child, seconds)


def _wait_for(child: Child, seconds: int | None) -> None:
    deadline = time.monotonic() + seconds - CANCEL_GRACE_SECONDS if seconds else float("inf")
    try:
        limit = supervise(child, lambda: time.monotonic() > deadline)
    finally:
        child.send_signal(signal.SIGKILL)
    if limit:
        raise Stopped(f"The explanation passed {limit}.")
    if child.wait() and time.monotonic() > deadline:
        raise Stopped(f"The explanation took more than {seconds} s. The command explain_record has the time of a run.")


def _unpacked(written: bytes) -> object:
    if not written.endswith(b"\n"):
        raise Stopped("The process of the explanation ended without an answer. See the server's log.")
    answer = json.loads(written)
    if "refused" in answer:
        raise Refused(answer["refused"], answer["code"])
    return answer["answer"]
