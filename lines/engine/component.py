"""What a component type declares, and what it does in a run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from pydantic import FiniteFloat

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Identifier, LongText
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.schema import Schema

if TYPE_CHECKING:
    from lines.engine.definition import Carries
    from lines.engine.step import Step

ORDINAL = "ordinal"
"""A hidden column by which a `Dispatcher` numbers the records that it serves."""


class Processor:
    """A filter or target at work. What it emits must never depend on how its input is cut into batches."""

    def open(self) -> None:
        """Called before any record of the run moves."""

    def write(self, batch: Batch) -> Iterable[Batch]:
        """Takes records and gives those that leave now, each with the ORDER of the record that set it off."""
        return [batch]

    def flush(self) -> Iterable[Batch]:
        """Gives the records held back, at the end of the data."""
        return []

    def skip(self) -> None:
        """Called instead of `flush` and `terminate` when a data filter did not run this path."""

    def terminate(self) -> None:
        """Called when every component has been flushed without an error."""

    def dispose(self) -> None:
        """Called last, whatever happened."""


class Dispatcher(Processor, ABC):
    """A processor that takes all its input and then, once flushed, serves its transitions one after another."""

    runs_empty_paths: bool

    @property
    @abstractmethod
    def size(self) -> int:
        """One more than the highest ORDINAL."""

    @abstractmethod
    def serve(self, carries: "Carries") -> Iterator[Batch]: ...


class Feed(ABC):
    """A source at work. Its schema is known before any record is read."""

    schema: Schema

    @abstractmethod
    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        """Gives the records. An uncached join calls it for each main record, which it passes as `parameters`."""

    def terminate(self) -> None:
        """Called when the line has been flushed without an error."""

    def dispose(self) -> None:
        """Called last, whatever happened."""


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
    compares: ClassVar[bool] = False
    """It keeps a base snapshot, and its transitions may say what they carry."""

    @classmethod
    def untabbed(cls) -> tuple[str, ...]:
        return ("type", "position")

    def call(self) -> Call | None:
        return None

    def loads(self) -> str:
        """The path of the ledger load that it adds to, if any."""
        return ""

    def encrypts(self) -> bool:
        """Whether every table of a run with this component must be encrypted."""
        return False

    def problems(self, step: "Step") -> Iterator[Problem]:
        """What is wrong beyond the syntax of its macros, patterns and function names."""
        yield from ()


class Source(Component):
    family: ClassVar = "source"
    takes_input: ClassVar[bool] = False
    """It stands for the records of a calling line."""

    @abstractmethod
    def prepare(self, step: "Step") -> Feed:
        """Finds the input and reads as much of it as its schema needs."""

    @abstractmethod
    def expected_schema(self, step: "Step") -> Schema:
        """What is known of the schema when the input cannot be read."""


class Filter(Component):
    family: ClassVar = "filter"
    keeps_events: ClassVar[bool] = False
    """Its processor sees the events that records arrive with."""

    def secondary_input(self) -> str:
        """The component whose transition brings records to look up, rather than records to pass on."""
        return ""

    def schema_after(self, step: "Step") -> Schema:
        return step.incoming

    @abstractmethod
    def start(self, step: "Step") -> Processor: ...


class Target(Filter):
    """Passes records on unchanged, and stages an output that is delivered after the commit."""

    family: ClassVar = "target"
