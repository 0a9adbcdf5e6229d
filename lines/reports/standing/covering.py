"""Applies standing decisions to a run. Only a committed run is covered, so the brake never hears of them."""

from dataclasses import replace

import numpy as np
from django.db import transaction

from lines.engine.columns import Rows
from lines.models import ChangeSet, Run
from lines.models.standing import Coverage, Expectation, StandingDecision
from lines.reports.changes import ChangeTable
from lines.reports.expected import expected_in, store_expected
from lines.reports.patterns.pattern import Pattern
from lines.reports.review import Review, locked, why_closed
from lines.reports.standing.fitting import rows_that_fit


def cover_run(run: Run) -> None:
    for decision in run.line.standing_decisions.in_force().order_by("pk"):
        for change_set in run.change_sets.filter(path=decision.path, scopes_text=decision.scopes_text):
            cover(change_set, decision)


def cover(change_set: ChangeSet, decision: StandingDecision) -> None:
    """Leaves alone a signed report, and the changes that have a decision or are covered already."""
    expected, table = decision.expectation, change_set.table()
    if expected is None or table is None or change_set.base_id is None:
        return
    changes = ChangeTable(table)
    if not len(rows := rows_that_fit(expected, changes)):
        return
    attribute = next(iter(expected.attributes), "")
    pattern = Pattern(f"expected-{decision.pk}", expected.kind, attribute, expected.rule, expected.text, 0)
    with transaction.atomic():
        in_force = StandingDecision.objects.in_force().select_for_update(no_key=True).filter(pk=decision.pk).first()
        if not in_force or why_closed(locked(change_set.run)):
            return
        if len(rows := np.setdiff1d(rows, _taken(change_set, changes, expected, decision))):
            store_expected(change_set, decision.pk, replace(pattern, count=len(rows), terms=expected.terms), rows)
            Coverage.objects.create(decision=decision, change_set=change_set, count=len(rows))


def _taken(change_set: ChangeSet, changes: ChangeTable, expected: Expectation, decision: StandingDecision) -> Rows:
    if change_set.coverages.filter(decision=decision).exists():
        return np.arange(len(changes))
    place = (expected.kind, next(iter(expected.attributes), ""))
    taken = [(found.pattern, found.rows) for found in expected_in(change_set) if not found.coverage.withdrawn]
    records: list[int] = []
    if change_set.decisions.exists():
        review = Review(change_set, changes)
        decided = [pattern for pattern in review.folding.patterns if pattern.id in review.by_pattern]
        taken += [(pattern, review.folding.rows_of(pattern)) for pattern in decided]
        records = list(review.by_row)
    same = [rows for pattern, rows in taken if (pattern.kind, pattern.attribute) == place]
    return np.concatenate([np.array(records, np.int64), *same])
