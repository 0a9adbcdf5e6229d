"""The conditions of breakpoints. They have a JavaScript context of their own, so they cannot change what a run does."""

from collections.abc import Sequence

import numpy as np

from collectorweb.declarations.base import Setting
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import counted
from lines.components.filters.route import Route
from lines.editor.trials.trial import altered
from lines.engine.batch import Batch
from lines.engine.checks import syntax_problems, usage_warnings
from lines.engine.columns import Mask
from lines.engine.context import LineContext, RunContext
from lines.engine.errors import InvalidLine, LineError
from lines.engine.macros import Condition
from lines.engine.schema import Schema
from lines.engine.step import Plan, Step
from lines.engine.tracing import Kept, Trace


class _Onlooker(Step):
    """Keeps the errors of its code, and writes no event."""

    failures = 0
    first_failure = ""

    def log_events(self, records: Batch, names: str | Sequence[str], messages: str | Sequence[str]) -> None:
        self.failures += len(records)
        if not self.first_failure:
            message = messages if isinstance(messages, str) else messages[0]
            self.first_failure = f"{self.run.places.describe(records, 0)}: {message}"


class Breakpoint:
    """At a transition it sees the records that cross, and at a component both those that enter and those that leave."""

    def __init__(self, plan: Plan, subject: str, condition: str) -> None:
        watched = plan.line.run
        run = RunContext(watched.host, watched.folder, watched.spill, watched.as_of, "debug", places=watched.places)
        line = LineContext(run, altered(plan.line.definition, on_script_error="event"), plan.line.variables)
        line.compiles = plan.line.compiles and plan.line.stateless
        self._kind, _, self._key = subject.partition(":")
        self._plan, self._setting = plan, Setting((), Kind.EXPRESSION, condition)
        self._error = next((problem.message for problem in syntax_problems(line, [self._setting])), "")
        self._step, self._excused = (_Onlooker(line, Route(id="breakpoint", type="route")) for _ in range(2))

    def places(self, trace: Trace) -> list[Kept]:
        if self._kind == "transition":
            return [trace.crossed[int(self._key)]]
        # A data filter's deleted records are seen only on its transitions.
        compares = self._plan.steps[self._key].component.keeps_base
        served = [trace.crossed[link.index] for link in self._plan.graph.leaving[self._key] if compares]
        return [trace.entered[self._key], trace.left[self._key], trace.unmatched[self._key], *served]

    def holds(self, batch: Batch) -> Mask:
        """False for a record on which the condition fails."""
        # Records that are only entering the component may well lack an attribute that it adds.
        step = self._step if set(self._schema().names) <= set(batch.columns) else self._excused
        if not self._error:
            try:
                return Condition(step, self._setting.text).evaluate(batch)[1]
            except LineError as error:
                self._error = error.problems[0].message if isinstance(error, InvalidLine) else str(error)
        return np.zeros(len(batch), np.bool_)

    def problem(self) -> str:
        """Why it may not stop where it was meant to."""
        if self._error:
            return self._error
        seen = self._schema()
        if self._kind == "component":
            step = self._plan.steps[self._key]
            seen = step.incoming.put(*(step.secondary or ()), *seen)
        if warning := next(usage_warnings(self._step.line, [self._setting], seen), None):
            return warning.message
        if self._step.failures:
            return (
                f"It failed {counted(self._step.failures, 'time')}, which counts as false. {self._step.first_failure}"
            )
        return ""

    def _schema(self) -> Schema:
        if self._kind == "component":
            return self._plan.steps[self._key].outgoing
        transition = self._plan.line.definition.transitions[int(self._key)]
        return self._plan.steps[transition.origin].schema_of(transition.carries)
