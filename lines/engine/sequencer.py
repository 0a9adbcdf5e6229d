"""Moves records through a planned line, in batches, with the result of moving them depth first one at a time."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.batch import EVENTS, ORDER, Batch, concat
from lines.engine.columns import Mask, Rows
from lines.engine.component import ORDINAL, Dispatcher, Filter, Processor
from lines.engine.definition import Carries
from lines.engine.errors import LineError
from lines.engine.graph import Link
from lines.engine.macros import Condition
from lines.engine.step import Plan, Step
from lines.engine.tracing import Trace

Outlet = tuple[Link | None, Batch]
"""Records that leave a flow: by a transition into a join's secondary input, or (None) by the ending point."""


class Sequencer:
    """Runs a plan's main flow, and the secondary flows that its joins ask for."""

    def __init__(self, plan: Plan, trace: Trace | None = None) -> None:
        """A `trace` makes it a debug run: it limits the input, and keeps what the records did."""
        plan.require_valid()
        self._plan = plan
        self._trace = trace
        self._main = _Flow(plan, plan.line.definition.start, trace)
        self._cached: dict[str, list[Outlet]] = {}
        self._cleanup = ExitStack()
        for join, link in plan.graph.secondaries.items():
            if join in plan.steps:
                plan.steps[join].read_secondary = partial(self._read_secondary, link)

    def run(self) -> Generator[Batch]:
        """Runs the line from its own source, and gives what leaves the ending point."""
        try:
            self.open()
            yield from self.read()
            self.terminate()
        except BaseException:
            try:
                self.dispose()
            except LineError as later:
                self._plan.line.run.log(str(later))
            raise
        self.dispose()

    def open(self) -> None:
        for source in self._plan.graph.flows:
            self._cleanup.callback(self._plan.steps[source].feed.dispose)
        self._main.open(self._cleanup)

    def read(self) -> Iterator[Batch]:
        """Takes all the source's records through the line, and flushes it."""
        yield from (batch for _, batch in self._main.read(None))
        yield from self.flush()

    def write(self, batch: Batch) -> Iterator[Batch]:
        """Takes a calling line's records in the place of the source's."""
        yield from (leaving for _, leaving in self._main.feed([batch]))

    def flush(self) -> Iterator[Batch]:
        yield from (batch for _, batch in self._main.flush())

    def skip(self) -> None:
        self._main.skip()

    def terminate(self) -> None:
        for source in self._plan.graph.flows:
            self._plan.steps[source].feed.terminate()
        self._main.terminate()

    def dispose(self) -> None:
        self._cleanup.close()

    def _read_secondary(self, link: Link, parameters: Batch | None) -> Iterator[Batch]:
        source = self._plan.graph.source_of[link.transition.origin]
        outlets = self._cached.get(source) if parameters is None else None
        if outlets is None:
            flow = _Flow(self._plan, source, self._trace)
            with ExitStack() as cleanup:
                flow.open(cleanup)
                outlets = [*flow.read(parameters), *flow.flush()]
                flow.terminate()
            if parameters is None and len({outlet for outlet, _ in outlets}) > 1:
                self._cached[source] = outlets
        return (batch for outlet, batch in outlets if outlet is link)


