"""What every action of an update declares."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from collectorweb.declarations.base import Declaration, Path
from lines.engine.batch import Batch
from lines.engine.checks import ATTRIBUTE_KINDS
from lines.engine.errors import Problem
from lines.engine.macros import Macro
from lines.engine.schema import Schema
from lines.engine.step import Step

Change = Callable[[Batch], Batch]


@dataclass(frozen=True)
class Place:
    """Where an action stands in a run."""

    step: Step
    path: Path
    before: Schema
    after: Schema

    def macro(self, text: str) -> Macro:
        return Macro(self.step, text, *self.path, "value")


class Action(Declaration):
    action: str
    description: str = ""
    """What the action is for."""

    def attributes_set(self) -> set[str]:
        return {setting.text for setting in self.settings() if setting.kind in ATTRIBUTE_KINDS}

    @abstractmethod
    def schema_after(self, schema: Schema) -> Schema: ...

    @abstractmethod
    def problems(self, schema: Schema, step: Step) -> Iterator[Problem]: ...

    @abstractmethod
    def start(self, place: Place) -> Change: ...
