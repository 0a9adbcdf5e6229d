"""An explanation for a terminal."""

import json
from collections.abc import Iterator

from replays.explaining.explanation import Explanation, JoinLookup, Passage, RecordPath, TriedCondition, Values


def lines_of(explanation: Explanation) -> Iterator[str]:
    yield explanation.summary
    yield from (f"In the report: {change.cause}" for change in explanation.reported if change.cause)
    yield from (f"Note: {_plain(note)}" for note in explanation.notes)
    for record in explanation.records:
        yield ""
        yield from _record(record)


def _record(record: RecordPath) -> Iterator[str]:
    yield f"Read at {record.position}" if record.position else f'Made by "{record.passages[0].component}"'
    yield f"     {_values(record.values)}"
    for passage in record.passages:
        branch = f", a copy from step {passage.after}" if passage.branches_off else ""
        yield f"{passage.number:3}. {passage.component} ({passage.type}){branch}"
        yield from (f"     {text}" for text in _passage(passage))


def _passage(passage: Passage) -> Iterator[str]:
    yield from map(_condition, passage.conditions)
    if passage.lookup:
        yield from _lookup(passage.lookup)
    yield from (f"{each.attribute}: {_quoted(each.before)} -> {_quoted(each.after)}" for each in passage.changes)
    yield from (
        f"Event: {_plain(each.name)}{': ' * bool(each.message)}{_plain(each.message)}" for each in passage.events
    )
    if passage.verdict:
        yield f"Compared: {passage.verdict}."
    if passage.remark:
        yield passage.remark
    for way in passage.choices:
        only = "" if way.carries == "all" else f" (carries {way.carries})"
        why = f": {_condition(way.condition)}" if way.condition else ""
        yield f"{'On' if way.taken else 'Not on'} to {way.to}{only}{why}"
    if passage.ending:
        yield passage.ending


def _lookup(lookup: JoinLookup) -> Iterator[str]:
    yield f"Looked up in {lookup.secondary}{f' by {_values(lookup.by)}' * bool(lookup.by)}: {lookup.count:,} found"
    for each in lookup.candidates:
        yield f"  {'Matched' if each.taken else 'Not chosen'}: {each.position} {_values(each.values)}"


def _condition(tried: TriedCondition) -> str:
    values = f", with {_values(tried.values)}" if tried.values else ""
    return f"{' '.join(tried.code.split())} was {str(tried.result).lower()}{values}"


def _values(values: Values) -> str:
    return ", ".join(f"{_plain(name)} = {_quoted(value)}" for name, value in values.items())


def _quoted(value: str | list[str]) -> str:
    return _plain(json.dumps(value, ensure_ascii=False)) if value else "(empty)"


def _plain(text: str) -> str:
    """An input's control characters must not reach the terminal."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
