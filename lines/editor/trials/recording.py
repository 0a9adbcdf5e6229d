"""What a debug run kept, as the page reads it.

A passage is a record at one place: its source position, its number in `records`, and its events.
"""

from collections.abc import Iterator
from itertools import islice

from collectorweb.declarations.wording import counted
from lines.components.document import Data
from lines.editor.trials.breakpoints import Breakpoint
from lines.editor.trials.records import RecordTable, texts_of
from lines.engine.batch import EVENTS, POSITION, Batch
from lines.engine.definition import Carries
from lines.engine.step import Plan, Step
from lines.engine.tracing import KEPT_RECORDS, Kept, Trace

_PASSAGES = 400_000


class Recording:
    def __init__(self, plan: Plan, trace: Trace, table: RecordTable) -> None:
        self._plan, self._trace, self._table, self._run = plan, trace, table, plan.line.run
        self._room = _PASSAGES

    def outcome(self) -> Data:
        run, events = self._run, list(islice(self._events(), KEPT_RECORDS + 1))
        return {
            "read": self._trace.left[self._plan.line.definition.start].count,
            "partial": run.partial,
            "events": events[:KEPT_RECORDS],
            "moreEvents": len(events) > KEPT_RECORDS,
            "changes": [{"path": found.key.path, **found.counts} for found in run.change_sets],
            "holds": [f'A run would be held at "{hold.path}": {hold.reason}' for hold in run.holds if not run.partial],
            "outputs": [f"{counted(output.records, 'record')} would go to {output.label}." for output in run.outputs],
        }

    def components(self) -> list[Data]:
        """Those that ran, with the starting source's flow first."""
        return [self._component(name) for members in reversed(self._plan.graph.flows.values()) for name in members]

    def transition(self, index: int) -> Data:
        tested = [
            pair
            for batch in self._trace.tested[index].batches
            for pair in zip(self._positions(batch), batch["result"].to_pylist(), strict=True)
        ]
        return {"crossed": self._passages(self._trace.crossed[index]), "tested": tested}

    def hits(self, point: Breakpoint) -> Data:
        """The position and the number of each record for which a breakpoint's condition is true."""
        true = (batch.filter(point.holds(batch)) for kept in point.places(self._trace) for batch in kept.batches)
        hits = [pair for batch in true for pair in zip(self._positions(batch), self._numbers(batch), strict=True)]
        return {"hits": list(dict.fromkeys(hits)), "problem": point.problem()}

    def _component(self, name: str) -> Data:
        step, trace = self._plan.steps[name], self._trace
        verdicts = {
            position: verdict.value
            for (path, verdict), kept in trace.verdicts.items()
            if path == name
            for batch in kept.batches
            for position in self._positions(batch)
        }
        return {
            "id": name,
            "source": self._plan.graph.source_of[name],
            "incoming": step.incoming.names,
            "columns": step.incoming.put(*step.outgoing).names,
            "entered": self._passages(trace.entered[name]),
            "left": self._passages(trace.left[name]),
            "verdicts": verdicts,
            "unmatched": self._unmatched(step) if step.carries_unmatched else None,
        }

    def _unmatched(self, step: Step) -> Data:
        graph, name = self._plan.graph, step.component.id
        return {
            "source": graph.source_of[graph.secondaries[name].transition.origin],
            "columns": step.schema_of(Carries.UNMATCHED).names,
            **self._passages(self._trace.unmatched[name]),
        }

    def _passages(self, kept: Kept) -> Data:
        passages = []
        for batch in kept.batches if self._room > 0 else ():
            found = zip(self._positions(batch), self._numbers(batch), batch.get_hidden(EVENTS).to_pylist(), strict=True)
            passages += [(position, record, events or []) for position, record, events in found if record is not None]
        self._room -= len(passages)
        return {"count": kept.count, "passages": passages}

    def _numbers(self, batch: Batch) -> Iterator[int | None]:
        return map(self._table.number, texts_of(batch, self._plan.line.zone))

    def _positions(self, batch: Batch) -> list[str]:
        places, numbers = (column.to_pylist() for column in self._run.places.unpack(batch.hidden[POSITION]).values())
        return [f"{place} {number}" for place, number in zip(places, numbers, strict=True)]

    def _events(self) -> Iterator[Data]:
        report, start = self._run.events, self._plan.line.definition.start
        for rows in report.table.read(["name", "component", "message", "place", "number"]) if report.counts else ():
            for event in rows.slice(0, KEPT_RECORDS + 2).to_pylist():
                place, number = event.pop("place"), event.pop("number")
                event["position"] = f"{place} {number}" if place else ""
                # The source reads one record more, to know whether there are others.
                if not (self._run.partial and (event["component"], event["position"]) == (start, self._trace.cut_at)):
                    yield event
