"""Names the run in whatever is logged on its behalf."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_label = ContextVar("run", default="")


class RunFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.run = _label.get()
        return True


@contextmanager
def naming_run(number: int, line_id: str) -> Iterator[None]:
    token = _label.set(f" [run {number} of {line_id}]")
    try:
        yield
    finally:
        _label.reset(token)
