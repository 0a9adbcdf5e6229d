"""What every component type declares: its common settings, and all that pages and plans need to know of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import FiniteFloat

from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.fields import Identifier, LongText

if TYPE_CHECKING:
    from connections.access import Access

KeptAs = Literal["feed", "input", "asked"]


class Carries(StrEnum):
    """Which of a component's records take a transition."""

    NEW = "new"
    CHANGED = "changed"
    NEW_OR_CHANGED = "new_or_changed"
    UNCHANGED = "unchanged"
    DELETED = "deleted"
    ALL = "all"
    UNMATCHED = "unmatched"


@dataclass(frozen=True)
class Preset:
    """An entry of the editor's palette."""

    id: str
    """The id of a component that is added from it, before any number."""
    settings: Mapping[str, Any] = field(default_factory=dict)


class Position(Declaration):
    x: FiniteFloat
    """From the canvas's left edge."""
    y: FiniteFloat
    """From the canvas's top edge."""


class Call(Declaration):
    """A component's use of another line."""

    line: str
    revision: str
    variables: Mapping[str, str]


class Component(Declaration):
    id: Identifier
    """Names the component in transitions, messages and reports."""
    type: str
    name: str = ""
    """The name that pages show."""
    description: LongText = ""
    """What the component is for."""
    follow_one_link: bool = False
    """A record takes only the first transition whose condition is true, instead of all of them."""
    position: Position | None = None
    """The place on the canvas."""

    tabs: ClassVar = {"General": ["id", "name", "follow_one_link"], "Description": ["description"]}
    family: ClassVar[str]
    icon: ClassVar[str]
    """The name of a Bootstrap icon."""
    palette_group: ClassVar[str]
    keeps_base: ClassVar[bool] = False
    """It compares its records with a base snapshot, and its transitions may say what they carry."""
    reads_files: ClassVar[bool] = False
    """Its `path` names files to read: the line's own, or those of its `connection`."""
    uses_tables: ClassVar[bool] = False
    """Its `table` names one of its `connection`."""
    makes_plans: ClassVar[bool] = False
    """It changes the system of its `connection` by a plan."""
    package: ClassVar[str] = ""
    """For a type that makes plans: the `key` of the package that its connection must have."""
    calls_lines: ClassVar[bool] = False
    """It runs the line that its `line`, `revision` and `variables` name."""
    takes_input: ClassVar[bool] = False
    """It stands for the records of a calling line."""
    takes_secondary: ClassVar[bool] = False
    """Its `secondary` names the component whose transition brings records to look up, rather than to pass on."""
    gives_unmatched: ClassVar[bool] = False
    """Its transitions may carry the secondary records that matched nothing, which its `Processor.unmatched` gives."""
    kept_as: ClassVar[KeptAs] = "feed"
    """For a source, what a run keeps for a replay: all that its `Feed` gives, all that its `Input` gives, or only what
    it asks of the run's intake and host, if it reads nothing else."""

    @classmethod
    def can_carry(cls) -> tuple[Carries, ...]:
        """What a transition that leaves it may carry."""
        compared = (Carries.NEW, Carries.CHANGED, Carries.NEW_OR_CHANGED, Carries.DELETED, Carries.UNCHANGED)
        unmatched = (Carries.UNMATCHED,) if cls.gives_unmatched else ()
        return (*(compared if cls.keeps_base else ()), Carries.ALL, *unmatched)

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("type", "position")

    @classmethod
    def presets(cls) -> list[Preset]:
        """The palette's entries for this type, if it is to have others than a single one with no settings."""
        return []

    @classmethod
    def title_for(cls, settings: Mapping[str, Any]) -> str:
        """What pages call a component of this type, whose settings may be incomplete."""
        return cls.title()

    @classmethod
    def settings_before(cls, settings: Mapping[str, Any], path: Path) -> dict[str, Any] | None:
        """For a type that works in stages: the settings of those that records pass before the one at `path`."""
        return None

    @classmethod
    def suggestions(cls, settings: Mapping[str, Any], access: "Access") -> dict[str, list[str]]:
        """For a type that makes plans: by setting, the names that its connection offers. Settings may be missing."""
        return {}

    def call(self) -> Call | None:
        return None

    def secondary_input(self) -> str:
        """The `secondary` of a type that takes one."""
        return ""

    def load_path(self) -> str:
        """The path of the load that it adds to, if any: a base that several components fill and other lines read."""
        return ""

    def check_connection(self, access: "Access") -> None:
        """For a type that makes plans: raises `AccessError` if the connection's settings rule them out."""

    def encrypts(self) -> bool:
        """Whether every table of a run with this component must be encrypted."""
        return False
