"""The nearest thing to a draft that the engine can plan, so that one unfinished setting does not blind the editor."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from pydantic import ValidationError

from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.wording import explain
from lines.components import REGISTRY, component_type, not_installed
from lines.components.document import Data
from lines.editor.structure import is_source
from lines.engine.batch import Batch
from lines.engine.component import Filter, Processor, Source
from lines.engine.declaration import Component
from lines.engine.definition import LineDefinition, Transition
from lines.engine.errors import Problem
from lines.engine.schema import Schema
from lines.engine.step import Feed, Step

D = TypeVar("D", bound=Declaration)


class _NoRecords(Feed):
    schema = Schema(open=True)

    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        return iter(())


class _UnfinishedSource(Source):
    def prepare(self, step: Step) -> Feed:
        return _NoRecords()

    def expected_schema(self, step: Step) -> Schema:
        return _NoRecords.schema


class _UnfinishedFilter(Filter):
    secondary: str = ""

    tabs: ClassVar = {"Source": ["secondary"]}
    keeps_base: ClassVar = True

    def secondary_input(self) -> str:
        return self.secondary

    def start(self, step: Step) -> Processor:
        return Processor()


@dataclass(frozen=True)
class Sketch:
    definition: LineDefinition | None
    """None while the line has no source."""
    problems: list[Problem]
    """What is wrong with the settings themselves."""

    @classmethod
    def of(cls, document: Data) -> "Sketch":
        problems: list[Problem] = []
        components = [_component(document, item, problems) for item in document["components"]]
        transitions = []
        for index, item in enumerate(document["transitions"]):
            transition, faults = mended(Transition, item)
            problems += [Problem(message, ("transitions", index, *path)) for path, message in faults]
            transitions.append(transition)
        sources = [item["id"] for item in document["components"] if is_source(document, item)]
        if not sources:
            return cls(None, problems)
        if not document.get("start"):
            problems.append(Problem("Choose the source that the line starts at.", ("start",)))
        whole = {"start": document.get("start") or sources[0], "components": components, "transitions": transitions}
        definition, faults = mended(LineDefinition, document | whole)
        return cls(definition, [Problem(message, path) for path, message in faults] + problems)


def mended(model: type[D], data: Data) -> tuple[D | None, list[tuple[Path, str]]]:
    """A declaration without the settings and list items that are at fault, if the rest is enough. And those faults."""
    try:
        return model.model_validate(data), []
    except ValidationError as error:
        faults = list(explain(error, model))
    wrong = {path[:2] if len(path) > 1 and isinstance(path[1], int) else path[:1] for path, _ in faults}
    rest = {
        key: [item for at, item in enumerate(value) if (key, at) not in wrong] if isinstance(value, list) else value
        for key, value in data.items()
        if (key,) not in wrong
    }
    return (mended(model, rest)[0] if rest != data else None), faults


def _component(document: Data, data: Data, problems: list[Problem]) -> Component:
    if data["type"] not in REGISTRY:
        problems.append(Problem(not_installed(data["type"]), (), data["id"]))
        component, faults = None, list[tuple[Path, str]]()
    else:
        component, faults = mended(component_type(data["type"]), data)
    problems += [Problem(message, path, data["id"]) for path, message in faults]
    if component:
        return component
    if is_source(document, data):
        return _UnfinishedSource(id=data["id"], type=data["type"])
    return _UnfinishedFilter(id=data["id"], type=data["type"], secondary=str(data.get("secondary", "")))
