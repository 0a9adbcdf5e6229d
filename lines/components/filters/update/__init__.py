from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import FunctionName
from lines.components.declared import DeclaredAttribute, declaration_problems, with_declared
from lines.components.filters.update.action import Place
from lines.components.filters.update.attributes import Add, Delete, Duplicate, Rename
from lines.components.filters.update.lists import AddValue, Clean, FilterValues, ReplaceValues
from lines.components.filters.update.values import Default, Modify, Replace, SetSilo, ToDate
from lines.engine.batch import Batch
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.macros import Function
from lines.engine.schema import Schema
from lines.engine.step import Step

AnyAction = Annotated[
    Add
    | Modify
    | Replace
    | Default
    | SetSilo
    | ToDate
    | Delete
    | Rename
    | Duplicate
    | Clean
    | AddValue
    | FilterValues
    | ReplaceValues,
    Field(discriminator="action"),
]


class Update(Filter, title="Update"):
    """Changes each record by a list of actions, and then by a function."""

    type: Literal["update"]
    actions: list[AnyAction] = []
    """What to do, in order."""
    function: FunctionName = ""
    """A function of the line's script, called on each record after the actions."""
    attributes: list[DeclaredAttribute] = []
    """The attributes that the function adds."""

    tabs: ClassVar = {"Updates": ["actions", "function"], "Attributes": ["attributes"]}
    icon: ClassVar = "pencil-square"

    @classmethod
    def settings_before(cls, settings: Mapping[str, Any], path: Path) -> dict[str, Any]:
        before = path[1] if path[0] == "actions" and isinstance(path[1], int) else None
        return {"actions": settings.get("actions", [])[:before]}

    def schemas(self, incoming: Schema) -> list[Schema]:
        """The schema before each action, and after the last."""
        schemas = [incoming]
        for action in self.actions:
            schemas.append(action.schema_after(schemas[-1]))
        return schemas

    def schema_after(self, step: Step) -> Schema:
        return Function(step, self.function).extend(with_declared(self.schemas(step.incoming)[-1], self.attributes))

    def problems(self, step: Step) -> Iterator[Problem]:
        schemas = self.schemas(step.incoming)
        for index, action in enumerate(self.actions):
            for problem in action.problems(schemas[index], step):
                yield replace(problem, path=("actions", index, *problem.path))
        yield from declaration_problems(schemas[-1], self.attributes)

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        by_function = Function(step, self.function).attributes_set()
        return None if by_function is None else by_function.union(*(item.attributes_set() for item in self.actions))

    def start(self, step: Step) -> Processor:
        return _Updater(self, step)


class _Updater(Processor):
    def __init__(self, update: Update, step: Step) -> None:
        schemas = update.schemas(step.incoming)
        self._update = update
        self._outgoing = step.outgoing
        self._function = Function(step, update.function, "function")
        self._changes = [
            action.start(Place(step, ("actions", index), schemas[index], schemas[index + 1]))
            for index, action in enumerate(update.actions)
        ]

    def understudy(self, step: Step) -> Processor:
        return _Updater(self._update, step)

    def write(self, batch: Batch) -> Iterable[Batch]:
        for change in self._changes:
            batch = change(batch)
        return [self._function.call(batch.conform(self._outgoing))[0]]
