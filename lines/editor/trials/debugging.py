"""Runs a draft on its first records, and tells where each went."""

from collections.abc import Iterator
from itertools import islice

from collectorweb.declarations.wording import counted
from lines.components.document import Data, definition_of
from lines.editor.findings import findings
from lines.editor.trials.records import RecordTable, texts_of
from lines.editor.trials.trial import Trial
from lines.engine.batch import EVENTS, POSITION, Batch
from lines.engine.definition import Carries
from lines.engine.errors import InvalidLine, LineError, Problem
from lines.engine.execution import execute
from lines.engine.step import Plan, Step
from lines.engine.tracing import KEPT_RECORDS, Kept, Trace

_LOG_LINES = 500
_LOG_CHARACTERS = 1_000
_PASSAGES = 400_000


def debug(trial: Trial, limit: int) -> Data:
    log: list[str] = []

    def write(text: str) -> None:
        if len(log) <= _LOG_LINES:
            log.append(text[:_LOG_CHARACTERS] if len(log) < _LOG_LINES else "The rest of the log is left out.")

    trace, failure = Trace(limit), []
    try:
        plan = trial.runnable(definition_of(trial.document), trial.context(run_id="debug", log=write), trace)
    except InvalidLine as error:
        return {"problems": findings(error.problems, trial.document)}
    try:
        execute(plan, trace=trace)
    except LineError as error:
        failure = error.problems if isinstance(error, InvalidLine) else [Problem(str(error))]
    return _Report(plan, trace).data() | {"problems": findings(failure, trial.document), "log": log}


class _Report:
    """A passage is a record at one place: its source position, its number in `records`, and its events."""

    def __init__(self, plan: Plan, trace: Trace) -> None:
        self._plan, self._trace, self._run = plan, trace, plan.line.run
        self._table = RecordTable()
        self._room = _PASSAGES

    def data(self) -> Data:
        run, definition = self._run, self._plan.line.definition
        order = [name for members in reversed(self._plan.graph.flows.values()) for name in members]
        events = list(islice(self._events(), KEPT_RECORDS + 1))
        return {
            "read": self._trace.left[definition.start].count,
            "partial": run.partial,
            "components": [self._component(name) for name in order],
            "transitions": [self._transition(index) for index in range(len(definition.transitions))],
            "records": self._table.records,
            "events": events[:KEPT_RECORDS],
            "moreEvents": len(events) > KEPT_RECORDS,
            "changes": [{"path": found.key.path, **found.counts} for found in run.change_sets],
            "holds": [f'A run would be held at "{hold.path}": {hold.reason}' for hold in run.holds if not run.partial],
            "outputs": [f"{counted(output.records, 'record')} would go to {output.label}." for output in run.outputs],
        }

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

    def _transition(self, index: int) -> Data:
        tested = [
            pair
            for batch in self._trace.tested[index].batches
            for pair in zip(self._positions(batch), batch["result"].to_pylist(), strict=True)
        ]
        return {"crossed": self._passages(self._trace.crossed[index]), "tested": tested}

    def _passages(self, kept: Kept) -> Data:
        passages = []
        for batch in kept.batches if self._room > 0 else ():
            records = map(self._table.number, texts_of(batch, self._plan.line.zone))
            found = zip(self._positions(batch), records, batch.get_hidden(EVENTS).to_pylist(), strict=True)
            passages += [(position, record, events or []) for position, record, events in found if record is not None]
        self._room -= len(passages)
        return {"count": kept.count, "passages": passages}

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
