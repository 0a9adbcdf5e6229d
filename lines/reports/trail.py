"""Who decided what on a run, and when."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.db.models import Q

from lines.models import ChangeSet, Commit, Run
from lines.models.review import SignOff
from lines.reports.review import pattern_text, record_text, review_of
from lines.reports.wording import comparison_name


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
    decided = run.change_sets.filter(Q(decisions__isnull=False) | Q(coverages__isnull=False)).distinct()
    entries = [entry for found in decided for entry in _decisions(found)]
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


def _decisions(change_set: ChangeSet) -> Iterator[Entry]:
    if (review := review_of(change_set)) is None:
        return
    records = {change.row: change for change in review.changes.fetch(np.array(list(review.by_row), np.int64))}
    name = comparison_name(change_set)
    for found in review.folding.patterns:
        if standing := review.expected.get(found.id):
            action = f"expected until {standing.until}"
            yield Entry(standing.at, str(standing.author), action, pattern_text(found), standing.reason, name)
    for decision in change_set.decisions.select_related("author", "clearing__author"):
        if decision.row is not None:
            subject = record_text(records[decision.row])
        else:
            pattern = review.folding.shown_as.get(decision.pattern)
            subject = (
                pattern_text(pattern) if pattern else "A pattern" if review.folding.hides_patterns else decision.pattern
            )
        yield Entry(decision.at, str(decision.author), decision.verdict, subject, decision.comment, name)
        if cleared := getattr(decision, "clearing", None):
            yield Entry(cleared.at, str(cleared.author), "flag cleared", subject, cleared.comment, name)
