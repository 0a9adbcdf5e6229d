"""What happens to campaigns as the days pass. Doing it twice, or in two processes, does nothing twice."""

from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from reviews.addressing import as_of_today
from reviews.handing import hand_upwards
from reviews.mail_queue import queue, tell_the_owner
from reviews.models import Act, Campaign, Mail, Reviewer, Round
from reviews.progress import counts_of
from reviews.rounds import add_round, close, finish_starting
from reviews.tables import tables_of


def repeat(campaign: Campaign, now: datetime) -> None:
    with transaction.atomic():
        campaign.lock()
        is_due = campaign.next_start_on and campaign.next_start_on <= timezone.localdate(now)
        if not is_due or campaign.paused or campaign.rounds.filter(state__in=Round.UNFINISHED).exists():
            return
        round = add_round(campaign, None, now)
    finish_starting(round.pk)


def tend_round(round: Round, now: datetime) -> None:
    """Once a day."""
    today = timezone.localdate(now)
    people = tables_of(round).people.by_node(filter(None, round.reviewers.values_list("person", flat=True)))
    people = {person["node"]: person for person in as_of_today(people.values())}
    with transaction.atomic():
        round.lock()
        if not round.is_open or (round.tended_on and round.tended_on >= today):
            return
        round.tended_on = today
        round.save(update_fields=["tended_on"])
        is_finished = not any(counts.open for counts in counts_of(round).values())
        if today > round.last_day or (today > round.due_on and is_finished):
            close(round, None, now)
            return
        reviewers = list(round.reviewers.filter(has_left=False).select_related("user"))
        leavers = [each for each in reviewers if _note_news(each, people.get(each.person or 0), now)]
        hand_upwards(round, leavers, Act.Kind.LEFT, now)
        if today > round.due_on and not round.escalated_at:
            _escalate(round, now)
        _remind(round, today, now)


def _note_news(reviewer: Reviewer, person: dict[str, object] | None, now: datetime) -> bool:
    """Whether they have left. The links of a leaver, and those sent to an address that has changed, stop working."""
    has_left = not reviewer.user.is_active if reviewer.user else bool(person and person["has_left"])
    mail = str(person["mail"]) if person and person["mail"] else reviewer.mail
    if has_left or mail != reviewer.mail:
        reviewer.has_left, reviewer.mail = has_left, mail
        reviewer.save(update_fields=["has_left", "mail"])
        reviewer.links.filter(withdrawn_at=None).update(withdrawn_at=now)
        if not has_left:
            queue(reviewer.round, [reviewer], Mail.Kind.INVITATION, now)
    return has_left


def _escalate(round: Round, now: datetime) -> None:
    round.escalated_at = now
    round.save(update_fields=["escalated_at"])
    if round.definition.escalate:
        hand_upwards(round, round.reviewers.filter(has_left=False).select_related("user"), Act.Kind.ESCALATED, now)
    tell_the_owner(round, Mail.Kind.OVERDUE, now)


def _remind(round: Round, today: date, now: datetime) -> None:
    """Someone who was never invited, as the campaign had no destination yet, is invited now."""
    counts, days = counts_of(round), round.campaign.definition.remind_every_days
    mails = round.mails.exclude(status=Mail.Status.DROPPED).order_by()
    last = {number: timezone.localdate(at) for number, at in mails.values_list("reviewer").annotate(Max("created_at"))}
    behind = [
        each for each in round.reviewers.filter(has_left=False) if each.number in counts and counts[each.number].open
    ]
    queue(round, [each for each in behind if each.pk not in last], Mail.Kind.INVITATION, now)
    if days:
        latest = today - timedelta(days=1 if today == round.due_on else days)
        queue(round, [each for each in behind if last.get(each.pk, today) <= latest], Mail.Kind.REMINDER, now)
