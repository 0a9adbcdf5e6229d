"""The answer to what is hidden in one line."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property

from collectorweb import registry
from collectorweb.declarations.wording import listed
from collectorweb.sensitive.names import folded, is_among
from collectorweb.sensitive.refusal import Withheld

_MOST_NAMES_TOLD = 5


@dataclass(frozen=True)
class Hiding:
    """It is false if the line has nothing that is hidden. `hides` answers for the marked names even then."""

    marks: frozenset[str] = frozenset()
    """Their folded names."""
    folded_names: frozenset[str] = frozenset()
    """Those of the marks, and of what is made from them."""
    present: frozenset[str] = frozenset()
    """The hidden attributes that the line has, as it spells them."""
    revealing: frozenset[str] = frozenset()
    """The paths at which the presence or order of a record tells of a hidden value. All is hidden there."""
    testing: frozenset[str] = frozenset()
    """The paths of the components that work with a hidden value."""
    plain_events: frozenset[tuple[str, str]] = frozenset()
    """Each path with an event that depends on no hidden value, though that component tests one."""
    in_loads: frozenset[tuple[str, str]] = frozenset()
    """Each load's path with a field or an extra attribute that is filled from a hidden attribute."""
    documents: tuple[str, ...] = field(default=(), compare=False)
    """The texts of the revisions, in which an event's name is found unless a script has put it together."""
    has_been_read: bool = True
    """Some run has opened a source, so it is known what the line has."""

    def __bool__(self) -> bool:
        return bool(self.present)

    def hides(self, name: str, path: str = "") -> bool:
        """`path` is that of the component or the comparison at which the record is seen."""
        if path in registry.load_paths:  # A load has names of its own.
            return (path, folded(name)) in self.in_loads or is_among(name, self.marks) or self.reveals(path)
        return is_among(name, self.folded_names) or self.reveals(path)

    def reveals(self, path: str) -> bool:
        return is_within(path, self.revealing)

    def is_telling(self, path: str, event: str = "") -> bool:
        """Whether it says something of a hidden value that this component dropped a record, or raised this event."""
        return self.reveals(path) or (path in self.testing and (path, event) not in self.plain_events)

    def require_nothing_hidden(self, what: str) -> None:
        """`what` starts a sentence, such as "A replay"."""
        if self:
            raise Withheld(f"{what} is not open to you, as the line has {self.in_words}.")

    @property
    def names(self) -> list[str]:
        """Those that are `present`, each in one spelling."""
        return sorted({folded(name): name for name in sorted(self.present, reverse=True)}.values())

    @property
    def in_words(self) -> str:
        names = self.names
        more = ["others"] if len(names) > _MOST_NAMES_TOLD else []
        return f"the sensitive attribute{'s' * (len(names) > 1)} {listed([*names[:_MOST_NAMES_TOLD], *more])}"

    @cached_property
    def digest(self) -> str:
        """Differs whenever something else is hidden."""
        parts = (
            self.marks,
            self.folded_names,
            self.present,
            self.revealing,
            self.testing,
            self.plain_events,
            self.in_loads,
        )
        return hashlib.sha256(json.dumps([sorted(part) for part in parts]).encode()).hexdigest()[:20]


NOTHING = Hiding()


def is_within(path: str, paths: frozenset[str] | set[str]) -> bool:
    """Whether it is one of these, or lies in a line that one of them calls."""
    levels = path.split("/")
    return bool(paths) and any("/".join(levels[:count]) in paths for count in range(1, len(levels) + 1))
