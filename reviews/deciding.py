"""Keeps and revokes. Every change of a round's standing is made while the round is locked."""

from datetime import datetime

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from reviews.desk import NOT_YOURS
from reviews.models import Act, Choice, Reviewer, Round
from reviews.selves import own_items
from reviews.standing import CHOICES, UNDECIDED, Standing, add_acts, as_ranges, standing_of
from reviews.tables import Numbers, Tables, tables_of

MAX_COMMENT_CHARACTERS = 2_000

_DEEDS = {Choice.KEEP: "kept access", Choice.REVOKE: "revoked access", Choice.UNDECIDED: "took back a decision"}


@seeing_every_team()
def decide(
    reviewer: Reviewer,
    question: int,
    choice: str,
    *,
    item: int | None = None,
    comment: str | None = None,
    size: int | None = None,
    user: User | None = None,
    now: datetime | None = None,
) -> None:
    """A decision on a group leaves alone each `item` that was decided singly. Saying the same again does nothing.

    To take back the decision on an `item` puts it under the group's again.
    `size` is the number of items that the reviewer was shown. Without a `user`, they came by their personal link.
    """
    if choice not in Choice.values:
        raise Refused("Choose to keep it or to remove it.", "invalid")
    comment = None if comment is None else clean_comment(comment)
    with transaction.atomic():
        tables, standing = lock_for(reviewer)
        items = held_items(tables, standing, reviewer, question, item)
        if item is None and size not in (None, len(items)):
            raise Refused("This question has changed since you saw it. Reload the page, and look again.", "changed")
        if own_items(tables, items, reviewer, user).any():
            raise Refused("Your own access is among this. Pass it on to someone else.", "own_access")
        together = bool(tables.items["in_group"][items[0]]) and len(items) > 1
        if together:
            items = items[standing.together[items] | (standing.choice[items] == UNDECIDED)]
        if not len(items):
            return
        if item is not None and choice == Choice.UNDECIDED and tables.items["in_group"][item] and standing.choice[item]:
            choice, together = _groups_choice(tables, standing, reviewer, question, item)
        last = reviewer.round.acts.filter(number=standing.decided_in[items[0]], reviewer=reviewer.number).first()
        last_comment = last.comment if last and last.together == together else ""
        is_same = (standing.choice[items] == CHOICES.index(Choice(choice))).all() and comment in (None, last_comment)
        if is_same and (choice == Choice.UNDECIDED or (standing.together[items] == together).all()):
            return
        act = Act(kind=choice, items=as_ranges(items), reviewer=reviewer.number, together=together, user=user)
        act.comment, act.at = last_comment if comment is None else comment, now or timezone.now()
        add_acts(reviewer.round, [act])
        details = f"Question {question}: {counted(len(items), 'item')}{', as a group' * together}"
        note_in_audit_log(reviewer, user, _DEEDS[Choice(choice)], details)


def _groups_choice(
    tables: Tables, standing: Standing, reviewer: Reviewer, question: int, item: int
) -> tuple[str, bool]:
    """What an item falls under when it is no exception any more, and whether that is a decision on the group."""
    items = held_items(tables, standing, reviewer, question, None)
    own = reviewer.round.acts.filter(number=standing.decided_in[items][standing.together[items]].max(initial=0))
    since_it_came = own.filter(reviewer=reviewer.number, number__gt=standing.handed_in[item])
    last = since_it_came.exclude(kind=Act.Kind.UNDECIDED).first()
    return (last.kind, True) if last else (Choice.UNDECIDED, False)


def lock_open(round: Round) -> tuple[Tables, Standing]:
    """Inside a transaction."""
    round.lock()
    if not round.is_open:
        raise Refused("This review is over, so nothing can be changed any more.", "closed")
    return tables_of(round), standing_of(round)


def lock_for(reviewer: Reviewer) -> tuple[Tables, Standing]:
    found = lock_open(reviewer.round)
    if Reviewer.objects.filter(pk=reviewer.pk, has_left=True).exists():
        raise Refused(NOT_YOURS, "not_yours")
    return found


def held_items(tables: Tables, standing: Standing, reviewer: Reviewer, question: int, item: int | None) -> Numbers:
    """Those of a question that the reviewer has. What is held only through a membership cannot be told from it."""
    items = tables.held_of(question, standing.holder, reviewer.number)
    if not len(items) or (item is not None and item not in items.tolist()):
        raise Refused(NOT_YOURS, "not_yours")
    return np.array([item]) if item is not None and tables.items["in_group"][item] else items


def clean_comment(text: str) -> str:
    if len(text) > MAX_COMMENT_CHARACTERS:
        raise Refused(f"Your words are longer than {MAX_COMMENT_CHARACTERS:,} characters. Shorten them.", "invalid")
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def note_in_audit_log(reviewer: Reviewer, user: User | None, deed: str, details: str) -> None:
    by = user or f"{reviewer.name} (personal link)"
    record(AuditKind.DECISION, f"{deed} in the campaign", reviewer.round, by=by, details=details)
