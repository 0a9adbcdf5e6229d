from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from collectorweb.declarations.fields import Filled, Macro
from collectorweb.declarations.wording import did_you_mean, listed
from connections.access import Access
from connections.errors import AccessError
from connections.fulfilment import Action, Wish
from connections.settings.http_operations import HttpBounds
from lines.components.targets.macros import TextMacro
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.step import Step
from plans.components.base import FulfilTarget, Wisher
from plans.components.packages import package_of


class HttpTarget(FulfilTarget, title="HTTP target"):
    """Plans a request for each record, such as one that opens a ticket, from the operations of an HTTP connection.

    A request that equals the last one done for its record is left out.
    """

    type: Literal["http_target"]
    operation: Annotated[str, Filled]
    """The name of one that an admin has declared on the connection."""
    values: dict[Annotated[str, Filled], Macro] = {}
    """For each of the operation's placeholders, its name and what to put there, such as login and `{dataset.uid}`."""

    tabs: ClassVar = {"Connection": ["operation", "values"]}
    icon: ClassVar = "send"
    package: ClassVar = "http"

    def check_connection(self, access: Access) -> None:
        super().check_connection(access)
        if isinstance(bounds := access.package, HttpBounds) and not bounds.operation(self.operation):
            raise AccessError(bounds.no_such_operation(self.operation))

    def kinds_of_operation(self) -> Collection[Action]:
        return [Action.REQUEST]

    @classmethod
    def suggestions(cls, settings: Mapping[str, Any], access: Access) -> dict[str, list[str]]:
        if not isinstance(bounds := access.package, HttpBounds):
            return {}
        chosen = bounds.operation(str(settings.get("operation", "")))
        return {
            "operation": [each.name for each in bounds.operations],
            "values": chosen.placeholder_names() if chosen else [],
        }

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        bounds = package_of(step, self.connection)
        if not (declared := isinstance(bounds, HttpBounds) and bounds.operation(self.operation)):
            return
        names = declared.placeholder_names()
        if lacking := [name for name in names if name not in self.values]:
            yield Problem(f'"{self.operation}" needs a value for {listed(lacking)}.', ("values",))
        for name in self.values:
            if name not in names:
                hint = did_you_mean(name, names) or f" It has {listed(names)}."
                yield Problem(f'"{self.operation}" has no placeholder "{name}".{hint}', ("values", name))

    def wisher(self, step: Step) -> Wisher:
        macros = {name: TextMacro(step, text, "values", name) for name, text in self.values.items()}

        def wishes(batch: Batch) -> tuple[Batch, Iterable[tuple[int, Wish]]]:
            rows, columns = np.arange(len(batch)), {}
            for name, macro in macros.items():
                batch, columns[name] = macro.evaluate(batch, rows)
            values = ({name: column[row] for name, column in columns.items()} for row in range(len(batch)))
            return batch, enumerate(Wish(Action.REQUEST, self.operation, each) for each in values)

        return wishes
