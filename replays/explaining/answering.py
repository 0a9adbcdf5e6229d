"""Explains a key of a stored run, in this process, and sets what it finds beside what the run itself recorded."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from collectorweb.declarations.wording import listed
from ledger.concepts import ALIASES, LOAD_PATHS
from lines.engine import columns
from lines.engine.compare.layout import Layout
from lines.engine.context import RunContext
from lines.engine.step import Plan
from lines.engine.tables import TableFile, UnreadableTable
from lines.models import Run
from lines.reports.changes import ChangeTable
from lines.reports.rows import equal_as_key
from lines.runs.deletions import Deletions
from replays.explaining.explanation import Explanation, Outcome, ReportEntry, SourceRecords
from replays.explaining.following import Followed, Question, follow
from replays.explaining.sought import Sought
from replays.explaining.telling import explanation_of, source_records_of
from replays.past.rerun import Rerun

_MOST_REPORTED = 20
_NOT_COUNTING = {
    Run.Status.HELD: "The run is held, so none of this counts yet.",
    Run.Status.REJECTED: "The run was rejected, so none of this counted.",
    Run.Status.SUPERSEDED: "The run was superseded, so none of this counted.",
}


def explain_here(run: Run, key: Sequence[str], comparison: str, spill: Path) -> Explanation:
    followed = _follow(run, key, comparison, spill, with_matches=False)
    difference = "" if run.status == Run.Status.FAILED else _difference(run, followed)
    explanation = explanation_of(followed, difference)
    if difference:
        explanation.notes.append(f"This may not be what happened: {difference}.")
    try:
        explanation.reported = list(_reported(run, followed.follower.sought))[:_MOST_REPORTED]
    except UnreadableTable as error:
        explanation.notes.append(str(error))
    else:
        explanation.summary += _in_the_report(run, explanation, followed.follower.sought)
    explanation.notes += _standing(run)
    return explanation


def source_records_here(run: Run, key: Sequence[str], comparison: str, spill: Path) -> SourceRecords:
    return source_records_of(_follow(run, key, comparison, spill, with_matches=True))


def _follow(run: Run, key: Sequence[str], comparison: str, spill: Path, with_matches: bool) -> Followed:
    @contextmanager
    def planned() -> Iterator[Plan]:
        with Rerun(run, spill=spill) as rerun:
            yield rerun.plan()

    failed = run.status == Run.Status.FAILED
    return follow(planned, Question(key, comparison, with_matches, failed, partial(_aliases, run)))


def _difference(run: Run, followed: Followed) -> str:
    """How the run went otherwise when it was made again, as it may after an upgrade or with a plug-in."""
    if followed.error:
        return f"made again, the run fails ({followed.error.rstrip('.')})"
    return next(_other_counts(run, followed.run), "")


def _other_counts(run: Run, again: RunContext) -> Iterator[str]:
    for item in run.components:
        count = again.tallies[item["path"]].records_in if item["path"] in again.tallies else 0
        if count != item["in"]:
            yield f'made again, the run gives "{item["path"]}" {count:,} records in the place of {item["in"]:,}'


def _reported(run: Run, sought: Sought) -> Iterator[ReportEntry]:
    for change_set in run.change_sets.filter(path=sought.path).exclude(file=""):
        table = change_set.table()
        assert table
        changes, deletions = ChangeTable(table), Deletions(change_set)
        for kind in ("new", "changed", "deleted"):
            rows = np.flatnonzero(changes.of_kind(kind))
            layout = changes.before if kind == "deleted" else changes.now
            names = layout.own_names(sought.values)
            if len(rows) and len(names) == len(sought.values):
                parts = {name: changes.values(own, rows, kind == "deleted") for name, own in names.items()}
                for row in rows[sought.in_columns(parts)][:_MOST_REPORTED].tolist():
                    cause = deletions.of(row)
                    yield ReportEntry(change_set=change_set.pk, row=row, kind=kind, cause=cause.text if cause else "")


def _in_the_report(run: Run, explanation: Explanation, sought: Sought) -> str:
    kinds = list(dict.fromkeys(change.kind for change in explanation.reported))
    if explanation.outcome is not Outcome.REACHED:
        return " The base had it, so it is reported as deleted." if "deleted" in kinds else ""
    if sought.goal.component.keeps_base or not run.change_sets.filter(path=sought.path).exists():
        return ""
    return f" It is reported as {listed(kinds)}." if kinds else " The report has no change for it."


def _standing(run: Run) -> list[str]:
    if run.status == Run.Status.FAILED:
        return [f"The run failed, so none of this counted: {run.error}"]
    if run.dry_run:
        return ["It was a dry run, so none of this counted."]
    return [note for status, note in _NOT_COUNTING.items() if run.status == status]


def _aliases(run: Run, key: dict[str, str]) -> dict[str, list[str]] | None:
    """Going by what the run loaded, and by what that replaced."""
    paths = [path for path, concept in LOAD_PATHS.items() if not concept.is_link]
    loads = run.change_sets.filter(path__in=paths).select_related("base", "next_base")
    if run.dry_run or not loads:
        return None  # It has left no loads.
    try:
        tables = [snapshot.table() for found in loads for snapshot in (found.next_base, found.base) if snapshot]
        return {
            name: list(dict.fromkeys(other for table in tables for other in _names_of(table, text)))
            for name, text in key.items()
        }
    except UnreadableTable:
        return None


def _names_of(load: TableFile, name: str) -> Iterator[str]:
    slots = Layout.of(load).schema.slots
    for rows in load.read([slots["id"], slots[ALIASES]]) if ALIASES in slots else ():
        meant = rows.filter(equal_as_key(rows[0], name) | equal_as_key(rows[1], name))
        yield from (*meant[0].to_pylist(), *columns.flatten(meant[1])[0].to_pylist())
