"""Items change hands: only undecided ones, and never into those of the person whose access they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from reviews.addressing import candidates as candidates
from reviews.addressing import enrolled, named_by, still_reachable
from reviews.deciding import clean_comment, held_items, lock_for, lock_open, note_in_audit_log
from reviews.freezing.assigning import as_reviewer, person_as_reviewer
from reviews.mail_queue import queue
from reviews.matching import names_of
from reviews.models import Act, Mail, Reviewer, Round
from reviews.selves import own_items, selves_named
from reviews.standing import UNDECIDED, Standing, add_acts, as_ranges
from reviews.tables import Numbers, Row, Tables


@dataclass(frozen=True)
class Handed:
    to: Reviewer
    items: int
    own: int
    """So many stayed where they were, being access of the one who was to get them."""


@seeing_every_team()
def pass_on(
    reviewer: Reviewer,
    question: int,
    to: str,
    *,
    item: int | None = None,
    note: str = "",
    user: User | None = None,
    now: datetime | None = None,
) -> Handed:
    """`to` is the key of a candidate. Sent twice, it acts once."""
    note, round = clean_comment(note), reviewer.round
    wanted = named_by(round, to, users_too=False)
    with transaction.atomic():
        tables, standing = lock_for(reviewer)
        receiver = enrolled(round, wanted)
        if receiver == reviewer:
            raise Refused("It is with you already. Choose someone else.", "invalid")
        asked = tables.items_of(question)
        asked = asked if item is None else asked[asked == item]
        passed = _passed_by(reviewer, asked, standing)
        passed = passed[standing.holder[passed] == receiver.number]
        left = asked[(standing.holder[asked] == reviewer.number) & (standing.choice[asked] == UNDECIDED)]
        if len(passed) and own_items(tables, left, receiver).all():
            return Handed(receiver, len(passed), len(left))
        items = held_items(tables, standing, reviewer, question, item)
        act = Act(kind=Act.Kind.PASSED, reviewer=reviewer.number, comment=note, user=user, at=now or timezone.now())
        handed = _hand(round, tables, items[standing.choice[items] == UNDECIDED], receiver, act)
        note_in_audit_log(reviewer, user, "passed on a question", f"Question {question}, to reviewer {receiver.number}")
    return handed


@seeing_every_team()
@transaction.atomic
def take_back(reviewer: Reviewer, question: int, user: User | None = None) -> None:
    tables, standing = lock_for(reviewer)
    asked = tables.items_of(question)
    passed = _passed_by(reviewer, asked, standing)
    if not len(items := passed[standing.choice[passed] == UNDECIDED]):
        if not len(passed) and (standing.holder[asked] == reviewer.number).any():
            return
        raise Refused("It has been decided or has gone to someone else, so it cannot be taken back.", "changed")
    parts = ((holder, items[standing.holder[items] == holder]) for holder in np.unique(standing.holder[items]).tolist())
    back = {"kind": Act.Kind.TAKEN_BACK, "to": reviewer.number, "user": user}
    add_acts(reviewer.round, [Act(items=as_ranges(part), reviewer=holder, **back) for holder, part in parts])
    note_in_audit_log(reviewer, user, "took back a question", f"Question {question}")


def reassign(round: Round, reviewer: Reviewer | None, to: str, by: User | None, now: datetime | None = None) -> Handed:
    """For the campaign's owner: all that a reviewer has not decided, or with None all that has nobody."""
    wanted = named_by(round, to, users_too=True)
    with transaction.atomic():
        tables, standing = lock_open(round)
        receiver, number = enrolled(round, wanted), reviewer.number if reviewer else 0
        if receiver.number == number:
            raise Refused("They have these already. Choose someone else.", "invalid")
        items = np.flatnonzero((standing.holder == number) & (standing.choice == UNDECIDED))
        act = Act(kind=Act.Kind.REASSIGNED, reviewer=number, user=by, at=now or timezone.now())
        handed = _hand(round, tables, items, receiver, act)
        details = f"{counted(handed.items, 'item')}, from reviewer {number} to reviewer {receiver.number}"
        record(AuditKind.DECISION, "reassigned questions in the campaign", round, by=by, details=details)
    return handed


