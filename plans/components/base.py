"""What the targets that change a system by a plan have in common."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import AttributeName, ConnectionId, Filled
from connections.access import Access
from connections.errors import AccessError
from connections.fulfilment import Action, Wish
from lines.components.sources.connection import connection_errors
from lines.engine.batch import Batch
from lines.engine.component import Processor, Target
from lines.engine.errors import InvalidLine, LineError, Problem
from lines.engine.step import Step
from lines.engine.values import as_text
from plans.components.packages import access_for_planning
from plans.wishes import GATHERER, Gathering, LineWish, key_text

Wisher = Callable[[Batch], tuple[Batch, Iterable[tuple[int, Wish]]]]
"""Takes records. Gives them with the events of its macros, and their wishes, each with its record's row."""


class FulfilTarget(Target):
    """A type declares its settings, and turns records into wishes. The run makes the plan once all have come."""

    connection: Annotated[ConnectionId, Filled]
    """The connection, which an admin must have granted to whoever publishes the line."""
    record_key: AttributeName = Field("", title="Record key")
    """The attribute by which a record's history finds its operations. The default is the key of the line's data
    filter, if there is one with a single attribute."""
    gets: Literal["auto", "everything", "changes"] = Field("auto", title="Each run brings")
    """With `everything`, what the newest run no longer asks for is dropped. With `changes`, unfinished work is carried
    into the next plan. `auto` is `changes` behind a transition that carries only some of a data filter's records."""

    tabs: ClassVar = {"Connection": ["connection"], "Plan": ["record_key", "gets"]}
    makes_plans: ClassVar = True

    @abstractmethod
    def kinds_of_operation(self) -> Collection[Action]:
        """The kinds of operation that the connection must allow."""

    @abstractmethod
    def wisher(self, step: Step) -> Wisher:
        """Called before any record moves. It leaves each wish's `record` empty."""

    def problems(self, step: Step) -> Iterator[Problem]:
        if self.record_key:
            yield from step.incoming.lacks(self.record_key, "record_key")
            if step.incoming[self.record_key].multivalued and not step.incoming[self.record_key].inferred:
                message = f'"{self.record_key}" is a list, and a key is one value. Declare it as single.'
                yield Problem(message, ("record_key",))
        if self.gets == "auto" and not step.narrowed and {"change", "changed_attributes"} <= set(step.incoming.names):
            message = (
                "A data filter marks these records, so a condition may let only the changed ones act. "
                "Choose `changes` if so, or unfinished work would be dropped. Otherwise choose `everything`."
            )
            yield Problem(message, ("gets",))
        try:
            with connection_errors(step, self.connection):
                self.check_connection(access_for_planning(step, self.connection))
        except LineError as error:
            # An admin may yet create, grant or change the connection.
            message = error.problems[0].message if isinstance(error, InvalidLine) else str(error)
            yield Problem(message, warning=step.run.checking)

    def check_connection(self, access: Access) -> None:
        if access.package.key != self.package:
            raise AccessError(f"It is of the kind {access.package.title()}. Choose another connection.")
        for action in self.kinds_of_operation():
            access.check_fulfillable(action)

    def start(self, step: Step) -> Processor:
        return _Wishing(self, step)

    def gets_only_changes(self, step: Step) -> bool:
        return bool(step.narrowed) if self.gets == "auto" else self.gets == "changes"

    def key_attribute(self, step: Step) -> str:
        if self.record_key:
            return self.record_key
        keys = {tuple(getattr(item, "unique", ())) for item in step.line.definition.components if item.keeps_base}
        names = keys.pop() if len(keys) == 1 else ()
        return names[0] if len(names) == 1 and names[0] in step.incoming else ""


class _Wishing(Processor):
    def __init__(self, target: FulfilTarget, step: Step) -> None:
        self._step = step
        self._connection = target.connection
        self._wisher = target.wisher(step)
        self._key = target.key_attribute(step)
        self._lasts = target.gets_only_changes(step)

    def write(self, batch: Batch) -> Iterable[Batch]:
        step = self._step
        batch, wishes = self._wisher(batch)
        in_order = sorted(wishes, key=lambda made: made[0])
        step.run.intake.wished(step, batch, in_order)
        gathering = step.run.gatherers.get(GATHERER)
        if isinstance(gathering, Gathering):  # A preview and the debugger have none.
            keys, damaged = self._keys(batch), batch.damaged
            run = int(step.run.run_id or 0)
            made = [
                LineWish(replace(wish, record=keys[row]), step.path, run, self._lasts, bool(damaged[row]), self._key)
                for row, wish in in_order
            ]
            gathering.add(step, self._connection, made)
        return [batch]

    def _keys(self, batch: Batch) -> list[str]:
        if not self._key:
            return [""] * len(batch)
        return list(map(key_text, as_text(batch[self._key], self._step.line.zone).to_pylist()))
