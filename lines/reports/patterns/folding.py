"""Puts every change in exactly one place: a new or deleted record once, a changed one once for each attribute."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from collectorweb.sensitive.names import unmasked
from lines.engine.columns import Rows
from lines.engine.tables import UnreadableTable
from lines.models import ChangeSet
from lines.reports.changes import ChangeTable
from lines.reports.kept import Findings, kept
from lines.reports.patterns import forms, shifts, values
from lines.reports.patterns.chance import FEWEST, Population
from lines.reports.patterns.edits import Edits
from lines.reports.patterns.groups import find_groups
from lines.reports.patterns.hidden import without_hidden
from lines.reports.patterns.pattern import BY_CAUSE, Found, Pattern
from lines.runs.deletions import Deletions

Folded = tuple[Pattern, Rows]

_MOST_PER_ATTRIBUTE = 30
_IN_ANY_VALUE = [
    *forms.ONLY_THE_FORM,
    shifts.moved_dates,
    shifts.moved_numbers,
    shifts.scaled_numbers,
    forms.replaced,
    values.exchanged,
    values.converged,
]
_SINGLE_RULES = [values.emptied, *_IN_ANY_VALUE, values.filled]
# A list that lost its only item belongs with the other lists that lost that item.
_LIST_RULES = [*_IN_ANY_VALUE, values.emptied, values.filled]


class Folding:
    """A comparison's patterns. They are found on first use and then kept, since decisions refer to them."""

    def __init__(self, change_set: ChangeSet, changes: ChangeTable, set_apart: Sequence[Folded] = ()) -> None:
        """Each of `set_apart` takes its changes out of the patterns, and out of those set apart before it."""
        with unmasked():
            stored = changes.unmasked()
            about, rows = kept(change_set.run, f"patterns-{change_set.pk}", lambda: _fold(change_set, stored))
        folded = _split(about, rows)
        for taker in set_apart:
            folded = [*(left for item in folded if len((left := _without(item, taker))[1])), taker]
        self.stored = folded
        """The patterns that decisions refer to. Those on a hidden attribute are for no page."""
        self.shown_as = {pattern.id: pattern for pattern, _ in folded}
        """By the id of each of those: itself, or the rest that it is shown as a part of."""
        rules = BY_CAUSE if Deletions(change_set).are_hidden else ()
        self.hides_patterns = bool(changes.hidden or rules)
        if self.hides_patterns:
            folded, self.shown_as = without_hidden(folded, stored, changes.hidden, rules)
        self.patterns = [pattern for pattern, _ in folded]
        self._rows = np.concatenate([rows for _, rows in folded]) if set_apart or self.hides_patterns else rows
        self._ends = np.cumsum([pattern.count for pattern in self.patterns])

    def find(self, pattern_id: str) -> Pattern | None:
        """A hidden pattern's id names its rule, so a guess finds nothing. That of an expected one is no secret."""
        shown = next((pattern for pattern in self.patterns if pattern.id == pattern_id), None)
        return shown or (self.shown_as.get(pattern_id) if pattern_id.startswith("expected-") else None)

    def parts_of(self, pattern: Pattern) -> list[Pattern]:
        """The stored patterns that are shown as this one."""
        return [part for part, _ in self.stored if self.shown_as[part.id].id == pattern.id]

    def rows_of(self, pattern: Pattern) -> Rows:
        end = self._ends[self.patterns.index(pattern)]
        return self._rows[end - pattern.count : end]

    def patterns_of(self, rows: Rows) -> dict[int, list[Pattern]]:
        places = np.flatnonzero(np.isin(self._rows, rows))
        found = defaultdict(list)
        for row, index in zip(self._rows[places].tolist(), np.searchsorted(self._ends, places, "right"), strict=True):
            found[row].append(self.patterns[index])
        return found


def deleted_patterns(change_set: ChangeSet, changes: ChangeTable, base: Population | None) -> list[Folded]:
    """Kept apart as well, since a held run's explanation points to them and should not wait for the others."""
    about, rows = kept(
        change_set.run,
        f"deleted-{change_set.pk}",
        lambda: _findings(_fold_records(change_set, changes, "deleted", base)),
    )
    return _split(about, rows)