class _Flow:
    """One source and all that its records reach.

    Each batch that a source or a flush emits is followed to the end before the next. On the way, a component where
    paths meet waits until all of them have delivered, then takes their records in the order stamped at the forks.
    """

    def __init__(self, plan: Plan, source: str, trace: Trace | None) -> None:
        self._graph = graph = plan.graph
        self._line = plan.line
        self._trace = trace
        self._steps = {name: plan.steps[name] for name in graph.flows[source]}
        self._source = self._steps[source]
        self._processors: dict[str, Processor] = {}
        self._conditions = {
            link: Condition(step, link.transition.condition, f'transition to "{link.transition.to}"', "condition")
            for name, step in self._steps.items()
            for link in graph.leaving[name]
            if link.transition.condition
        }
        batched = self._line.batch_size > 1
        self._merges = [name for name in self._steps if batched and len(graph.entering[name]) > 1]
        self._waiting: dict[str, list[Batch]] = defaultdict(list)
        self._stamped: dict[str, int] = {
            name: 0
            for name in self._steps
            if len(graph.leaving[name]) > 1 and set(graph.downstream(name)[1:]).intersection(self._merges)
        }
        """For each fork above a merge, how many records it has stamped."""
        self._leads_to_comparison: dict[Link, bool] = {}
        self._idle: set[Link] = set()
        """Transitions on paths that a data filter did not run."""
        self._skipped: set[str] = set()

    def open(self, cleanup: ExitStack) -> None:
        for name, step in self._steps.items():
            if isinstance(step.component, Filter):
                with _timed(step):
                    processor = self._processors[name] = step.component.start(step)
                    cleanup.callback(processor.dispose)
                    processor.open()

    def read(self, parameters: Batch | None) -> Iterator[Outlet]:
        batches = self._emitted(self._source, lambda: self._source.feed.read(parameters))
        return self.feed(self._trace.admit(self._source, batches) if self._trace else batches)

    def feed(self, batches: Iterable[Batch]) -> Iterator[Outlet]:
        for batch in batches:
            for piece in batch.split(self._line.batch_size):
                yield from self._leave(self._source, piece)
                yield from self._release_merges()

    def flush(self) -> Iterator[Outlet]:
        for name, processor in self._processors.items():
            step = self._steps[name]
            if self._idle.issuperset(self._graph.entering[name]):
                self._skip(name)
                continue
            for batch in self._emitted(step, processor.flush):
                yield from self._leave(step, batch.drop_hidden(ORDER))
                yield from self._release_merges()
            if isinstance(processor, Dispatcher):
                yield from self._dispatch(step, processor)

    def skip(self) -> None:
        for name in self._processors:
            self._skip(name)

    def terminate(self) -> None:
        for name, processor in self._processors.items():
            if name not in self._skipped:
                with _timed(self._steps[name]):
                    processor.terminate()

    def _skip(self, name: str) -> None:
        self._skipped.add(name)
        self._idle.update(self._graph.leaving[name])
        self._processors[name].skip()

    def _emitted(self, step: Step, emit: Callable[[], Iterable[Batch]]) -> Iterator[Batch]:
        """What a component emits, in pieces of the line's batch size, with the time that it takes on its tally."""
        with _timed(step):
            batches = iter(emit())
        while True:
            step.run.check_cancelled()
            with _timed(step):
                batch = next(batches, None)
            if batch is None:
                return
            if self._trace:
                batch = self._trace.identified(step, batch)
            yield from batch.conform(step.outgoing).split(self._line.batch_size)

    def _enter(self, step: Step, batch: Batch) -> Iterator[Outlet]:
        component = step.component
        step.tally.records_in += len(batch)
        if self._trace:
            self._trace.entered[component.id].add(batch)
        if not (isinstance(component, Filter) and component.keeps_events):
            batch = batch.drop_hidden(EVENTS)
        for leaving in self._emitted(step, partial(self._processors[component.id].write, batch)):
            yield from self._leave(step, leaving)

    def _leave(self, step: Step, batch: Batch) -> Iterator[Outlet]:
        name = step.component.id
        step.tally.records_out += len(batch)
        batch, masks = self._route(step, batch)
        if self._trace:
            self._trace.left[name].add(batch)
        if name == self._line.definition.end:
            yield None, batch
        first = self._stamped.get(name)
        if first is not None:
            self._stamped[name] += len(batch)
        for number, (link, mask) in enumerate(masks.items()):
            if mask.any():
                stamped = batch if first is None else _stamp(batch, first, number)
                yield from self._cross(step, link, stamped.filter(mask))

    def _route(self, step: Step, batch: Batch) -> tuple[Batch, dict[Link, Mask]]:
        """Evaluates all the conditions, and says which records take each transition."""
        masks: dict[Link, Mask] = {}
        for link in self._graph.leaving[step.component.id]:
            batch, masks[link] = self._test(step, link, batch)
        if step.component.follow_one_link:
            free = np.ones(len(batch), np.bool_)
            for link, mask in masks.items():
                masks[link], free = mask & free, free & ~mask
        if batch.damaged.any():
            onward = [mask for link, mask in masks.items() if self._may_be_compared(link)]
            if onward:
                step.note_dropped(batch, ~np.any(onward, axis=0))
        return batch, masks

    def _test(self, step: Step, link: Link, batch: Batch) -> tuple[Batch, Mask]:
        if link not in self._conditions:
            return batch, np.ones(len(batch), np.bool_)
        with _timed(step):
            batch, true = self._conditions[link].evaluate(batch)
        if self._trace:
            self._trace.note_test(link, batch, true)
        return batch, true

    def _cross(self, step: Step, link: Link, batch: Batch) -> Iterator[Outlet]:
        step.tally.crossed[link.index] += len(batch)
        if self._trace:
            self._trace.crossed[link.index].add(batch)
        if link.secondary:
            yield link, batch
            return
        target = self._steps[link.transition.to]
        batch = batch.conform(target.incoming)
        if link.transition.to in self._merges:
            self._waiting[link.transition.to].append(batch)
        else:
            yield from self._enter(target, batch)

    def _release_merges(self) -> Iterator[Outlet]:
        for name in self._merges:
            if arrived := self._waiting.pop(name, None):
                batch = concat(arrived)
                if len(arrived) > 1 and ORDER in batch.hidden:
                    batch = batch.take(columns.numbers(pc.sort_indices(batch.hidden[ORDER])))
                yield from self._enter(self._steps[name], batch)

    def _dispatch(self, step: Step, dispatcher: Dispatcher) -> Iterator[Outlet]:
        links = self._graph.leaving[step.component.id]
        if self._trace:
            self._trace.note_verdicts(step, dispatcher)
        if step.component.id == self._line.definition.end and step.emits:
            for batch in self._emitted(step, partial(dispatcher.serve, Carries.ALL)):
                yield None, batch.drop_hidden(ORDINAL)
        if links:
            yield from self._serve(step, dispatcher, links)
        else:
            step.tally.records_out = step.tally.records_in

    def _serve(self, step: Step, dispatcher: Dispatcher, links: Iterable[Link]) -> Iterator[Outlet]:
        taken, compared = np.zeros((2, dispatcher.size), np.bool_)
        turned_away: list[tuple[Batch, Rows]] = []
        for link in links:
            if not dispatcher.runs_empty_paths:
                self._idle.add(link)
            for served in self._emitted(step, partial(dispatcher.serve, link.transition.carries)):
                ordinals = columns.numbers(served.hidden[ORDINAL])
                batch, mask = self._test(step, link, served.drop_hidden(ORDINAL))
                if step.component.follow_one_link:
                    mask &= ~taken[ordinals]
                    taken[ordinals[mask]] = True
                if self._may_be_compared(link):
                    compared[ordinals[mask]] = True
                    if (away := batch.damaged & ~mask).any():
                        turned_away.append((Batch({}, batch.hidden).filter(away), ordinals[away]))
                if mask.any():
                    self._idle.discard(link)
                    step.tally.records_out += int(mask.sum())
                    yield from self._cross(step, link, batch.filter(mask))
                    yield from self._release_merges()
        for damaged, ordinals in turned_away:
            step.note_dropped(damaged, ~compared[ordinals])

    def _may_be_compared(self, link: Link) -> bool:
        """Whether records that take a transition may reach a data filter, here or in another line."""
        if link not in self._leads_to_comparison:
            reached = [self._line.definition.by_id[name] for name in self._graph.downstream(link.transition.to)]
            self._leads_to_comparison[link] = any(
                component.keeps_base
                or component.load_path()
                or component.call()
                or (self._line.caller and component.id == self._line.definition.end)
                for component in reached
            )
        return self._leads_to_comparison[link]


def _stamp(batch: Batch, first: int, transition: int) -> Batch:
    """Appends each record's number at a fork, and the transition's, to its ORDER."""
    numbers = (np.arange(first, first + len(batch), dtype=np.uint64) << np.uint64(16)) + np.uint64(transition)
    stamps = pa.FixedSizeBinaryArray.from_buffers(pa.binary(8), len(batch), [None, pa.py_buffer(numbers.astype(">u8"))])
    order = stamps.cast(pa.binary())
    if ORDER in batch.hidden:
        order = pc.binary_join_element_wise(batch.hidden[ORDER], order, b"", null_handling="replace")
    return batch.put_hidden(ORDER, order)


@contextmanager
def _timed(step: Step) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        step.tally.seconds += time.perf_counter() - start
