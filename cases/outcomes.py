"""What came of one night, as text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from cases.declaration import MAX_RECORDS, Record
from lines.editor.trials.records import texts_of
from lines.engine.batch import Batch
from lines.engine.compare.layout import Layout
from lines.engine.component import Target
from lines.engine.context import ChangeSet, RunContext
from lines.engine.step import Plan
from lines.engine.tracing import Kept, Trace
from lines.engine.zones import Zone

KINDS = ("new", "changed", "deleted")


@dataclass(frozen=True)
class Event:
    name: str
    component: str
    message: str
    record: Record


@dataclass
class Outcome:
    """A list that would be longer than a case can expect is None."""

    error: str = ""
    holds: list[str] = field(default_factory=list)
    outputs: dict[str, list[Record] | None] = field(default_factory=dict)
    events: list[Event] | None = field(default_factory=list)
    changes: dict[str, dict[str, list[Record]] | None] = field(default_factory=dict)
    """By the path of each comparison, and then by kind."""
    paths: dict[str, str] = field(default_factory=dict)
    """For each ledger target, the path of its load."""
    keys: list[str] = field(default_factory=list)
    """The attributes by which the line's data filters know a record."""
    ends: list[str] = field(default_factory=list)
    """The components in whose outputs the line's work shows."""


def outcome_of(plan: Plan, trace: Trace) -> Outcome:
    run, zone, definition = plan.line.run, plan.line.zone, plan.line.definition
    outcome = Outcome(holds=[hold.reason for hold in run.holds])
    for name, step in plan.steps.items():
        component = step.component
        if load := component.load_path():
            outcome.paths[name] = load
        outcome.keys += getattr(component, "unique", ()) if component.keeps_base else ()
        if not component.keeps_base:
            is_target = isinstance(component, Target)
            outcome.outputs[name] = records_in(trace.entered[name] if is_target else trace.left[name], zone)
            last = not plan.graph.leaving[name]
            if not load and (is_target or last or name == definition.end):
                outcome.ends.append(name)
    events = list(islice(_events(run), MAX_RECORDS + 1))
    outcome.events = events if len(events) <= MAX_RECORDS else None
    # A comparison on a path that did not run has found nothing.
    outcome.changes = {path: {kind: [] for kind in KINDS} for path in sorted(run.compared_paths)}
    for found in run.change_sets:
        known = outcome.changes.setdefault(found.key.path, {kind: [] for kind in KINDS})
        if known is None or any(found.counts[kind] + len(known[kind]) > MAX_RECORDS for kind in KINDS):
            outcome.changes[found.key.path] = None
            continue
        for kind, record in _changes(found):
            known[kind].append(record)
    return outcome


def records_in(kept: Kept, zone: Zone) -> list[Record] | None:
    if kept.count > min(MAX_RECORDS, sum(map(len, kept.batches))):
        return None
    return [record for batch in kept.batches for record in plain_texts(batch, zone)]


def plain_texts(batch: Batch, zone: Zone) -> Iterator[Record]:
    """An empty value is left out, and an empty item of a list is ""."""
    for record in texts_of(batch, zone):
        yield {
            name: [item or "" for item in value] if isinstance(value, list) else value
            for name, value in record.items()
            if value
        }


def _events(run: RunContext) -> Iterator[Event]:
    for rows in run.events.table.read(["name", "component", "message", "record"]) if run.events.counts else ():
        for row in rows.slice(0, MAX_RECORDS + 1).to_pylist():
            values = {item["name"]: [value or "" for value in item["values"]] for item in row["record"] or ()}
            record: Record = {name: items[0] if len(items) == 1 else items for name, items in values.items()}
            yield Event(row["name"], row["component"], row["message"] or "", record)


def _changes(found: ChangeSet) -> Iterator[tuple[str, Record]]:
    if found.changes is None:
        return
    about = found.changes.about()
    zone = Zone(about["zone"])
    for rows in found.changes.read():
        sides = []
        for side, prefix in (("now", "c"), ("before", "p")):
            names = Layout.from_data(about[side]).schema.names
            columns = {name: rows[f"{prefix}{index}"] for index, name in enumerate(names)}
            sides.append(plain_texts(Batch(columns, Batch.blank(len(rows)).hidden), zone))
        for kind, now, before in zip(rows["kind"].to_pylist(), *sides, strict=True):
            yield kind, before if kind == "deleted" else now
