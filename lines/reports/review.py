"""Accepting and flagging changes, and signing a run off."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from numpy.typing import NDArray

from collectorweb.errors import Refused
from collectorweb.keys import seal
from lines.engine.columns import Rows
from lines.models import ChangeSet, Run
from lines.models.review import Decision, SignOff
from lines.models.standing import Coverage, StandingDecision
from lines.reports.changes import Change, ChangeTable
from lines.reports.expected import expected_in
from lines.reports.patterns.folding import Folding
from lines.reports.patterns.pattern import Pattern, brief
from lines.reports.rows import Value
from lines.runs.deletions import DeletionCause, Deletions

STATES = ("expected", "accepted", "undecided", "flagged")
"""A record with several changes is in the last of their states, unless it has a decision of its own."""


@dataclass(frozen=True)
class Reviewed:
    change: Change
    patterns: list[Pattern]
    state: str
    decisions: list[Decision]
    """Those that give it that state."""
    expected: dict[Pattern, StandingDecision]
    """Those of its changes that standing decisions cover."""
    cause: DeletionCause | None

    @property
    def expected_attributes(self) -> list[str]:
        return [pattern.attribute for pattern in self.expected]


class Review:
    """One comparison that has changes, with its patterns and the decisions that stand."""

    def __init__(self, change_set: ChangeSet, changes: ChangeTable) -> None:
        self.change_set = change_set
        self.changes = changes
        self.deletions = Deletions(change_set)
        covered = expected_in(change_set)
        self.folding = Folding(change_set, changes, [(found.pattern, found.rows) for found in covered])
        decisions = list(change_set.decisions.select_related("author", "clearing__author"))
        self.by_pattern = {decision.pattern: decision for decision in decisions if decision.pattern}
        self.by_row = {decision.row: decision for decision in decisions if decision.row is not None}
        self.expected = {found.pattern.id: found.coverage.decision for found in covered if not found.coverage.withdrawn}
        self._stored_states = {pattern.id: self._state_of_stored(pattern) for pattern, _ in self.folding.stored}
        if self.folding.hides_patterns:
            self._keep_to_shown_patterns()

    def state_of(self, pattern: Pattern) -> str:
        return max((self._stored_states[part.id] for part in self.folding.parts_of(pattern)), key=STATES.index)

    def _state_of_stored(self, pattern: Pattern) -> str:
        if decision := self.by_pattern.get(pattern.id):
            return decision.verdict
        return "expected" if pattern.id in self.expected else "undecided"

    def _keep_to_shown_patterns(self) -> None:
        """A rest that holds hidden patterns has the last of the decisions that give it its state."""
        stored, self.by_pattern = self.by_pattern, {}
        for decision in sorted(stored.values(), key=lambda decision: decision.pk):
            shown = self.folding.shown_as.get(decision.pattern)
            if shown and self.state_of(shown) == decision.verdict:
                self.by_pattern[shown.id] = decision
        shown_ids = {pattern.id for pattern in self.folding.patterns}
        self.expected = {name: decision for name, decision in self.expected.items() if name in shown_ids}

    @cached_property
    def _states(self) -> NDArray[np.int8]:
        states = np.zeros(len(self.changes), np.int8)
        for pattern, rows in self.folding.stored:
            states[rows] = np.maximum(states[rows], STATES.index(self._stored_states[pattern.id]))
        for row, decision in self.by_row.items():
            states[row] = STATES.index(decision.verdict)
        return states

    def tally(self) -> dict[str, int]:
        return dict(zip(STATES, np.bincount(self._states, minlength=len(STATES)).tolist(), strict=True))

    def rows(self, pattern: Pattern | None, state: str) -> Rows:
        rows = self.folding.rows_of(pattern) if pattern else np.arange(len(self.changes))
        return rows[self._states[rows] == STATES.index(state)] if state in STATES else rows

    def fetch(self, rows: Rows) -> list[Reviewed]:
        patterns, reviewed = self.folding.patterns_of(rows), []
        for change in self.changes.fetch(rows):
            own, state = self.by_row.get(change.row), STATES[self._states[change.row]]
            shared = (self.by_pattern.get(pattern.id) for pattern in patterns[change.row])
            decisions = [own] if own else [decision for decision in shared if decision and decision.verdict == state]
            expected = {found: self.expected[found.id] for found in patterns[change.row] if found.id in self.expected}
            reviewed.append(
                Reviewed(change, patterns[change.row], state, decisions, expected, self.deletions.of(change.row))
            )
        return reviewed

    @transaction.atomic
    def decide(self, subject: Pattern | int, verdict: str, comment: str, author: User) -> Decision:
        """On a pattern, or on the record in a row."""
        run = locked(self.change_set.run)
        if reason := why_closed(run):
            raise Refused(reason)
        if verdict == Decision.Verdict.FLAGGED and not comment:
            raise Refused("A flag needs a comment. Say what is wrong, so that someone can follow it up.")
        if not isinstance(subject, Pattern):
            return self._store(subject, verdict, comment, author)
        parts = self.folding.parts_of(subject)
        if not (parts := [part for part in parts if part == subject or self._is_open_unseen(part, author)]):
            raise Refused("These changes are expected, or flagged by someone else. Decide on single records.")
        return [self._store(part, verdict, comment, author) for part in parts][-1]

    def _is_open_unseen(self, part: Pattern, author: User) -> bool:
        """Whoever cannot see a pattern does not overrule another's flag on it, or its standing decision."""
        last = self.change_set.decisions.filter(pattern=part.id).last()
        if last is None:
            return self._stored_states[part.id] != "expected"
        return last.verdict != Decision.Verdict.FLAGGED or last.author == author

    def _store(self, subject: Pattern | int, verdict: str, comment: str, author: User) -> Decision:
        pattern, row = (subject.id, None) if isinstance(subject, Pattern) else ("", subject)
        sealed = seal(self._describe(subject).encode()) if verdict == Decision.Verdict.FLAGGED else ""
        return self.change_set.decisions.create(
            pattern=pattern, row=row, sealed_subject=sealed, verdict=verdict, comment=comment, author=author
        )

    def _describe(self, subject: Pattern | int) -> str:
        if isinstance(subject, Pattern):
            return pattern_text(subject)
        changes = self.changes.unmasked()
        change = changes.fetch(np.array([subject]))[0]
        names = (change.values.get(name) for name in changes.naming() if name not in change.key)
        known_as = " ".join(name for name in names if isinstance(name, str)).strip()
        return f"{record_text(change)} ({brief(known_as)})" if known_as else record_text(change)


