"""What the person or the line behind the running code may see.

A request and a run each set it once. The managers of bounded models (`collectorweb/models/bounded.py`) then leave out
what is beyond it. Code that nobody has set it for, such as a command or a worker's duty, sees everything.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Sight:
    teams: frozenset[int] | None = None
    """They see what belongs to these teams, or to none. `None` stands for every team."""
    hidden_attributes: frozenset[str] = frozenset()
    """The sensitive attributes whose values they may not see."""
    remembered: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)
    """What has been looked up about a narrowed sight, which lasts for one request or run."""

    def covers(self, team_id: int | None) -> bool:
        """Whether they see what belongs to this team. `None` stands for no team."""
        return self.teams is None or team_id is None or team_id in self.teams


EVERYTHING = Sight()
_current: ContextVar[Sight] = ContextVar("sight", default=EVERYTHING)

hidden_attribute_finders: list[str] = []
"""Functions that take a user, who may be anonymous, and give the attributes whose values are hidden from them."""
unbounded_paths: set[str] = set()
"""Addresses that show nothing of a team, and must answer while the database is down."""


def current() -> Sight:
    return _current.get()


@contextmanager
def seeing(sight: Sight) -> Iterator[None]:
    """Also a decorator. A query set keeps the sight under which it was made."""
    before = _current.set(sight)
    try:
        yield
    finally:
        _current.reset(before)


@contextmanager
def seeing_every_team() -> Iterator[None]:
    """For work that would go wrong on a part of the whole. Sensitive values stay hidden. Also a decorator."""
    with seeing(replace(current(), teams=None)):
        yield
