"""Lets a second core do one job while the first goes on."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")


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
