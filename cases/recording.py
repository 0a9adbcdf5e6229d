"""Takes the inputs of a case from a run of the draft on its first records."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from cases.declaration import MAX_RECORDS, Given, GivenAttribute, Record
from cases.outcomes import plain_texts
from collectorweb.errors import Refused
from lines.components.sources.text import TextSource
from lines.engine import columns
from lines.engine.batch import POSITION, Batch
from lines.engine.component import Source
from lines.engine.schema import Type
from lines.engine.step import Plan, Step
from lines.engine.tracing import Trace
from lines.engine.witness import Lookup, Witness

_TAKEN_WHOLE = 50
"""Of a secondary source with more records, only those that a join matched are taken."""


class Recorder(Witness[Step, Plan]):
    def __init__(self) -> None:
        self._steps: dict[str, Step] = {}
        self._batches: dict[str, list[Batch]] = defaultdict(list)
        self._matched: set[int] = set()

    def meet(self, plan: Plan) -> None:
        for step in plan.steps.values():
            if _needs_input(step):
                self._steps.setdefault(step.path, step)
            if hasattr(step, "called"):
                self.meet(step.called)

    def read(self, step: Step, raw: Batch, batch: Batch) -> Batch:
        if step.path in self._steps and _is_taken_as_read(step):
            self._batches[step.path].append(raw)
        return batch

    def emitted(self, step: Step, batch: Batch) -> Batch:
        if step.path in self._steps and not _is_taken_as_read(step):
            self._batches[step.path].append(batch)
        return batch

    def joined(self, step: Step, batch: Batch, lookup: Lookup) -> None:
        self._matched.update(lookup.secondary.hidden[POSITION].take(lookup.matches).drop_null().to_pylist())

    def inputs(self, plan: Plan, trace: Trace) -> dict[str, Given]:
        start = plan.line.definition.start
        admitted = {position for batch in trace.left[start].batches for position in batch.hidden[POSITION].to_pylist()}
        inputs = {}
        for path, step in self._steps.items():
            if any(path.startswith(f"{other}/") for other in self._steps):
                continue
            is_small = sum(map(len, self._batches[path])) <= _TAKEN_WHOLE
            wanted = admitted if path == start else None if is_small else self._matched
            inputs[path] = _given(step, list(self._records(step, wanted)))
        return inputs

    def _records(self, step: Step, wanted: set[int] | None) -> Iterator[Record]:
        """Each once, though a join without a cache reads its source again and again."""
        seen: set[tuple[int | None, str]] = set()
        for batch in self._batches[step.path]:
            if wanted is not None:
                batch = batch.filter(np.isin(columns.numbers(batch.hidden[POSITION]), list(wanted)))
            records = zip(batch.hidden[POSITION].to_pylist(), plain_texts(batch, step.line.zone), strict=True)
            fresh = [(position, record) for position, record in records if (position, repr(record)) not in seen]
            seen.update((position, repr(record)) for position, record in fresh if step.parameters is not None)
            yield from ({name: record.get(name, "") for name in _columns(step, batch, record)} for _, record in fresh)


def _needs_input(step: Step) -> bool:
    """A line source is replaced as a whole only in the top line."""
    source = step.component
    reads_outside = not (source.takes_input or source.type == "script_source" or (source.call() and step.line.caller))
    return isinstance(source, Source) and reads_outside


def _is_taken_as_read(step: Step) -> bool:
    """A query hides which rows made a record."""
    return isinstance(step.component, TextSource) and not step.component.query


def _columns(step: Step, batch: Batch, record: Record) -> list[str]:
    """A table's empty cells are written out, since its header is an input too."""
    return list(record if step.outgoing.sparse else batch.columns)


def _given(step: Step, records: list[Record]) -> Given:
    if len(records) > MAX_RECORDS:
        raise Refused(f'The case would need over {MAX_RECORDS:,} records of "{step.path}". Start from fewer records.')
    if records and _is_taken_as_read(step):
        return Given(rows=records)
    attributes = [
        GivenAttribute(name=item.name, type=item.type, multivalued=item.multivalued, aligned=item.aligned)
        for item in step.outgoing
        if item.type is not Type.STRING or item.multivalued or not records
    ]
    return Given(records=records, attributes=attributes)
