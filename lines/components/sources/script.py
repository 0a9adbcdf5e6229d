from collections.abc import Generator
from typing import Annotated, ClassVar, Literal

from collectorweb.declarations.fields import Filled, FunctionName, HookName
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine.macros import Function
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step


class ScriptSource(RecordSource, title="Script source"):
    """Makes records with functions of the line's script."""

    type: Literal["script_source"]
    on_init: HookName = ""
    """Called once, before the first record."""
    on_read: Annotated[FunctionName, Filled]
    """Fills `dataset` and returns true, or returns false at the end."""
    on_reset: HookName = ""
    """Called before the records are read again, which a join with no cache does for each of its main records."""
    on_terminate: HookName = ""
    """Called when the line has ended without an error."""
    on_dispose: HookName = ""
    """Called last, whatever happened."""

    tabs: ClassVar = {"Functions": ["on_init", "on_read", "on_reset", "on_terminate", "on_dispose"]}
    icon: ClassVar = "braces"
    kept_as: ClassVar = "asked"

    def open(self, step: Step) -> Input:
        return _ScriptInput(self, step)


class _ScriptInput(Input):
    repeatable: ClassVar = False
    label = "The script"

    def __init__(self, source: ScriptSource, step: Step) -> None:
        self._source = source
        self._step = step
        self._started = False
        self._read = Function(step, source.on_read, "on_read")
        # Text that still has to be split or read by a pattern is assigned as it is.
        filled = (
            Attribute(item.column or item.name)
            if item.format or item.separator
            else Attribute(item.column or item.name, item.type, item.multivalued)
            for item in source.attributes
        )
        self.schema = self._read.extend(Schema().put(*filled))

    def pieces(self, most: int | None) -> Generator[Piece]:
        hook, self._started = "on_reset" if self._started else "on_init", True
        self._call(hook)
        yield from map(Piece, self._read.produce(self.schema, "read", most))

    def terminate(self) -> None:
        self._call("on_terminate")

    def dispose(self) -> None:
        self._call("on_dispose")

    def _call(self, hook: str) -> None:
        if self._started:
            Function(self._step, getattr(self._source, hook), hook).call_once()
