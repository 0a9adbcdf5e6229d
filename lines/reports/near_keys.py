"""A key without any change in its history: whether a record has it at all, and which keys are nearly the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.compare.keys import as_one_text
from lines.engine.tables import UnreadableTable
from lines.engine.values import as_text
from lines.models import ChangeSet
from lines.reports.changes import ChangeTable
from lines.reports.history import History, Key, single_texts
from lines.reports.rows import equal_as_key, shown
from lines.reports.search import AllRecords, Record, plain

_MOST_OFFERED = 8
_SHORTEST_PART = 3
_LONGEST_MISTYPED = 100
_FAR = 3


@dataclass
class Lookup:
    record: Record | None = None
    near: list[Key] = field(default_factory=list)
    """The nearest first."""
    complete: bool = True
    """Everything that is kept could be searched."""


def look_up(change_set: ChangeSet, key: Key, history: History) -> Lookup:
    lookup = Lookup(complete=not history.unreadable and not history.go_on_before)
    offers: list[tuple[int, Key]] = []
    try:
        records = AllRecords.of(change_set)
        if records:
            records.require_shown_key()
        if records and set(records.layout.key) == set(key):
            parts = (as_text(part, records.zone) for part in records.key_parts())
            keys = dict(zip(records.layout.key, parts, strict=True))
            rows = np.flatnonzero(np.all([equal_as_key(keys[name], text) for name, text in key.items()], axis=0))
            if len(rows):
                return Lookup(records.fetch(rows[:1])[0], complete=lookup.complete)
            offers += _nearest(keys, key, records)
        for other in history.searched:
            # Every other key of the history is still among the records.
            if (other.deleted or other.pk > change_set.pk or not other.next_base_id) and (table := other.table()):
                changes = ChangeTable(table)
                for kind, layout in (("deleted", changes.before), ("new", changes.now)):
                    if set(layout.key) == set(key) and len(rows := np.flatnonzero(changes.of_kind(kind))):
                        keys = {name: changes.texts(name, rows, before=kind == "deleted") for name in key}
                        offers += _nearest(keys, key, changes)
    except UnreadableTable:
        lookup.complete = False
    ranked = {tuple(offer[name] for name in key): offer for _, offer in sorted(offers, key=lambda item: item[0])}
    lookup.near = list(ranked.values())[:_MOST_OFFERED]
    return lookup


def _nearest(keys: dict[str, pa.Array], wanted: Key, table: AllRecords | ChangeTable) -> Iterator[tuple[int, Key]]:
    """A part of the key that was left empty fits every record."""
    distances = np.array([_distances(as_one_text(keys[name]), text) for name, text in wanted.items() if text])
    rows = np.flatnonzero(distances.max(axis=0) < _FAR)
    sums = distances.sum(axis=0)
    for row in rows[np.argsort(sums[rows], kind="stable")][:_MOST_OFFERED].tolist():
        yield int(sums[row]), single_texts({name: shown(keys[name].slice(row, 1), table.zone)[0] for name in wanted})


def _distances(texts: pa.Array, wanted: str) -> columns.Rows:
    """0 for another form of the same key, 1 for a slip of the finger, 2 for a key that contains it."""
    texts, typed = plain(texts), plain(pa.array([wanted]))
    tests = [pc.equal(_bare(texts), _bare(typed)[0]), None, None]
    if len(text := typed[0].as_py()) >= _SHORTEST_PART:
        tests[2] = pc.match_substring(texts, text)
        if len(text) <= _LONGEST_MISTYPED:
            tests[1] = pc.match_substring_regex(texts, _one_slip_from(text))
    distances = np.full(len(texts), _FAR, np.int64)
    for distance, test in reversed(list(enumerate(tests))):
        if test is not None:
            distances[columns.mask_of(test)] = distance
    return distances


def _bare(texts: pa.Array) -> pa.Array:
    return pc.utf8_ltrim(pc.replace_substring(texts, " ", ""), "0")


def _one_slip_from(text: str) -> str:
    """A regular expression for one character more, less or other, or two that have changed places."""
    marks = [f"\\x{{{ord(character):x}}}" for character in text]
    slips = [[*marks[:at], ".?", *marks[at + skipped :]] for at in range(len(marks) + 1) for skipped in (0, 1)]
    slips += [[*marks[:at], marks[at + 1], marks[at], *marks[at + 2 :]] for at in range(len(marks) - 1)]
    return f"^(?:{'|'.join(map(''.join, slips))})$"
