"""Writes what a line gives today into a case, as what is expected."""

from collections.abc import Iterable, Sequence

from cases.declaration import MAX_RECORDS, Case, Expected, ExpectedChanges, ExpectedEvent, Record
from cases.outcomes import KINDS, Outcome
from cases.playing import Player, Unplayable


def with_results(player: Player, case: Case) -> Case:
    """A case that expects something keeps to the components and attributes that it names. Raises `Unplayable`."""
    is_blank = all(night.expect == Expected() for night in case.nights)
    nights = [
        night.model_copy(update={"expect": _everything(outcome) if is_blank else _renewed(night.expect, outcome)})
        for night, outcome in zip(case.nights, player.play(case), strict=True)
    ]
    return case.model_copy(update={"nights": nights})


def _everything(outcome: Outcome) -> Expected:
    loads = {path: name for name, path in reversed(outcome.paths.items())}
    changes = {loads.get(path, path): ExpectedChanges() for path in outcome.changes}
    return _renewed(Expected(outputs={name: [] for name in outcome.ends}, changes=changes, events=[]), outcome)


def _renewed(before: Expected, outcome: Outcome) -> Expected:
    if outcome.error:
        return Expected(error=before.error if before.error and before.error in outcome.error else outcome.error)
    if before.error:
        return _everything(outcome)
    outputs = {
        name: _narrowed(outcome.outputs[name], records, outcome.keys)
        for name, records in before.outputs.items()
        if name in outcome.outputs
    }
    changes = {}
    for name, was in before.changes.items():
        if (path := outcome.paths.get(name, name)) in outcome.changes:
            found, known = outcome.changes[path] or {}, [*was.new, *was.changed, *was.deleted]
            changes[name] = ExpectedChanges(**{kind: _narrowed(found.get(kind), known) for kind in KINDS})
    events = None if before.events is None else _events(outcome, before.events)
    return Expected(outputs=outputs, changes=changes, events=events, held=bool(outcome.holds))


def _events(outcome: Outcome, before: Sequence[ExpectedEvent]) -> list[ExpectedEvent]:
    if outcome.events is None:
        raise _too_many()
    named = _names(event.record for event in before)
    return [
        ExpectedEvent(
            name=event.name,
            component=event.component,
            record={name: event.record[name] for name in named or list(event.record)[:1] if name in event.record},
        )
        for event in outcome.events
    ]


def _narrowed(found: Sequence[Record] | None, before: Iterable[Record], keys: Sequence[str] = ()) -> list[Record]:
    """An attribute that only some records have is expected to be empty in the others."""
    if found is None:
        raise _too_many()
    names = _names(before) or sorted(_names(found), key=lambda name: name not in keys)
    return [{name: record.get(name, "") for name in names} for record in found]


def _names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def _too_many() -> Unplayable:
    return Unplayable(f"The line gives more than the {MAX_RECORDS:,} records that a case can expect. Give it fewer.")
