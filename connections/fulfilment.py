"""What a line wants of a system that has no transactions, and how a package plans and applies it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from connections.errors import AccessError


class Action(StrEnum):
    CREATE = "create"
    SET = "set"
    ADD = "add"
    REMOVE = "remove"
    ADD_MEMBER = "add_member"
    REMOVE_MEMBER = "remove_member"
    MOVE = "move"
    DISABLE = "disable"
    ENABLE = "enable"
    DELETE = "delete"
    REQUEST = "request"


class Result(StrEnum):
    DONE = "done"
    ALREADY_SO = "already_so"
    CONFLICT = "conflict"
    FAILED = "failed"
    REFUSED = "refused"
    """By the connection's bounds. Nothing was sent."""
    UNKNOWN = "unknown"
    """It was sent, and the server did not say what became of it."""


Values = Mapping[str, Sequence[str]]
"""By attribute. An empty list stands for no value."""


@dataclass(frozen=True)
class Wish:
    """How a line wants one thing to be, whatever it is now. It can be stored as JSON, and planned again later."""

    action: Action
    entry: str
    """What finds the entry, or the group of a membership: a DN, a GUID, an id. For a request, its operation's name."""
    values: Values = field(default_factory=dict)
    member: str = ""
    """What finds the member."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else its package needs."""
    record: str = ""
    """The key of the record that asked for it."""


@dataclass(frozen=True)
class Operation:
    """One step that would change something. It can be stored as JSON."""

    action: Action
    entry: str
    """The surest name of the entry or group: one that outlasts a move, where the system has such."""
    name: str
    """What people call it, such as Treasury."""
    place: str = ""
    """Its DN or address when it was planned."""
    member: str = ""
    """What people call the member."""
    before: Values = field(default_factory=dict)
    after: Values = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else its package needs. Pages do not show it."""
    wishes: Sequence[int] = ()
    """The positions of the wishes that it serves."""
    needs: Sequence[int] = ()
    """The positions of earlier operations without which it must not be tried."""
    problem: str = ""
    """Why it cannot be applied: its entry is not there, or the bounds forbid it. It is listed, and never sent."""


@dataclass(frozen=True)
class Outcome:
    result: Result
    words: str = ""
    """Why, with the server's own words."""
    read_back: Values | None = None
    """What the system held afterwards, if it can be read."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What undoing it needs, such as the id of a new entry."""


@dataclass(frozen=True)
class Reversal:
    operations: Sequence[Operation]
    """In an order that works. Their `wishes` are the positions of the operations that they undo."""
    lost: Mapping[int, str]
    """By position, the operations that cannot be undone, or not wholly, each with the reason."""


class NotSentError(AccessError):
    """The system cannot be used just now, and none of the operations that are without an outcome has reached it."""


class Fulfiller(ABC):
    """A signed-in session with one system. `AccessError` means that the system cannot be used just now."""

    batch_size = 1
    """How many operations `apply` takes at once. None of them needs another of the same batch."""
    most_operations = 0
    """The admin's bound on a plan."""

    @abstractmethod
    def plan(self, wishes: Sequence[Wish]) -> list[Operation]:
        """Reads the present state, and writes nothing. Gives what would change something, in an order that works."""

    @abstractmethod
    def apply(self, operations: Sequence[Operation], keys: Sequence[str], *, perhaps_sent: bool) -> Iterator[Outcome]:
        """Checks each against the bounds and the present values, sends it, and reads it back. One outcome for each.

        Each has a key, which is the same whenever that operation of that plan is tried. `perhaps_sent` says that an
        earlier attempt at these ended before it gave their outcomes. One that is then found as it was wanted is done,
        not already so, or an undo would pass it over.
        """

    @abstractmethod
    def close(self) -> None: ...
