from collections.abc import Generator, Iterator
from typing import ClassVar, Literal

from collectorweb.declarations.fields import LineMacro
from lines.components.calls import CalledLine
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine.batch import EVENTS, ORDER, Batch
from lines.engine.declaration import Call, KeptAs
from lines.engine.errors import Problem
from lines.engine.sequencer import Sequencer
from lines.engine.step import Step


class LineSource(CalledLine, RecordSource, title="Line source"):
    """Runs another line, and emits the records that leave its ending point. Both commit together."""

    type: Literal["line_source"]
    variables: dict[str, LineMacro] = {}
    """Values for that line's variables."""

    tabs: ClassVar = {"Configuration": ["line", "revision", "variables"]}
    icon: ClassVar = "box-seam"
    calls_lines: ClassVar = True
    kept_as: ClassVar[KeptAs] = "asked"

    def call(self) -> Call:
        return Call(line=self.line, revision=self.revision, variables=self.variables)

    def open(self, step: Step) -> Input:
        return _LineInput(step)

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        called = step.called.line.definition
        if not called.end:
            yield Problem(f'"{self.line}" has no ending point, so no record leaves it. Give it one.', ("line",))
        if called.takes_input:
            yield Problem(f'"{self.line}" starts with an input source. Use a line call for it.', ("line",))


class _LineInput(Input):
    def __init__(self, step: Step) -> None:
        self._step = step
        self._sequencer: Sequencer | None = None
        self.schema = step.called.outgoing
        self.label = f'The line "{step.called.line.definition.id}"'

    def pieces(self, most: int | None) -> Generator[Piece]:
        self._sequencer = Sequencer(self._step.called)
        self._sequencer.open()
        count, last = 0, None
        for batch in self._sequencer.read():
            if most is None or count + len(batch) < most:
                yield self._piece(batch)
            elif last is None:
                # Held back, so that the line runs to its end and its data filters see all their input.
                last = batch
            count += len(batch)
        if last is not None:
            yield self._piece(last)

    def terminate(self) -> None:
        if self._sequencer:
            self._sequencer.terminate()

    def dispose(self) -> None:
        if self._sequencer:
            self._sequencer.dispose()

    def _piece(self, batch: Batch) -> Piece:
        return Piece(batch.drop_hidden(EVENTS).drop_hidden(ORDER))
