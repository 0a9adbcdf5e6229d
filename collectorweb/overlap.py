"""Lets other cores do one job while the first goes on."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from operator import length_hint
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4
"""Each holds a piece of the work in memory, and more would only wait for Python's lock."""


def thread_count() -> int:
    return min(os.cpu_count() or 1, _MOST_THREADS)


def read_ahead(items: Iterable[Item]) -> Generator[Item]:
    """The same items, none of them None, each made while the one before is in use. An error comes in its turn."""
    remaining = iter(items)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, remaining, None)
        try:
            while (item := coming.result()) is not None:
                coming = thread.submit(next, remaining, None)
                yield item
        finally:
            wait([coming])
            if isinstance(remaining, Generator):
                remaining.close()


def in_background(function: Callable[[], Result]) -> Future[Result]:
    """Starts it in a thread of its own."""
    thread = ThreadPoolExecutor(1)
    coming = thread.submit(function)
    thread.shutdown(wait=False)
    return coming


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result]:
    """As `map`, with a thread for each core. An error comes in its turn, and a single item needs no thread."""
    remaining = iter(items)
    if length_hint(items) < 2:
        yield from map(function, islice(remaining, 1))
    count = thread_count()
    coming: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(count) as threads:
        while True:
            try:
                for item in islice(remaining, count - len(coming)):
                    coming.append(threads.submit(function, item))
            except Exception as error:
                failure: Future[Result] = Future()
                coming.append(failure)
                failure.set_exception(error)
                remaining = iter(())
            if not coming:
                return
            yield coming.popleft().result()