@transaction.atomic
def hand_upwards(round: Round, reviewers: Iterable[Reviewer], kind: Act.Kind, now: datetime) -> None:
    """To each one's own manager, or else to the fallback. What a leaver cannot hand to either has nobody."""
    tables, standing = lock_open(round)
    undecided = np.flatnonzero(standing.choice == UNDECIDED)
    undecided = undecided[np.argsort(standing.holder[undecided], kind="stable")]
    holders = standing.holder[undecided]
    behind = {each: undecided[slice(*np.searchsorted(holders, [each.number, each.number + 1]))] for each in reviewers}
    behind = {reviewer: items for reviewer, items in behind.items() if len(items)}
    managers = _managers_of(tables, behind)
    fallback = User.objects.filter(username=round.definition.fallback, is_active=True).first()
    acts, receivers = [], set()
    for reviewer, items in behind.items():
        manager = [person_as_reviewer(managers[reviewer])] if reviewer in managers else []
        for wanted in [*manager, *([as_reviewer(fallback)] if fallback and fallback != reviewer.user else [])]:
            if not (own := own_items(tables, items, wanted)).all():
                receivers.add(receiver := enrolled(round, wanted))
                acts.append(Act(kind=kind, items=as_ranges(items[~own]), reviewer=reviewer.number, to=receiver.number))
                items = items[own]
        if len(items) and kind == Act.Kind.LEFT:
            acts.append(Act(kind=kind, items=as_ranges(items), reviewer=reviewer.number, to=0))
    for act in acts:
        act.at = now
    add_acts(round, acts)
    queue(round, receivers, Mail.Kind.ESCALATION if kind == Act.Kind.ESCALATED else Mail.Kind.MORE, now)


def _hand(round: Round, tables: Tables, items: Numbers, receiver: Reviewer, act: Act) -> Handed:
    if not len(items):
        raise Refused("Nothing is left to decide here. To hand it over, take the decision back first.", "changed")
    if (own := own_items(tables, items, receiver)).all():
        raise Refused(f"{receiver} cannot decide on their own access. Choose someone else.", "own_access")
    act.items, act.to = as_ranges(items[~own]), receiver.number
    add_acts(round, [act])
    queue(round, [receiver], Mail.Kind.MORE, act.at)
    return Handed(receiver, int((~own).sum()), int(own.sum()))


def _passed_by(reviewer: Reviewer, items: Numbers, standing: Standing) -> Numbers:
    """Those that have not changed hands since."""
    passings = reviewer.round.acts.filter(kind=Act.Kind.PASSED, reviewer=reviewer.number)
    return items[np.isin(standing.handed_in[items], list(passings.values_list("number", flat=True)))]


def _managers_of(tables: Tables, reviewers: Iterable[Reviewer]) -> dict[Reviewer, Row]:
    """Those who can be reached. A user has one if exactly one person is known by their name or address."""
    nodes = {}
    for reviewer in reviewers:
        selves = (
            selves_named(tables.people, names_of(reviewer.user)).people if reviewer.user else [reviewer.person or 0]
        )
        if len(selves) == 1:
            nodes[reviewer] = min(selves)
    people = tables.people.by_node(nodes.values())
    found = tables.people.by_node(
        person["manager"] for person in people.values() if person["manager"] != person["node"]
    )
    managers = {person["node"]: person for person in still_reachable(found.values())}
    bosses = {reviewer: people[node]["manager"] for reviewer, node in nodes.items() if people[node]["manager"] != node}
    return {reviewer: managers[boss] for reviewer, boss in bosses.items() if boss in managers}
