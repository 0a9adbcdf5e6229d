"""What the person behind the running code may see."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Sight:
    teams: frozenset[int] | None = None
    """They see what belongs to these teams, or to none. `None` stands for every team."""
    hidden_attributes: frozenset[str] = frozenset()
    """The sensitive attributes whose values they may not see."""


EVERYTHING = Sight()
_current: ContextVar[Sight] = ContextVar("sight", default=EVERYTHING)


def current() -> Sight:
    return _current.get()


@contextmanager
def seeing(sight: Sight) -> Iterator[None]:
    before = _current.set(sight)
    try:
        yield
    finally:
        _current.reset(before)
