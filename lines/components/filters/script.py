from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from collectorweb.declarations.fields import FunctionName, HookName
from lines.components.declared import DeclaredAttribute, declaration_problems, with_declared
from lines.engine.batch import Batch
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.macros import Function
from lines.engine.schema import Schema
from lines.engine.step import Step


class ScriptFilter(Filter, title="Script filter"):
    """Changes, drops or adds records with functions of the line's script."""

    type: Literal["script"]
    on_init: HookName = ""
    """Called once, before the first record."""
    on_write: FunctionName = ""
    """Called on each record. Returning false drops the record."""
    on_flush: FunctionName = ""
    """Called on an empty `dataset` at the end of the data. While it returns true, that record is sent on."""
    on_terminate: HookName = ""
    """Called when the line has ended without an error."""
    on_dispose: HookName = ""
    """Called last, whatever happened."""
    attributes: list[DeclaredAttribute] = []
    """The attributes that the functions add."""

    tabs: ClassVar = {
        "Functions": ["on_init", "on_write", "on_flush", "on_terminate", "on_dispose"],
        "Attributes": ["attributes"],
    }
    icon: ClassVar = "braces"

    def schema_after(self, step: Step) -> Schema:
        schema = with_declared(step.incoming, self.attributes)
        return Function(step, self.on_flush).extend(Function(step, self.on_write).extend(schema))

    def problems(self, step: Step) -> Iterator[Problem]:
        return declaration_problems(step.incoming, self.attributes)

    def attributes_set(self, step: Step) -> frozenset[str] | None:
        return Function(step, self.on_write).attributes_set()

    def start(self, step: Step) -> Processor:
        return _Script(self, step)


class _Script(Processor):
    def __init__(self, script: ScriptFilter, step: Step) -> None:
        self._step = step
        self._on_write = script.on_write
        self._functions = {name: Function(step, getattr(script, name), name) for name in script.tabs["Functions"]}

    def open(self) -> None:
        self._functions["on_init"].call_once()

    def write(self, batch: Batch) -> Iterable[Batch]:
        step, call = self._step, f"{self._on_write}()"
        after, kept = self._functions["on_write"].call(batch.conform(step.outgoing))
        if self._on_write:
            step.witness.tested(step, call, ("on_write",), batch, np.arange(len(batch)), kept)
        return [step.keep(after, kept, f"{call} returned false")]

    def understudy(self, step: Step) -> Processor:
        return _KeepingAll(step, Function(step, self._on_write, "on_write"))

    def flush(self) -> Iterable[Batch]:
        return self._functions["on_flush"].produce(self._step.outgoing, "flush")

    def terminate(self) -> None:
        self._functions["on_terminate"].call_once()

    def dispose(self) -> None:
        self._functions["on_dispose"].call_once()


@dataclass
class _KeepingAll(Processor):
    step: Step
    on_write: Function

    def write(self, batch: Batch) -> Iterable[Batch]:
        after, kept = self.on_write.call(batch.conform(self.step.outgoing))
        # The function may have given up on a record before it set anything.
        return [after.damage(~kept)]
