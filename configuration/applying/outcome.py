"""What an apply did or would do, and all that stands in its way."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto

from configuration.documents import Data
from configuration.kinds.base import Kind
from lines.editor.differences import Difference


class Mode(Enum):
    APPLY = auto()
    PLAN = auto()
    CHECK = auto()
    """As a plan, but a missing secret is no error, so that it can run where there is none."""


class Leave(StrEnum):
    """What `apply` does only when it is told to. The value is the name of the flag."""

    REMOVE = "remove"
    REMOVE_MOST = "remove-most"
    OVERWRITE = "overwrite"
    ALLOW_STOPS = "allow-stops"
    MOVE_SECRETS = "move-secrets"
    REPLACE_SECRETS = "replace-secrets"


@dataclass
class Change:
    kind: Kind
    name: str
    before: Data | None
    after: Data | None
    """None if the thing goes."""
    notes: list[str] = field(default_factory=list)
    """What no document shows, such as that a secret is replaced."""

    @property
    def verb(self) -> str:
        return self.kind.removal if self.after is None else "Add" if self.before is None else "Change"

    def __str__(self) -> str:
        return f"{self.verb} {self.kind.title(self.name)}"

    def details(self) -> Iterator[str]:
        """The lines of its file that differ, as in a patch, and the notes."""
        if self.before and self.after:
            signs = {"removed": "- ", "added": "+ ", "same": "  ", "gap": "  "}
            difference = Difference("", *(self.kind.text(each).splitlines() for each in (self.before, self.after)))
            yield from (signs[how] + text for how, text in difference.lines())
        yield from self.notes


@dataclass(frozen=True)
class Objection:
    """Something that happens only with leave."""

    message: str
    leave: Leave


@dataclass
class Outcome:
    changes: list[Change] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    """Those for which no leave was given. The others are among the warnings."""
    warnings: list[str] = field(default_factory=list)
    without_a_file: list[str] = field(default_factory=list)
    """The titles of the things that stay only because their removal was not asked for."""
    applied: bool = False
