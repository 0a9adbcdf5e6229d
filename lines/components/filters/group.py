from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np

from collectorweb.declarations.fields import AttributeName, Filled, Macro
from lines.engine import columns, lists, macros
from lines.engine.batch import ORDER, Batch, concat
from lines.engine.code import macro_expression
from lines.engine.columns import Mask
from lines.engine.component import Filter, Processor
from lines.engine.errors import Problem
from lines.engine.gather import gather
from lines.engine.schema import Attribute, Schema
from lines.engine.spool import Spool
from lines.engine.step import Step


class Group(Filter, title="Group"):
    """Gathers the records that share a criterion into one record."""

    type: Literal["group"]
    criterion: Annotated[Macro, Filled]
    """A new group starts whenever this value changes."""
    sorted: bool = True
    """Each group's records arrive together; a value that returns later raises `unsorted input`.

    When this is off, groups are gathered in any order, and leave at the end in the order of their first records.
    """
    aggregate: list[AttributeName] = []
    """The attributes whose values are collected into lists. The others come from the group's first record."""

    tabs: ClassVar = {"Criterion": ["criterion", "sorted"], "Aggregation": ["aggregate"]}
    icon: ClassVar = "collection"

    def schema_after(self, step: Step) -> Schema:
        tag = step.path if len(set(self.aggregate)) > 1 else ""
        return step.incoming.put(*(replace(step.incoming[n], multivalued=True, aligned=tag) for n in self.aggregate))

    def problems(self, step: Step) -> Iterator[Problem]:
        for index, name in enumerate(self.aggregate):
            yield from step.incoming.lacks(name, "aggregate", index)

    def attributes_set(self, step: Step) -> frozenset[str]:
        return frozenset(self.aggregate)

    def start(self, step: Step) -> Processor:
        return _Consecutive(self, step) if self.sorted else _AnyOrder(self, step)


class _Grouper(Processor):
    def __init__(self, group: Group, step: Step) -> None:
        self._step = step
        self._criterion = macros.Macro(step, group.criterion, "criterion")
        self._deciding = step.line.script.reach(macro_expression(group.criterion)).attributes
        self._aggregated = list(dict.fromkeys(group.aggregate))
        self._open: list[Batch] = []
        """The records of the group that has not ended yet."""

    def _criteria(self, batch: Batch) -> tuple[Batch, list[str]]:
        batch, values = self._criterion.evaluate(batch, Attribute("criterion"))
        if batch.damaged.any():
            # A record whose criterion lost a part may disappear in a group that is not its own.
            parts = [values, *(batch[name] for name in self._deciding.intersection(batch.columns))]
            self._step.note_dropped(batch, np.any([columns.empty(part) for part in parts], axis=0))
        return batch, values.fill_null("").to_pylist()

    def _take(self, batch: Batch, starts: Mask) -> Iterator[Batch]:
        """Gives the groups that end because a record of `starts` begins another."""
        if not starts.any():
            self._open.append(batch)
            return
        first_rows = np.flatnonzero(starts)
        last = int(first_rows[-1])
        carried = sum(map(len, self._open))
        ended, self._open = [*self._open, batch.slice(0, last)], [batch.slice(last)]
        if carried + last:
            groups = np.cumsum(np.concatenate([np.zeros(carried, np.bool_), starts[:last]])) - (not carried)
            gathered = self._gather(concat(ended), groups)
            triggers = first_rows[-len(gathered) :]
            yield gathered.put_hidden(ORDER, batch.hidden[ORDER].take(triggers)) if ORDER in batch.hidden else gathered

    def _finish(self) -> Iterator[Batch]:
        if self._open:
            records = concat(self._open)
            yield self._gather(records, np.zeros(len(records), np.int64))

    def _gather(self, records: Batch, groups: columns.Rows) -> Batch:
        count = int(groups[-1]) + 1
        firsts = np.searchsorted(groups, np.arange(count))
        records = self._step.witness.gathered(self._step, records, firsts[groups], self._aggregated)
        gathered = records.take(firsts).drop_hidden(ORDER)
        if self._aggregated:
            collected = lists.collect([records[name] for name in self._aggregated], groups, count)
            gathered = Batch(gathered.columns | dict(zip(self._aggregated, collected, strict=True)), gathered.hidden)
        return gathered.damage(columns.any_per_row(records.damaged, groups, count))


class _Consecutive(_Grouper):
    def open(self) -> None:
        self._current: str | None = None
        self._seen: set[str] = set()

    def write(self, batch: Batch) -> Iterator[Batch]:
        batch, criteria = self._criteria(batch)
        starts, returning = np.zeros(len(batch), np.bool_), np.zeros(len(batch), np.bool_)
        for row, criterion in enumerate(criteria):
            if criterion != self._current:
                self._current, starts[row], returning[row] = criterion, True, criterion in self._seen
                self._seen.add(criterion)
        message = "An earlier group had this criterion. Sort the source by it, or turn sorted off."
        return self._take(self._step.raise_event(batch, returning, "unsorted input", message), starts)

    def flush(self) -> Iterator[Batch]:
        self._seen.clear()
        return self._finish()


class _AnyOrder(_Grouper):
    def open(self) -> None:
        self._numbers: dict[str, int] = {}
        self._groups: list[int] = []
        self._records = Spool(self._step.run.spill)

    def write(self, batch: Batch) -> list[Batch]:
        batch, criteria = self._criteria(batch)
        self._groups += [self._numbers.setdefault(value, len(self._numbers)) for value in criteria]
        self._records.append(batch.to_arrow(self._step.incoming))
        return []

    def flush(self) -> Iterator[Batch]:
        groups, self._groups = np.array(self._groups, np.int64), []
        self._numbers.clear()
        order = np.argsort(groups, kind="stable")
        starts, done = np.diff(groups[order], prepend=-1) != 0, 0
        for stored in gather(self._records, self._records.schema, order, self._step.run.spill):
            yield from self._take(Batch.from_arrow(stored, self._step.incoming), starts[done : done + len(stored)])
            done += len(stored)
        yield from self._finish()

    def dispose(self) -> None:
        self._records.close()
