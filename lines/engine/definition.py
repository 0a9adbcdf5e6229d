"""A line as its document describes it."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, InstanceOf, field_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import ComponentId, Expression, Identifier, LineMacro, LongText, Script
from collectorweb.declarations.wording import did_you_mean
from lines.engine.declaration import Carries as Carries
from lines.engine.declaration import Component, Position
from lines.engine.zones import zone_names

FORMAT = 1
MAX_COMPONENTS = 200
MAX_TRANSITIONS = 1_000
MAX_NOTES = 200
BUILT_IN_VARIABLES = ("runId", "asOf", "siloName")


class Transition(Declaration, title="Transition"):
    """Takes records from one component to the next. Those leaving one component are numbered in their order."""

    origin: ComponentId = Field(alias="from")
    """The component that the records leave."""
    to: ComponentId
    """The component that they enter."""
    carries: Carries = Carries.ALL
    """Which of a data filter's records take this transition. After a join, `unmatched` takes the secondary records
    that matched nothing, and `all` the main ones."""
    condition: Expression = ""
    """Only records for which this is true take the transition."""
    label: str = ""
    """Words that stand for the condition on the canvas."""


class Size(Declaration):
    width: int = Field(ge=40, le=10_000)
    """In the units of a position."""
    height: int = Field(ge=40, le=10_000)
    """The canvas adds to it if the text needs more."""


class Note(Declaration, title="Note"):
    """Words on the canvas. A run takes no notice of them."""

    id: Identifier
    """Tells it from the line's other notes."""
    text: LongText = ""
    """What the note says, as plain text."""
    colour: Literal["yellow", "blue", "green", "red", "grey"] = "yellow"
    """The colour of its paper."""
    position: Position | None = None
    """The place on the canvas."""
    size: Size | None = None
    """How much of the canvas it covers."""


def _known_format(value: object) -> int:
    if str(value) != str(FORMAT):
        raise ValueError(f"This version of Collectorweb reads format {FORMAT}. Upgrade it, or correct the format.")
    return FORMAT


class LineDefinition(Declaration, title="Line"):
    """Components joined by transitions, with one starting source."""

    format: Annotated[Literal[1], BeforeValidator(_known_format)]
    """The version of the line format."""
    id: Identifier
    """Names the line in commands and addresses. Its base snapshots and uploads belong to this id."""
    name: str = ""
    """The name that pages show."""
    description: LongText = ""
    """What the line is for."""
    time_zone: str = "UTC"
    """The zone in which dates without one are read, and in which dates are written."""
    variables: dict[str, str] = {}
    """Text values, with their defaults, that macros and scripts read as `config.name`."""
    scope: LineMacro = ""
    """Base snapshots are kept apart for each value of this macro."""
    on_script_error: Literal["fail", "event"] = "fail"
    """Whether an exception fails the run, or raises `script error` and counts as an empty value."""
    keep_inputs: bool = True
    """Keep what each run reads, encrypted, so that it can be replayed and explained. When this is off, a run of this
    line or of one that calls it keeps nothing."""
    script: Script = ""
    """The line's JavaScript functions. Top-level variables last for the run."""
    start: ComponentId
    """The source that drives the line."""
    end: ComponentId = ""
    """The component whose records go to a calling line, and to `--output`."""
    components: list[InstanceOf[Component]] = Field(min_length=1, max_length=MAX_COMPONENTS)
    """The sources, filters and targets."""
    transitions: list[Transition] = Field([], max_length=MAX_TRANSITIONS)
    """The ways between them."""
    notes: list[Note] = Field([], max_length=MAX_NOTES)
    """What is written on the canvas."""

    @field_validator("notes")
    @classmethod
    def _distinct_ids(cls, notes: list[Note]) -> list[Note]:
        if len({note.id for note in notes}) < len(notes):
            raise ValueError("Two notes have the same id. Give each its own.")
        return notes

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name and name not in zone_names():
            hint = did_you_mean(name, zone_names()) or " Write it like Europe/Paris."
            raise ValueError(f'There is no time zone "{name}".{hint}')
        return name or "UTC"

    @field_validator("variables")
    @classmethod
    def _own_names(cls, variables: dict[str, str]) -> dict[str, str]:
        for name in variables:
            if name in BUILT_IN_VARIABLES:
                raise ValueError(f"config.{name} is set by the run. Give the variable another name.")
            if not name or "=" in name:
                raise ValueError('A variable needs a name, with no "=" in it.')
        return variables

    @cached_property
    def by_id(self) -> dict[str, Component]:
        return {component.id: component for component in self.components}

    @property
    def takes_input(self) -> bool:
        """Whether it works on the records of a calling line."""
        start = self.by_id.get(self.start)
        return start is not None and start.takes_input
