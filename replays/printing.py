"""A replay's result as the lines of `replay_line`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from collectorweb.declarations.wording import counted
from lines.engine.tables import TableFile
from lines.reports.changes import Change, ChangeTable
from lines.reports.rows import Value
from replays.comparing.differing import PAIR
from replays.comparing.result import Part, Result
from replays.comparing.wording import title_of

_RECORDS_SHOWN = 5
_VALUES_SHOWN = 4
_MOST_CHARACTERS = 100
_SIGNS = {"deleted": "-", "new": "+", "changed": "~"}


def lines_of(result: Result, folder: Path, key: bytes) -> Iterator[str]:
    for part in result.parts:
        counts = f"{part.before:,} in the run, {part.after:,} with the draft" if part.before or part.after else ""
        yield f"  {title_of(part)}: {counts}".rstrip()
        yield from (f"    {remark}" for remark in part.remarks)
        if part.table:
            yield from _records(part, ChangeTable(TableFile(folder / part.table, key if result.encrypted else None)))
    for found in result.comparisons:
        if found.before != found.after:
            yield f"  {found.path}: {_counts(found.after)}; the run had {_counts(found.before)}"
    yield from (f"  Would be held by {hold}" for hold in result.holds_after if hold not in result.holds_before)
    yield from (f"  No longer held by {hold}" for hold in result.holds_before if hold not in result.holds_after)
    yield from (f"  Note: {caveat}" for caveat in result.caveats)


def _records(part: Part, changes: ChangeTable) -> Iterator[str]:
    for kind, sign in _SIGNS.items():
        rows = np.flatnonzero(changes.of_kind(kind))
        for change in changes.fetch(rows[:_RECORDS_SHOWN]) if len(rows) else ():
            yield f"    {sign} {_described(change, part.naming)}"
        if more := len(rows[_RECORDS_SHOWN:]):
            yield f"    {sign} and {counted(more, 'other')}"


def _described(change: Change, naming: list[str]) -> str:
    others = [name for name, value in change.values.items() if value and name != PAIR and name not in naming]
    names = naming if change.differences and naming else [*naming, *others][: max(_VALUES_SHOWN, len(naming))]
    record = ", ".join(f"{name} {_text(change.values.get(name))}" for name in names)
    differences = (f"{each.attribute} {_text(each.before)} → {_text(each.after)}" for each in change.differences)
    return f"{record}: {', '.join(differences)}" if change.differences else record


def _text(value: Value | None) -> str:
    """In quotes, with no character that could steer a terminal."""
    text = repr(value) if value else "(empty)"
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


def _counts(counts: dict[str, int] | None) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) if counts else "no comparison"
