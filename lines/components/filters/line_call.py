from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal

import pyarrow as pa

from collectorweb.declarations.fields import Macro
from lines.components.calls import CalledLine
from lines.engine import macros
from lines.engine.batch import SILO, Batch
from lines.engine.component import Filter, Processor
from lines.engine.declaration import Call
from lines.engine.errors import Problem
from lines.engine.memory import Memory
from lines.engine.plan import plan_call
from lines.engine.schema import Attribute, Schema
from lines.engine.sequencer import Sequencer
from lines.engine.step import Plan, Step


class LineCall(CalledLine, Filter, title="Line call"):
    """Runs another line as part of this run.

    A line that starts with an input source gets these records, and what leaves its ending point goes on. Any other
    line is run whole once for each record, and the record passes on unchanged.
    """

    type: Literal["line_call"]
    variables: dict[str, Macro] = {}
    """Values for that line's variables. They can use `dataset` if the line is run once for each record."""

    tabs: ClassVar = {"Configuration": ["line", "revision", "variables"]}
    icon: ClassVar = "box-seam"
    calls_lines: ClassVar = True

    def call(self) -> Call:
        return Call(line=self.line, revision=self.revision, variables=self.variables)

    def schema_after(self, step: Step) -> Schema:
        return step.called.outgoing if step.called.line.definition.takes_input else step.incoming

    def problems(self, step: Step) -> Iterator[Problem]:
        called = step.called.line.definition
        if called.takes_input and not called.end and step.emits:
            yield Problem(f'"{self.line}" has no ending point, so no record would go on. Give it one.', ("line",))

    def attributes_set(self, step: Step) -> frozenset[str]:
        """What a line does to the records that it is given is told by its own components."""
        return frozenset()

    def start(self, step: Step) -> Processor:
        return _StreamingCall(step) if step.called.line.definition.takes_input else _ForEachRecord(self, step)


class _StreamingCall(Processor):
    def __init__(self, step: Step) -> None:
        self._silo = pa.scalar(step.line.config["siloName"])
        self._sequencer = Sequencer(step.called)

    def open(self) -> None:
        self._sequencer.open()

    def write(self, batch: Batch) -> Iterable[Batch]:
        # The records stay in this line's silo, though the called line's own would start as its id.
        return self._sequencer.write(batch.put_hidden(SILO, batch.get_hidden(SILO).fill_null(self._silo)))

    def flush(self) -> Iterable[Batch]:
        return self._sequencer.flush()

    def skip(self) -> None:
        self._sequencer.skip()

    def terminate(self) -> None:
        self._sequencer.terminate()

    def dispose(self) -> None:
        self._sequencer.dispose()


class _ForEachRecord(Processor):
    def __init__(self, call: LineCall, step: Step) -> None:
        self._step = step
        self._first: Plan | None = None
        self._memory = Memory()
        self._macros = {name: macros.Macro(step, text, "variables", name) for name, text in call.variables.items()}

    def write(self, batch: Batch) -> Iterable[Batch]:
        values = {}
        for name, macro in self._macros.items():
            batch, column = macro.evaluate(batch, Attribute(name))
            values[name] = column.fill_null("").to_pylist()
        for row in range(len(batch)):
            self._run({name: texts[row] for name, texts in values.items()})
        return [batch]

    def _run(self, variables: dict[str, str]) -> None:
        step = self._step
        plan = plan_call(step, step.called.line.definition, variables, step.run, self._first, self._memory)
        plan.show_to(step.witness)
        for _ in Sequencer(plan).run():
            pass
        self._first = self._first or plan
