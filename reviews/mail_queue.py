"""Notes who is to get a mail. It is written and sent later."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import QuerySet

from reviews.models import Mail, Reviewer, Round

_WAIT_FOR_MORE = timedelta(minutes=2)
"""Someone who passes on a question often passes on the next one too."""


def queue(round: Round, reviewers: Iterable[Reviewer], kind: Mail.Kind, now: datetime) -> None:
    """One mail that waits is enough for a reviewer, as it will tell of all their questions."""
    if not round.campaign.definition.destination:
        return
    waiting = set(round.mails.filter(status=Mail.Status.PENDING).values_list("reviewer", flat=True))
    due_at = now + _WAIT_FOR_MORE * (kind == Mail.Kind.MORE)
    mails = [
        Mail(round=round, reviewer=reviewer, kind=kind, created_at=now, due_at=due_at)
        for reviewer in reviewers
        if reviewer.pk not in waiting
    ]
    Mail.objects.bulk_create(mails, batch_size=500)


def tell_the_owner(round: Round, kind: Mail.Kind, now: datetime) -> None:
    if round.campaign.definition.destination and round.campaign.owner.email:
        Mail.objects.create(round=round, kind=kind, created_at=now, due_at=now)


def due_mails(now: datetime) -> QuerySet[Mail]:
    return Mail.objects.filter(status=Mail.Status.PENDING, due_at__lte=now, round__campaign__paused="")
