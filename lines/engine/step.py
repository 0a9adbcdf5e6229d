"""A component in its place in a run, and the plan that the steps of a line make up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import EVENTS, Batch
from lines.engine.columns import Mask, Rows
from lines.engine.context import LineContext, Tally
from lines.engine.declaration import Carries, Component
from lines.engine.errors import InvalidLine, Problem, SettingError
from lines.engine.events import CONVERSION_ERROR
from lines.engine.graph import Graph
from lines.engine.schema import Schema
from lines.engine.witness import Witness


class Feed(ABC):
    """A source at work. Its schema is known before any record is read."""

    schema: Schema

    @abstractmethod
    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        """Gives the records. An uncached join calls it for each main record, which it passes as `parameters`."""

    def terminate(self) -> None:
        """Called when the line has been flushed without an error."""

    def dispose(self) -> None:
        """Called last, whatever happened."""


class Step:
    """Gives a component its schemas and its context, and takes its events and errors."""

    feed: Feed
    """For a source: its open input."""
    called: "Plan"
    """For a component that calls a line: that line, with the variables that are known before the run."""
    read_secondary: Callable[[Batch | None], Iterator[Batch]]
    """For a component with a secondary input: runs that input, for one main record or for all."""
    witness: "Witness[Step, Plan]" = Witness()

    def __init__(self, line: LineContext, component: Component) -> None:
        self.line = line
        self.run = line.run
        self.component = component
        self.path = line.prefix + component.id
        self.incoming = self.outgoing = Schema()
        self.secondary: Schema | None = None
        self.parameters: Schema | None = None
        """For a source that a join reads: the main records' schema."""
        self.emits = False
        """Whether anything takes the records that leave it."""
        self.narrowed = ""
        """Names a transition on the way here, in any line, that carries only some of a data filter's records."""
        self.reads_encrypted = False
        """For a source: what it reads is stored encrypted, and so the run's tables must be."""
        self.carries_deleted = False
        """Whether one of its transitions carries deleted records."""
        self.carries_unmatched = False
        """Whether one of its transitions carries unmatched secondary records."""
        self.tally = self.run.tallies.setdefault(
            self.path, Tally(len(self.run.tallies), component.type, component.name)
        )

    def schema_of(self, carries: Carries) -> Schema:
        """The schema of the records on a transition that leaves it."""
        if carries is not Carries.UNMATCHED:
            return self.outgoing
        return Schema(open=True, unknown=True) if self.secondary is None else self.secondary

    def placed(self, problem: Problem) -> Problem:
        return problem if problem.component else replace(problem, component=self.path)

    def error(self, message: str, *path: str | int, at: tuple[Batch, int] | None = None) -> SettingError:
        """An error that names this component, the setting, and the record `at` a row of a batch."""
        position = self.run.places.describe(*at) if at else ""
        return SettingError(Problem(f"{position}: {message}" if position else message, path, self.path))

    def raise_event(self, batch: Batch, mask: Mask, name: str, message: str, log: bool = True) -> Batch:
        """Raises an event on the masked records. An event with no name is not raised."""
        if not name or not mask.any():
            return batch
        return self.raise_events(batch, np.flatnonzero(mask), name, message, log)

    def raise_events(
        self, batch: Batch, rows: Rows, names: str | Sequence[str], messages: str | Sequence[str], log: bool = True
    ) -> Batch:
        """Raises one event on each of `rows`."""
        if not len(rows) or not names:
            return batch
        if log:
            self.log_events(batch.take(rows), names, messages)
        known, owners = columns.flatten(batch.get_hidden(EVENTS))
        every = np.concatenate([owners, rows])
        order = np.argsort(every, kind="stable")
        items = pa.concat_arrays([known, _texts(names, len(rows))]).take(order)
        return batch.put_hidden(EVENTS, columns.gather(items, every[order], len(batch)))

    def log_events(self, records: Batch, names: str | Sequence[str], messages: str | Sequence[str]) -> None:
        """Writes an event for each record to the report, and leaves the records alone."""
        texts = _texts(names, len(records)), _texts(messages, len(records))
        self.run.events.write(records, *texts, self.path, self.tally.rank, self.line.zone)

    def raise_run_event(self, name: str, message: str) -> None:
        """Logs an event that belongs to no record."""
        self.log_events(Batch.blank(1), name, message)

    def raise_conversion_errors(self, batch: Batch, attribute: str, errors: Mapping[int, str]) -> Batch:
        if not errors:
            return batch
        self.run.unreadable.add(attribute)
        rows = np.fromiter(errors, np.int64)
        damaged = np.zeros(len(batch), np.bool_)
        damaged[rows] = True
        messages = [f"{attribute}: {reason}" for reason in errors.values()]
        return self.raise_events(batch.damage(damaged), rows, CONVERSION_ERROR, messages)

    def keep(self, batch: Batch, mask: Mask, reason: str = "") -> Batch:
        """Drops the records outside the mask. A damaged one may have been dropped for its damage, so it is lost."""
        self.note_dropped(batch, ~mask)
        self.witness.dropped(self, batch, ~mask, reason)
        return batch.filter(mask)

    def note_dropped(self, batch: Batch, mask: Mask) -> None:
        if not self.run.lost and (lost := batch.damaged & mask).any():
            position = self.run.places.describe(batch, int(lost.argmax())) or "no position"
            self.run.lose(f'a damaged record ({position}) went no further than "{self.path}"')


class Plan:
    """A line with its sources open. It can run if it has no `errors`."""

    graph: Graph

    def __init__(self, line: LineContext) -> None:
        self.line = line
        self.problems: list[Problem] = []
        self.steps: dict[str, Step] = {}

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if not problem.warning]

    @property
    def outgoing(self) -> Schema:
        """The schema at the ending point."""
        end = self.steps.get(self.line.definition.end)
        return end.outgoing if end else Schema(open=True)

    def encrypts(self) -> bool:
        """Whether this line, or one that it calls, asks for the run's tables to be encrypted."""
        return any(
            step.component.encrypts() or step.reads_encrypted or (hasattr(step, "called") and step.called.encrypts())
            for step in self.steps.values()
        )

    def show_to(self, witness: "Witness[Step, Plan]") -> None:
        """Before the line runs: lets a witness see its records, and those of the lines that it calls."""
        self._hand_to_steps(witness)
        witness.meet(self)

    def require_valid(self) -> None:
        if self.errors:
            raise InvalidLine(self.errors)

    def dispose(self) -> None:
        """Closes the sources of a plan that will not be run."""
        for step in self.steps.values():
            if hasattr(step, "feed"):
                step.feed.dispose()
            if hasattr(step, "called"):
                step.called.dispose()

    def _hand_to_steps(self, witness: "Witness[Step, Plan]") -> None:
        for step in self.steps.values():
            step.witness = witness
            if hasattr(step, "called"):
                step.called._hand_to_steps(witness)


def _texts(texts: str | Sequence[str], count: int) -> pa.Array:
    return pa.repeat(texts, count) if isinstance(texts, str) else pa.array(texts, pa.string())
