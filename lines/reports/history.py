"""What happened to one key across runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db.models import Q

from lines.engine.tables import UnreadableTable
from lines.models import ChangeSet
from lines.reports.changes import Change, ChangeTable

_MOST_RUNS = 100
_MOST_ROWS = 2_500_000
"""One page searches so much, and then offers to go on."""


@dataclass
class History:
    entries: list[tuple[ChangeSet, Change]] = field(default_factory=list)
    """The latest first."""
    unreadable: list[ChangeSet] = field(default_factory=list)
    go_on_before: int | None = None


def history_of(change_set: ChangeSet, key: Mapping[str, str], before: int | None = None) -> History:
    """Searches this comparison, and the committed ones with the same base."""
    same = ChangeSet.objects.filter(run__line=change_set.run.line_id, path=change_set.path)
    counted = same.filter(Q(run__committed_at__isnull=False) | Q(pk=change_set.pk), scopes_text=change_set.scopes_text)
    searched = counted.exclude(file="").filter(Q(pk__lt=before) if before else Q())
    history, rows, last = History(), 0, 0
    for number, found in enumerate(searched.select_related("run").order_by("-pk")[: _MOST_RUNS + 1]):
        if number == _MOST_RUNS or rows > _MOST_ROWS:
            history.go_on_before = last
            break
        rows, last = rows + found.new + found.changed + found.deleted, found.pk
        try:
            history.entries += [(found, change) for change in _changes_of(found, key)]
        except UnreadableTable:
            history.unreadable.append(found)
    return history


def _changes_of(change_set: ChangeSet, key: Mapping[str, str]) -> list[Change]:
    table = change_set.table()
    if table is None or set((changes := ChangeTable(table)).now.key) != set(key):
        return []
    rows = changes.with_key(key)
    return changes.fetch(rows[:20]) if len(rows) else []
