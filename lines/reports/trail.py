"""Who decided what on a run, and when."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from lines.models import ChangeSet, Commit, Run
from lines.models.review import SignOff
from lines.reports.review import review_of
from lines.reports.rows import Value


@dataclass(frozen=True)
class Entry:
    at: datetime
    author: str
    action: str
    subject: str
    comment: str
    comparison: str = ""


def trail_of(run: Run) -> list[Entry]:
    """In order, with the decisions that later ones replaced."""
    entries = [entry for found in run.change_sets.exclude(decisions=None) for entry in _decisions(found)]
    if run.decided_at:
        actions = {Run.Status.REJECTED: "rejected", Run.Status.SUPERSEDED: "the same records"}
        action = actions.get(Run.Status(run.status), "approved")
        entries.append(Entry(run.decided_at, str(run.decided_by or ""), action, "The held run", run.decision_reason))
    for signed in SignOff.objects.filter(run=run):
        action = "acknowledged" if run.status == Run.Status.FAILED else "signed off"
        entries.append(Entry(signed.at, str(signed.author), action, "The run", signed.comment))
    for commit in run.commits.filter(kind=Commit.Kind.ROLLBACK):
        entries.append(Entry(commit.at, str(commit.author or ""), "rolled back to", "The run", commit.reason))
    return sorted(entries, key=lambda entry: entry.at)


def key_text(key: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} {value if isinstance(value, str) else '|'.join(value)}" for name, value in key.items())


def _decisions(change_set: ChangeSet) -> Iterator[Entry]:
    if (review := review_of(change_set)) is None:
        return
    records = {change.row: change for change in review.changes.fetch(np.array(list(review.by_row), np.int64))}
    for decision in change_set.decisions.select_related("author"):
        if decision.row is not None:
            subject = f"The {records[decision.row].kind} record {key_text(records[decision.row].key)}"
        else:
            pattern = review.folding.find(decision.pattern)
            subject = f"{pattern.text} ({pattern.count:,})" if pattern else decision.pattern
        yield Entry(decision.at, str(decision.author), decision.verdict, subject, decision.comment, str(change_set))
