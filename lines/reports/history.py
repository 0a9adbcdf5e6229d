"""What happened to one record across runs, under whatever keys it had."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q, QuerySet

from collectorweb.sensitive.names import HIDDEN
from connections.formats.headers import match_headings
from lines.engine.compare.key_pairs import Keys
from lines.engine.tables import UnreadableTable
from lines.engine.values import as_text
from lines.engine.zones import Zone
from lines.models import ChangeSet, Commit
from lines.reports.changes import Change, ChangeTable
from lines.reports.lookalikes import key_pairs_of
from lines.reports.rollbacks import undone_runs
from lines.reports.rows import Value, equal_as_key, shown

Key = Mapping[str, str]

_MOST_RUNS = 100
_MOST_ROWS = 2_500_000
"""One page searches so much, and then offers to go on."""


@dataclass(frozen=True)
class KeyChange:
    change_set: ChangeSet
    before: Key
    now: Key


@dataclass
class History:
    entries: list[tuple[ChangeSet, Change]] = field(default_factory=list)
    """The latest first."""
    key_changes: list[KeyChange] = field(default_factory=list)
    """The earliest first."""
    searched: list[ChangeSet] = field(default_factory=list)
    unreadable: list[ChangeSet] = field(default_factory=list)
    go_on_before: int | None = None
    key_is_hidden: bool = False
    """The key is sensitive, so no record can be told from another."""


def history_of(change_set: ChangeSet, key: Key, before: int | None = None) -> History:
    """Searches this comparison, and the committed ones with the same base."""
    if HIDDEN in key.values():
        return History(key_is_hidden=True)
    same = ChangeSet.objects.filter(
        run__line=change_set.run.line_id, path=change_set.path, scopes_text=change_set.scopes_text
    ).select_related("run")
    counted = same.filter(Q(run__committed_at__isnull=False) | Q(pk=change_set.pk))
    confirmed = same.filter(run__commits__kind=Commit.Kind.KEY_CHANGE, lookalike_keys__gt=0)
    history, rows, last = History(), 0, 0
    _follow_key_changes(history, change_set, key, counted, confirmed)
    searched = counted.exclude(file="").filter(Q(pk__lt=before) if before else Q())
    for number, found in enumerate(searched.order_by("-pk")[: _MOST_RUNS + 1]):
        if number == _MOST_RUNS or rows > _MOST_ROWS:
            history.go_on_before = last
            break
        rows, last = rows + found.new + found.changed + found.deleted, found.pk
        then = key if found == change_set else _key_in(found, history.key_changes, key)
        try:
            history.entries += [(found, change) for change in _changes_of(found, then)]
            history.searched.append(found)
        except UnreadableTable:
            history.unreadable.append(found)
    return history


def single_texts(key: Mapping[str, Value]) -> Key:
    """A part of a key that is a list is looked up by its first item."""
    return {name: value if isinstance(value, str) else next(filter(None, value), "") for name, value in key.items()}


def _follow_key_changes(
    history: History, start: ChangeSet, key: Key, counted: QuerySet[ChangeSet], confirmed: QuerySet[ChangeSet]
) -> None:
    """From the comparison in which the record has this key, goes back to its first key and on to its last."""
    files = {found: found.former_keys_file for found in counted.exclude(former_keys_file="")}
    files |= {found: found.lookalikes_file for found in confirmed}
    undone = undone_runs(start.run) - {start.run_id}
    ordered = sorted((found for found in files if found.run_id not in undone), key=lambda found: found.pk)
    for backwards in (True, False):
        known = key
        for found in reversed(ordered) if backwards else ordered:
            if (found.pk <= start.pk) != backwards:
                continue
            try:
                pairs = key_pairs_of(found, files[found])
            except UnreadableTable:
                history.unreadable.append(found)
                continue
            sides = (pairs.now, pairs.before) if backwards else (pairs.before, pairs.now)
            if (other := _other_key(*sides, known, pairs.zone)) and HIDDEN not in other.values():
                history.key_changes.append(KeyChange(found, *((other, known) if backwards else (known, other))))
                known = other
    history.key_changes.sort(key=lambda change: change.change_set.pk)


def _other_key(own: Keys, others: Keys, key: Key, zone: Zone) -> Key | None:
    names = match_headings(key, own)
    if not len(names) == len(key) == len(own):
        return None
    matches = [equal_as_key(as_text(own[names[name]], zone), text) for name, text in key.items()]
    rows = np.flatnonzero(np.all(matches, axis=0))[:1]
    return single_texts({name: shown(part.take(rows), zone)[0] for name, part in others.items()}) if len(rows) else None


def _key_in(change_set: ChangeSet, key_changes: list[KeyChange], key: Key) -> Key:
    later = (change.before for change in key_changes if change.change_set.pk > change_set.pk)
    return next(later, key_changes[-1].now if key_changes else key)


def _changes_of(change_set: ChangeSet, key: Key) -> list[Change]:
    if (table := change_set.table()) is None:
        return []
    changes = ChangeTable(table)
    rows = changes.with_key(key)
    return changes.fetch(rows[:20]) if len(rows) else []