def _split(about: dict[str, Any], rows: Rows) -> list[Folded]:
    patterns = [Pattern(**data) for data in about["patterns"]]
    return list(zip(patterns, np.split(rows, np.cumsum([pattern.count for pattern in patterns]))[:-1], strict=True))


def _without(folded: Folded, taker: Folded) -> Folded:
    (pattern, rows), (other, taken) = folded, taker
    if (pattern.kind, pattern.attribute) != (other.kind, other.attribute):
        return folded
    rows = rows[~np.isin(rows, taken)]
    return replace(pattern, count=len(rows)), rows


def _fold(change_set: ChangeSet, changes: ChangeTable) -> Findings:
    try:
        base = Population(change_set.base.table(), changes.before, changes.zone) if change_set.base else None
    except UnreadableTable:
        base = None  # An old base may have been cleared away.
    with ThreadPoolExecutor(1) as thread:
        edits = thread.submit(lambda: list(_fold_edits(change_set, changes, base)))
        folded = _fold_records(change_set, changes, "new", base)
        if change_set.deleted:
            folded += deleted_patterns(change_set, changes, base)
    return _findings(sorted([*folded, *edits.result()], key=lambda item: (item[0].is_rest, -item[0].count)))


def _fold_edits(change_set: ChangeSet, changes: ChangeTable, base: Population | None) -> Iterator[Folded]:
    for index, name in enumerate(changes.names()):
        unit = changes.units.get(name, (name,))
        if change_set.changed_attributes.get(name) and name == unit[0]:
            rows = np.flatnonzero(changes.changed_in(name))
            found = _find_edits(Edits.of(changes, unit, rows, base)) if len(rows) >= FEWEST else []
            yield from _with_rest(f"changed{index}", "changed", unit, rows, list(found))


def _fold_records(change_set: ChangeSet, changes: ChangeTable, kind: str, base: Population | None) -> list[Folded]:
    rows = np.flatnonzero(changes.of_kind(kind))
    found = list(_by_cause(change_set)) if kind == "deleted" else []
    if base and base.size:
        found += find_groups(changes, kind, rows, base, np.concatenate([rows[:0], *(item.rows for item in found)]))
    if change_set.base is None and len(rows):
        found = [Found("first", "There was nothing earlier to compare with, so every record is new", rows)]
    return list(_with_rest(kind, kind, (), rows, found))


def _by_cause(change_set: ChangeSet) -> Iterator[Found]:
    """Those that are simply gone are left to the patterns of their values."""
    for share in Deletions(change_set).shares:
        if share.cause.kind in BY_CAUSE and len(share.rows) >= FEWEST:
            yield Found(share.cause.kind.value, share.sentence(change_set.deleted), share.rows)


def _findings(folded: list[Folded]) -> Findings:
    return {"patterns": [asdict(pattern) for pattern, _ in folded]}, np.concatenate([rows for _, rows in folded])


def _find_edits(edits: Edits) -> Iterator[Found]:
    for rule in _LIST_RULES if edits.is_list else _SINGLE_RULES:
        if len(edits.frame) < FEWEST:
            return
        if found := [item for item in rule(edits) if len(item.rows) >= FEWEST]:
            yield from found
            edits.frame = edits.frame.drop(np.concatenate([item.rows for item in found]))


def _with_rest(place: str, kind: str, unit: Sequence[str], rows: Rows, found: list[Found]) -> Iterator[Folded]:
    """`unit` has the attribute that changed, or the aligned lists that changed together."""
    name = next(iter(unit), "")
    found = sorted(found, key=lambda item: -len(item.rows))[:_MOST_PER_ATTRIBUTE]
    for rule, text, members, in_base, terms in found:
        yield Pattern(f"{place}-{rule}-{members[0]}", kind, name, rule, text, len(members), in_base, terms), members
    rest = rows[~np.isin(rows, np.concatenate([rows[:0], *(item.rows for item in found)]))]
    if len(rest):
        yield Pattern.rest(place, kind, unit, len(rest), has_others=bool(found)), rest
