"""Tries every known cause on a run."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import numpy as np
import pyarrow.compute as pc

from lines.engine.compare.keys import key_texts
from lines.engine.context import HoldCause
from lines.engine.tables import TableFile
from lines.models import ChangeSet, Run
from lines.reports.changes import ChangeTable
from lines.reports.diagnosis.cause import Cause
from lines.reports.diagnosis.columns import lost_columns
from lines.reports.diagnosis.drops import dropped_by_the_line
from lines.reports.diagnosis.files import older_files, smaller_files
from lines.reports.diagnosis.holds import known_causes
from lines.reports.diagnosis.keys import respelt_keys
from lines.reports.kept import Findings, kept
from lines.reports.patterns.chance import FEWEST, Population
from lines.reports.patterns.folding import Folded, deleted_patterns

_MOST_COMPARISONS = 10
_NEARLY_ALL = 0.9
_SAME_AS = {"key form": HoldCause.KEY_FORM, "missing group": HoldCause.GROUP}
"""The causes that say with more evidence what the comparison found."""


def diagnose(run: Run) -> list[Cause]:
    """The causes that fit, the most telling first. Raises `UnreadableTable`."""
    about, _ = kept(run, "causes", lambda: _work_out(run))
    return [Cause(**data) for data in about["causes"]]


def _work_out(run: Run) -> Findings:
    causes, smaller = list(older_files(run)), list(smaller_files(run))
    held = run.change_sets.filter(path__in=[hold["path"] for hold in run.holds])
    for change_set in held.order_by("-deleted", "-changed")[:_MOST_COMPARISONS]:
        if change_set.base is None:
            continue
        base, table = change_set.base.table(), change_set.table()
        changes = ChangeTable(table) if table else None
        if changes and changes.key_is_hidden:
            continue  # Placeholders would all pair up with each other.
        found = list(lost_columns(changes, base, change_set.next_base.table() if change_set.next_base else None))
        if changes and change_set.deleted:
            patterns = deleted_patterns(change_set, changes, Population(base, changes.before, changes.zone))
            found += [
                *dropped_by_the_line(change_set, patterns),
                *respelt_keys(changes),
                *_missing_groups(change_set, patterns),
            ]
            if len(smaller) == 1:
                smaller = [replace(smaller[0], evidence=[*smaller[0].evidence, *_cut_off(changes, base)])]
        if changes:
            found += known_causes(change_set, changes, told={_SAME_AS.get(cause.name) for cause in found})
        causes += [replace(cause, change_set=change_set.pk) for cause in found]
    return {"causes": [asdict(cause) for cause in causes + smaller]}, np.arange(0)


def _missing_groups(change_set: ChangeSet, patterns: list[Folded]) -> Iterator[Cause]:
    groups = [found for found, _ in patterns if found.in_base]
    whole = [group for group in groups if group.count >= _NEARLY_ALL * group.in_base]
    if 2 * sum(group.count for group in whole) < change_set.deleted:
        return
    for group in whole:
        evidence = [f"{group.text}.", f"There were {group.in_base:,} such records in all."]
        advice = "Approve if the group has really gone. If the export left it out, reject this run."
        yield Cause("missing group", "One whole group is missing", evidence, advice, pattern=group.id)


def _cut_off(changes: ChangeTable, base: TableFile) -> Iterator[str]:
    """A base keeps the order of its input, so a file that was cut short loses the base's last records."""
    deleted, size = np.flatnonzero(changes.of_kind("deleted")), base.count()
    if not FEWEST <= len(deleted) < _NEARLY_ALL**2 * size:
        return
    key = changes.before.key
    last = base.take(np.arange(size - len(deleted), size), [changes.before.schema.slots[name] for name in key])
    gone = key_texts([changes.values(name, deleted, before=True) for name in key])
    at_the_end = pc.sum(pc.is_in(gone, key_texts([column.combine_chunks() for column in last.columns]))).as_py()
    if at_the_end >= _NEARLY_ALL * len(deleted):
        yield f"{at_the_end:,} of the {len(deleted):,} deleted records stood at the very end of the last input."
