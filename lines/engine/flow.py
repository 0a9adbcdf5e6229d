"""Takes one source's records along the transitions that they reach."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy as np

from lines.engine import columns
from lines.engine.batch import EVENTS, ORDER, Batch
from lines.engine.columns import Mask, Rows
from lines.engine.component import ORDINAL, Dispatcher, Filter, Processor
from lines.engine.declaration import Carries
from lines.engine.graph import Link
from lines.engine.macros import Condition
from lines.engine.merging import Arrivals, stamp_order
from lines.engine.step import Plan, Step
from lines.engine.tracing import Trace

Outlet = tuple[Link | None, Batch]
"""Records that leave a flow: by a transition into a join's secondary input, or (None) by the ending point."""


class Flow:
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
        self._waiting: dict[str, Arrivals] = {}
        self._stamped_counts: dict[str, int] = {
            name: 0
            for name in self._steps
            if len(graph.leaving[name]) > 1 and set(graph.downstream(name)[1:]).intersection(self._merges)
        }
        """For each fork above a merge, how many records it has stamped."""
        self._leads_to_comparison: dict[Link, bool] = {}
        self._idle: set[Link] = set()
        """Transitions on paths that are not run, such as those to which a data filter gave nothing."""
        self._skipped: set[str] = set()

    def open(self, cleanup: ExitStack) -> None:
        for name, step in self._steps.items():
            if isinstance(step.component, Filter):
                with _adding_time_to(step):
                    processor = self._processors[name] = step.component.start(step)
                    cleanup.callback(processor.dispose)
                    processor.open()
                    step.witness.started(step, processor)

    def read(self, parameters: Batch | None) -> Iterator[Outlet]:
        batches = self._batches_from(self._source, lambda: self._source.feed.read(parameters))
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
            for batch in self._batches_from(step, processor.flush):
                yield from self._leave(step, batch.drop_hidden(ORDER))
                yield from self._release_merges()
            if isinstance(processor, Dispatcher):
                yield from self._dispatch(step, processor)
            if step.carries_unmatched:
                yield from self._pass_on_unmatched(step, processor)

    def skip(self) -> None:
        for name in self._processors:
            self._skip(name)

    def terminate(self) -> None:
        for name, processor in self._processors.items():
            if name not in self._skipped:
                with _adding_time_to(self._steps[name]):
                    processor.terminate()

    def _skip(self, name: str) -> None:
        self._skipped.add(name)
        self._idle.update(self._graph.leaving[name])
        self._processors[name].skip()

    def _batches_from(
        self, step: Step, emit: Callable[[], Iterable[Batch]], carries: Carries = Carries.ALL
    ) -> Iterator[Batch]:
        """What a component emits, in pieces of the line's batch size, with the time that it takes on its tally."""
        with _adding_time_to(step):
            batches = iter(emit())
        while True:
            step.run.check_cancelled()
            with _adding_time_to(step):
                batch = next(batches, None)
            if batch is None:
                return
            if self._trace:
                batch = self._trace.identified(step, batch)
            batch = step.witness.emitted(step, batch.conform(step.schema_of(carries)))
            yield from batch.split(self._line.batch_size)

    def _enter(self, step: Step, batch: Batch) -> Iterator[Outlet]:
        component = step.component
        step.tally.records_in += len(batch)
        if component.family == "target":
            step.run.intake.reached(step, batch)
        if self._trace:
            self._trace.entered[component.id].add(batch)
        if not (isinstance(component, Filter) and component.keeps_events):
            batch = batch.drop_hidden(EVENTS)
        if not len(batch := step.witness.entering(step, batch)):
            return
        for leaving in self._batches_from(step, partial(self._processors[component.id].write, batch)):
            yield from self._leave(step, leaving)

    def _leave(self, step: Step, batch: Batch) -> Iterator[Outlet]:
        name = step.component.id
        step.tally.records_out += len(batch)
        batch, masks = self._route(
            step, batch, [link for link in self._graph.leaving[name] if not link.carries_unmatched]
        )
        if self._trace:
            self._trace.left[name].add(batch)
        if name == self._line.definition.end:
            yield None, batch
        yield from self._follow(step, batch, masks)

    def _pass_on_unmatched(self, step: Step, processor: Processor) -> Iterator[Outlet]:
        links = [link for link in self._graph.leaving[step.component.id] if link.carries_unmatched]
        if step.run.partial:
            step.run.note(
                f'"{step.path}" passed on no unmatched records: only the whole input can tell which they are.'
            )
            self._idle.update(links)
            return
        step.tally.unmatched = step.tally.unmatched or 0
        for unmatched in self._batches_from(step, processor.unmatched, Carries.UNMATCHED):
            step.tally.records_out += len(unmatched)
            step.tally.unmatched += len(unmatched)
            batch, masks = self._route(step, unmatched.drop_hidden(ORDER).drop_hidden(EVENTS), links)
            if self._trace:
                self._trace.unmatched[step.component.id].add(batch)
            yield from self._follow(step, batch, masks)
            yield from self._release_merges()

    def _follow(self, step: Step, batch: Batch, masks: dict[Link, Mask]) -> Iterator[Outlet]:
        """Sends the masked records along each transition."""
        first = self._stamped_counts.get(step.component.id)
        if first is not None:
            self._stamped_counts[step.component.id] += len(batch)
        for number, (link, mask) in enumerate(masks.items()):
            if mask.any():
                stamped = batch if first is None else stamp_order(batch, first, number)
                yield from self._cross(step, link, stamped.filter(mask))

    def _route(self, step: Step, batch: Batch, links: Iterable[Link]) -> tuple[Batch, dict[Link, Mask]]:
        """Evaluates all the conditions, and says which records take each transition."""
        masks: dict[Link, Mask] = {}
        for link in links:
            batch, masks[link] = self._evaluate_condition(step, link, batch)
        if step.component.follow_one_link:
            free = np.ones(len(batch), np.bool_)
            for link, mask in masks.items():
                masks[link], free = mask & free, free & ~mask
        step.witness.routed(step, batch, masks)
        if batch.damaged.any():
            onward = [mask for link, mask in masks.items() if self._may_be_compared(link)]
            if onward:
                step.note_dropped(batch, ~np.any(onward, axis=0))
        return batch, masks

    def _evaluate_condition(self, step: Step, link: Link, batch: Batch) -> tuple[Batch, Mask]:
        if link not in self._conditions:
            return batch, np.ones(len(batch), np.bool_)
        with _adding_time_to(step):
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
            self._waiting.setdefault(link.transition.to, Arrivals(target.incoming, step.run.spill)).add(batch)
        else:
            yield from self._enter(target, batch)

    def _release_merges(self) -> Iterator[Outlet]:
        for name in self._merges:
            if arrived := self._waiting.pop(name, None):
                for batch in arrived.in_order():
                    yield from self._enter(self._steps[name], batch)

    def _dispatch(self, step: Step, dispatcher: Dispatcher) -> Iterator[Outlet]:
        links = self._graph.leaving[step.component.id]
        if self._trace:
            self._trace.note_verdicts(step, dispatcher)
        if step.component.id == self._line.definition.end and step.emits:
            for batch in self._batches_from(step, partial(dispatcher.serve, Carries.ALL)):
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
            for served in self._batches_from(step, partial(dispatcher.serve, link.transition.carries)):
                ordinals = columns.numbers(served.hidden[ORDINAL])
                batch, mask = self._evaluate_condition(step, link, served.drop_hidden(ORDINAL))
                if step.component.follow_one_link:
                    mask &= ~taken[ordinals]
                    taken[ordinals[mask]] = True
                step.witness.served(step, link, batch, mask, ordinals)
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
        step.witness.dispatched(step, dispatcher.size, dispatcher.serve(Carries.ALL))

    def _may_be_compared(self, link: Link) -> bool:
        """Whether records that take a transition may reach a data filter or a join that tells what is unmatched."""
        if link not in self._leads_to_comparison:
            reached = [self._line.definition.by_id[name] for name in self._graph.downstream(link.transition.to)]
            self._leads_to_comparison[link] = any(
                component.keeps_base
                or component.load_path()
                or component.call()
                or any(onward.carries_unmatched for onward in self._graph.leaving[component.id])
                or (self._line.caller and component.id == self._line.definition.end)
                for component in reached
            )
        return self._leads_to_comparison[link]


@contextmanager
def _adding_time_to(step: Step) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        step.tally.seconds += time.perf_counter() - start
