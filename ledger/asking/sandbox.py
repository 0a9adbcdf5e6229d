"""Answers a query in another process, so that none can take the web server's time or memory."""

import json
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from django.utils import timezone

from ledger.asking.child import Request, send
from ledger.asking.confined import QueryFault
from ledger.asking.statements import prepared
from ledger.listing import Listing, Row
from ledger.reading import Ledger
from lines.editor.sandbox import Busy
from lines.runs.worker import start_module

TIME_LIMIT_SECONDS = 60
PROCESS_LIMIT_MB = 2_500
"""DuckDB's own limit does not count the tables that it is given, nor single large values."""
MAX_ROWS = 1_000_000
MAX_BYTES_OF_A_PAGE = 16 << 20
MAX_BYTES = 256 << 20
MOST_AT_ONCE = 2
"""Each holds a thread of the web server, which must keep some for its pages."""
_LOOK_SECONDS = 0.05

_places = threading.BoundedSemaphore(MOST_AT_ONCE)


class Answer(Listing):
    """It counts the whole result up to `MAX_ROWS`, but has only the rows that were asked for."""

    columns: dict[str, str]
    """The SQL type of each."""
    complete: bool
    """False if the result goes on past `MAX_ROWS`."""

    def as_cells(self) -> Listing:
        """For a page or a sheet, where a list or a struct is JSON in one cell."""

        def cell(value: object) -> object:
            return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

        def fetch(start: int, stop: int) -> list[Row]:
            return [{name: cell(value) for name, value in row.items()} for row in self[start:stop]]

        listing = Listing(self.names, len(self), fetch)
        listing.warnings = self.warnings
        return listing


def ask(ledger: Ledger, sql: str, start: int = 0, count: int | None = None) -> Answer:
    """Without a `count` it gives every row, or none. Raises `QueryFault`, `Busy` and what a `Ledger` raises."""
    with one_of_the_places(), _process() as child:  # It starts while its tables are read.
        now = timezone.localtime(ledger.moment)
        query, missing = prepared(ledger, sql, now, timezone.get_current_timezone_name())
        stop, most_bytes = (MAX_ROWS, MAX_BYTES) if count is None else (start + count, MAX_BYTES_OF_A_PAGE)
        lines, summary = _answer_of(child, Request(query, start, stop, TIME_LIMIT_SECONDS, MAX_ROWS, most_bytes))
    if count is None and summary["count"] > MAX_ROWS:
        raise QueryFault(f"It gives more than the limit of {MAX_ROWS:,} rows. Narrow it, or run it in a line.")

    def fetch(first: int, end: int) -> list[Row]:
        chosen = lines[max(first - start, 0) : max(end - start, 0)]
        return [dict(zip(summary["columns"], json.loads(line, parse_constant=str), strict=True)) for line in chosen]

    answer = Answer(list(summary["columns"]), min(summary["count"], MAX_ROWS), fetch)
    answer.columns, answer.complete, answer.warnings = summary["columns"], summary["count"] <= MAX_ROWS, missing
    return answer


@contextmanager
def one_of_the_places() -> Iterator[None]:
    """For a query that a request waits for. Raises `Busy` if there is none left."""
    if not _places.acquire(blocking=False):
        raise Busy("The server is busy with other queries. Try again in a moment.")
    try:
        yield
    finally:
        _places.release()


def answer_apart(request: Request) -> tuple[list[bytes], dict[str, Any]]:
    """The wanted rows as JSON, and the summary, from a process of its own. Raises `QueryFault`."""
    with _process() as child:
        return _answer_of(child, request)


@contextmanager
def _process() -> Iterator["subprocess.Popen[bytes]"]:
    child = start_module("ledger.asking.child", stdout=subprocess.PIPE)
    try:
        yield child
    finally:
        child.kill()
        with suppress(BrokenPipeError), child:
            pass  # That closes its pipes, and waits for it.


def _answer_of(child: "subprocess.Popen[bytes]", request: Request) -> tuple[list[bytes], dict[str, Any]]:
    *lines, last = _printed_for(child, request).split(b"\n")
    summary = json.loads(last)
    if "fault" in summary:
        raise QueryFault(summary["fault"])
    return lines, summary


def _printed_for(child: "subprocess.Popen[bytes]", request: Request) -> bytes:
    with suppress(BrokenPipeError):
        assert child.stdin
        send(request, child.stdin)
        printed = _awaited(child, request.seconds)
        if child.returncode == 0:
            return printed
    raise QueryFault("Its process ended without an answer. See the server's log.")


def _awaited(child: "subprocess.Popen[bytes]", seconds: int) -> bytes:
    """DuckDB does not stop in the middle of one value, so the limits are kept from outside too."""
    deadline, usage = time.monotonic() + seconds, psutil.Process(child.pid)
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return child.communicate(timeout=_LOOK_SECONDS)[0]
        with suppress(psutil.NoSuchProcess):
            if usage.memory_info().rss > PROCESS_LIMIT_MB << 20:
                raise QueryFault(f"It was stopped at the memory limit of {PROCESS_LIMIT_MB:,} MB.")
    raise QueryFault(f"It ran past the time limit of {seconds} s.")
