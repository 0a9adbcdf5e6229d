"""Moves records through a planned line, in batches, with the result of moving them depth first one at a time.

For example, this line parts at `in` and meets again at `out`:

    start: in
    end: out
    components:
      - {id: in, type: csv_source, path: in.csv}
      - {id: ask, type: update, actions: [{action: add, attribute: task, value: approve}]}
      - {id: out, type: route}
    transitions:
      - {from: in, to: ask, condition: dataset.role == "admin"}
      - {from: in, to: out}
      - {from: ask, to: out}

It is given this table:

    login | role
    ada   | admin
    bob   | user
    cy    | admin

All three move as one batch, so `out` gets ada and cy from `ask`, and then ada, bob and cy from `in`. But the fork has
stamped each copy with the record's number and the transition's: (0, 0), (2, 0), and (0, 1), (1, 1), (2, 1). `out` waits
for both paths and sorts by those stamps, so what leaves is what one record at a time would give:

    login | role  | task
    ada   | admin | approve
    ada   | admin |
    bob   | user  |
    cy    | admin | approve
    cy    | admin |
"""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from functools import partial

from lines.engine.batch import Batch
from lines.engine.errors import LineError
from lines.engine.flow import Flow, Outlet
from lines.engine.graph import Link
from lines.engine.step import Plan
from lines.engine.tracing import Trace


class Sequencer:
    """Runs a plan's main flow, and the secondary flows that its joins ask for."""

    def __init__(self, plan: Plan, trace: Trace | None = None) -> None:
        """A `trace` makes it a debug run: it limits the input, and keeps what the records did."""
        plan.require_valid()
        self._plan = plan
        self._trace = trace
        self._main = Flow(plan, plan.line.definition.start, trace)
        self._readers: Counter[str] = Counter()
        """For each secondary source, how many joins read it."""
        self._shared: dict[str, list[Outlet]] = {}
        """The records of the secondary sources that several joins read."""
        self._cleanup = ExitStack()
        for join, link in plan.graph.secondaries.items():
            if join in plan.steps:
                self._readers[plan.graph.source_of[link.transition.origin]] += 1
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
        start = self._plan.steps[self._plan.line.definition.start]
        yield from (leaving for _, leaving in self._main.feed([start.witness.emitted(start, batch)]))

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
        outlets: Iterable[Outlet] = self._run_flow(source, parameters)
        if parameters is None and self._readers[source] > 1:
            if source not in self._shared:
                self._shared[source] = list(outlets)
            outlets = self._shared[source]
        return (batch for outlet, batch in outlets if outlet is link)

    def _run_flow(self, source: str, parameters: Batch | None) -> Iterator[Outlet]:
        flow = Flow(self._plan, source, self._trace)
        with ExitStack() as cleanup:
            flow.open(cleanup)
            yield from flow.read(parameters)
            yield from flow.flush()
            flow.terminate()