def key_text(key: Mapping[str, Value]) -> str:
    return ", ".join(f"{name} {value if isinstance(value, str) else '|'.join(value)}" for name, value in key.items())


def record_text(change: Change) -> str:
    return f"The {change.kind} record {key_text(change.key)}"


def pattern_text(pattern: Pattern) -> str:
    return f"{pattern.text} ({pattern.count:,})"


def review_of(change_set: ChangeSet) -> Review | None:
    """None if nothing changed."""
    table = change_set.table()
    return Review(change_set, ChangeTable(table)) if table else None


@dataclass(frozen=True)
class ReviewStatus:
    """Where a run's review stands."""

    signed: SignOff | None
    may_sign: bool
    tally: dict[str, int]
    total: int


def review_status(run: Run) -> ReviewStatus:
    signed, tally = SignOff.objects.filter(run=run).first(), tally_of(run)
    return ReviewStatus(signed, run.status != Run.Status.HELD and not why_closed(run), tally, sum(tally.values()))


def tally_of(run: Run) -> dict[str, int]:
    """The run's new, changed and deleted records by their state."""
    tally = Counter(dict.fromkeys(STATES, 0))
    decided = set(Decision.objects.filter(change_set__run=run).values_list("change_set", flat=True))
    decided |= set(Coverage.objects.filter(change_set__run=run).values_list("change_set", flat=True))
    for found in run.change_sets.all():
        review = review_of(found) if found.pk in decided else None
        tally.update(review.tally() if review else {"undecided": found.new + found.changed + found.deleted})
    return dict(tally)


def why_closed(run: Run) -> str:
    """Why a run takes no decisions, or nothing if it does."""
    if signed := SignOff.objects.filter(run=run).first():
        return f"Run {run.pk} was signed off by {signed.author}, so its review is closed."
    if run.dry_run:
        return f"Run {run.pk} was a dry run, so there is nothing to decide."
    if run.status not in (Run.Status.SUCCEEDED, Run.Status.HELD, Run.Status.FAILED):
        return f"Run {run.pk} is {run.status}, so there is nothing to decide."
    return ""


@transaction.atomic
def sign_off(run: Run, author: User, comment: str = "") -> SignOff:
    """Closes a committed run's review, or acknowledges a failed run."""
    if reason := why_closed(locked(run)):
        raise Refused(reason)
    if run.status == Run.Status.HELD:
        raise Refused(f"Run {run.pk} is held. Approve or reject it first.")
    return SignOff.objects.create(run=run, author=author, comment=comment)


def locked(run: Run) -> Run:
    """Inside a transaction: waits for others who decide on this run."""
    run.refresh_from_db(from_queryset=Run.objects.select_for_update(no_key=True))
    return run
