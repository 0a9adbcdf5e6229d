"""How an outcome differs from what a night expects, in sentences."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from cases.declaration import MAX_RECORDS, Expected, ExpectedEvent, Record
from cases.outcomes import KINDS, Event, Outcome
from cases.pairing import unpaired
from collectorweb.declarations.wording import did_you_mean, listed

_Wanted = TypeVar("_Wanted")
_Found = TypeVar("_Found")
_SHOWN_ATTRIBUTES = 8
_SHOWN_CHARACTERS = 200
_TOO_MANY = f"There is more than a case can compare, which is {MAX_RECORDS:,} records. Make the input smaller."


def differences(expected: Expected, outcome: Outcome) -> Iterator[str]:
    if outcome.error or expected.error:
        yield from _of_the_error(expected.error, outcome.error)
        return
    if outcome.holds and not expected.held:
        yield f"The run is held: {' '.join(outcome.holds)}"
    if expected.held and not outcome.holds:
        yield "The run should be held, and is not."
    for name, records in expected.outputs.items():
        yield from (f'At "{name}": {text}' for text in _of_an_output(name, records, outcome))
    for name, changes in expected.changes.items():
        path = outcome.paths.get(name, name)
        if path not in outcome.changes:
            yield f'"{name}" compares nothing.{_hint(name, [*outcome.changes, *outcome.paths])}'
        elif (found := outcome.changes[path]) is None:
            yield f'At "{name}": {_TOO_MANY}'
        else:
            for kind in KINDS:
                yield from (f'{kind.title()} at "{name}": {text}' for text in _of(getattr(changes, kind), found[kind]))
    if expected.events is not None:
        yield from (f"Events: {text}" for text in _of_events(expected.events, outcome.events))


def fits(wanted: Record, found: Record) -> bool:
    return all(_items(value) == _items(found.get(name, "")) for name, value in wanted.items())


def _of_the_error(wanted: str, found: str) -> Iterator[str]:
    if not found:
        yield f'The run should fail with "{wanted}", and does not fail.'
    elif not wanted:
        yield f"The run fails: {found}"
    elif wanted not in found:
        yield f'The run should fail with "{wanted}", but fails otherwise: {found}'


def _of_an_output(name: str, wanted: Sequence[Record], outcome: Outcome) -> Iterator[str]:
    if name in outcome.changes:
        yield "A data filter's records are expected under changes, or at the component after it."
    elif name not in outcome.outputs:
        yield f"No such component runs.{_hint(name, list(outcome.outputs))}"
    elif (found := outcome.outputs[name]) is None:
        yield _TOO_MANY
    else:
        yield from _of(wanted, found)


def _of(wanted: Sequence[Record], found: Sequence[Record]) -> Iterator[str]:
    missing, others = _left_over(wanted, found, fits)
    named = list(dict.fromkeys(name for record in wanted for name in record))
    for record in missing:
        nearest = max(others, key=lambda other: len(_agreeing(record, other)), default=None)
        agreeing = _agreeing(record, nearest) if nearest is not None else {}
        # The first attribute is usually the key. A record that shares only others is another record.
        if nearest is None or next(iter(record), "") not in agreeing:
            yield f"{_shown(record)} is missing."
            continue
        others.remove(nearest)
        faults = (
            f"{name} is {_value(nearest.get(name, ''))}, not {_value(value)}"
            for name, value in record.items()
            if name not in agreeing
        )
        yield f"in {_shown(dict([next(iter(agreeing.items()))]))}, {'; '.join(faults)}."
    for record in others:
        yield f"{_shown({name: record[name] for name in named if name in record} or record)} is not expected."


def _of_events(wanted: Sequence[ExpectedEvent], found: Sequence[Event] | None) -> Iterator[str]:
    if found is None:
        yield _TOO_MANY
        return
    missing, others = _left_over(wanted, found, _is_event)
    for event in missing:
        yield f"{_event(event)} is missing."
    for other in others:
        yield f"{_event(other)} is not expected."


def _is_event(wanted: ExpectedEvent, found: Event) -> bool:
    same = wanted.name == found.name and wanted.component in ("", found.component)
    return same and wanted.message in found.message and fits(wanted.record, found.record)


def _left_over(
    wanted: Sequence[_Wanted], found: Sequence[_Found], match: Callable[[_Wanted, _Found], bool]
) -> tuple[list[_Wanted], list[_Found]]:
    candidates = [[index for index, other in enumerate(found) if match(item, other)] for item in wanted]
    missing, others = unpaired(candidates, len(found))
    return [wanted[index] for index in missing], [found[index] for index in others]


def _agreeing(wanted: Record, found: Record) -> Record:
    return {name: value for name, value in wanted.items() if fits({name: value}, found)}


def _items(value: str | list[str]) -> list[str]:
    """A list of one is its item."""
    items = [value] if isinstance(value, str) else value
    return [] if items == [""] else items


def _event(event: Event | ExpectedEvent) -> str:
    where = f' at "{event.component}"' if event.component else ""
    record = f" on {_shown(event.record)}" if event.record else ""
    return f'"{event.name}"{where}{record}' + (f" ({event.message[:_SHOWN_CHARACTERS]})" if event.message else "")


def _shown(record: Record) -> str:
    pairs = [f"{name}: {_value(value)}" for name, value in record.items()]
    return "{" + ", ".join(pairs[:_SHOWN_ATTRIBUTES] + ["…"] * (len(pairs) > _SHOWN_ATTRIBUTES)) + "}"


def _value(value: str | list[str]) -> str:
    text = json.dumps(value, ensure_ascii=False) if _items(value) else "empty"
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _hint(name: str, known: Sequence[str]) -> str:
    return did_you_mean(name, known) or (f" The line has {listed(known)}." if known else "")
