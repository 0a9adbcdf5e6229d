"""Notes on their stops what the followed records meet: conditions, transitions, lookups, events and verdicts."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from collectorweb.declarations.wording import listed
from lines.editor.trials.records import texts_of
from lines.engine import columns
from lines.engine.batch import EVENTS, POSITION, SILO, Batch
from lines.engine.columns import Mask, Rows
from lines.engine.compare.matching import Status, Statuses
from lines.engine.events import EventReport
from lines.engine.graph import Link
from lines.engine.javascript.syntax import condition_code
from lines.engine.step import Step
from lines.engine.witness import Lookup
from lines.engine.zones import Zone
from replays.explaining.explanation import (
    Candidate,
    JoinLookup,
    RaisedEvent,
    TriedCondition,
    TriedTransition,
    Values,
)
from replays.explaining.identities import Identities, Stop, marks_of

_CANDIDATES_SHOWN = 10


def values_at(batch: Batch, rows: Sequence[int] | Rows, zone: Zone) -> list[Values]:
    """Without the attributes that are empty."""
    records = texts_of(batch.take(np.asarray(rows, np.int64)), zone)
    return [{name: value for name, value in record.items() if any(value)} for record in records]


class Diary(EventReport):
    """It is the run's event report too, which only counts the events of the other records."""

    def __init__(self, real: EventReport, identities: Identities) -> None:
        super().__init__(real.table, identities)
        self.candidates: set[int] = set()
        """The serials of the secondary records that had a followed record's key."""
        self._identities = identities
        self._unclaimed: dict[str, list[tuple[pa.Array, pa.Array, pa.Array]]] = {}
        """The events of a source on the records that it has yet to hand over: positions, names and messages."""

    def write(self, records: Batch, names: pa.Array, messages: pa.Array, component: str, rank: int, zone: Zone) -> None:
        self.counts.update({entry["values"]: entry["counts"] for entry in names.value_counts().to_pylist()})
        for row, stop in self._identities.followed(records):
            stop.events.append(RaisedEvent(name=names[row].as_py(), message=messages[row].as_py() or ""))
        if component in self._unclaimed:
            self._unclaimed[component].append((records.hidden[POSITION], names, messages))

    def expect_events_of(self, source: Step) -> None:
        self._unclaimed[source.path] = []

    def claim_events(self, source: Step, by_position: Mapping[int, Stop]) -> None:
        """Gives the records that a source has just read the events that it raised on them."""
        for positions, names, messages in self._unclaimed.get(source.path, ()) if by_position else ():
            numbers = columns.numbers(positions)
            for row in np.flatnonzero(np.isin(numbers, list(by_position))).tolist():
                event = RaisedEvent(name=names[row].as_py(), message=messages[row].as_py() or "")
                by_position[int(numbers[row])].events.append(event)
        self.expect_events_of(source)

    def tested(self, step: Step, code: str, batch: Batch, rows: Rows, true: Mask) -> None:
        for row, stop in self._identities.followed(batch):
            if row in rows:
                values = _values_in_reach(step, code, batch, row)
                stop.conditions.append(TriedCondition(code=code, values=values, result=bool(true[row])))

    def routed(self, step: Step, batch: Batch, taking: Mapping[Link, Mask]) -> None:
        """The transitions' conditions are the last that were tried."""
        for row, stop in self._identities.followed(batch):
            for link, mask in reversed(list(taking.items())):
                tried = untaken(step, link)
                tried.condition, tried.taken = (
                    stop.conditions.pop() if link.transition.condition else None,
                    bool(mask[row]),
                )
                stop.transitions[link.index] = tried

    def joined(self, step: Step, batch: Batch, lookup: Lookup) -> None:
        for row, stop in self._identities.followed(batch):
            if not lookup.sought[row]:
                stop.remark = "It was not looked up, as a condition was false."
                continue
            every, taken = lookup.candidates(row), lookup.matches[lookup.owners == row]
            shown = np.concatenate([taken, every[~np.isin(every, taken)]])[:_CANDIDATES_SHOWN].tolist()
            marks = marks_of(lookup.secondary)
            self.candidates.update(self._identities.serials(marks[every]).tolist())
            candidates = [
                Candidate(position=self._identities.position_of(int(marks[at])), values=values, taken=at in taken)
                for at, values in zip(shown, values_at(lookup.secondary, shown, step.line.zone), strict=True)
            ]
            stop.lookup = JoinLookup(
                secondary=step.line.prefix + step.component.secondary_input(),
                by={name: stop.values.get(name, "") for name in lookup.by},
                count=len(every),
                candidates=candidates,
            )

    def compared(self, batch: Batch, statuses: Statuses, changed: Mapping[str, Rows]) -> None:
        for row, stop in self._identities.followed(batch):
            stop.verdict = Status(statuses[row]).name.lower()
            if statuses[row] == Status.CHANGED:
                stop.remark = (
                    f"It differs from the base in {listed([name for name in changed if row in changed[name]])}."
                )


def untaken(step: Step, link: Link) -> TriedTransition:
    return TriedTransition(to=step.line.prefix + link.transition.to, carries=link.transition.carries.value)


def _values_in_reach(step: Step, code: str, batch: Batch, row: int) -> Values:
    reach = step.line.script.reach(condition_code(code))
    [record] = values_at(batch, [row], step.line.zone)
    values = {name: record.get(name, "") for name in (record if reach.any_attribute else sorted(reach.attributes))}
    config = step.line.config
    if silo := batch.get_hidden(SILO)[row].as_py():
        config = config | {"siloName": silo}
    values |= {f"config.{name}": config[name] for name in sorted(reach.variables) if name in config}
    events = batch.get_hidden(EVENTS)[row].as_py() or []
    return values | {"(events)": events} if events or "event" in code.lower() else values
