"""Sends the mail that is due, with the waits of other notifications. Only one process takes each."""

import logging
import time
from collections import Counter
from copy import copy
from datetime import datetime

from django.utils import timezone

from collectorweb.errors import Explained
from lines.runs.errors import Undeliverable
from notifications.notices import WAITS
from notifications.sending import send
from reviews.campaigns import mail_destination
from reviews.desk import Desk
from reviews.mail.wording import message_of
from reviews.mail_queue import due_mails
from reviews.models import Mail

logger = logging.getLogger(__name__)

_FAILURES_IN_A_ROW = 3
"""Then the server is taken to be down, and the campaign's other mails wait without using up an attempt."""
_SECONDS_OF_A_TURN = 120
"""Then the worker is free for runs, and a later turn sends the rest."""


def send_due(now: datetime | None = None) -> None:
    deadline, failures = time.monotonic() + _SECONDS_OF_A_TURN, Counter[int]()
    for number in list(due_mails(now or timezone.now()).order_by("attempts", "pk").values_list("pk", flat=True)):
        moment = now or timezone.now()
        mail = due_mails(moment).filter(pk=number).select_related("round__campaign__owner", "reviewer__user").first()
        if time.monotonic() > deadline:
            return
        if mail and _take(mail, moment):
            failures[mail.round_id] = 0 if _attempt(mail, moment) else failures[mail.round_id] + 1
            if failures[mail.round_id] == _FAILURES_IN_A_ROW:
                mail.round.mails.filter(status=Mail.Status.PENDING, due_at__lte=moment).update(due_at=moment + WAITS[0])


def _take(mail: Mail, now: datetime) -> bool:
    """False if another process has taken it."""
    due_at = now + WAITS[min(mail.attempts, len(WAITS) - 1)]
    return bool(
        Mail.objects.filter(pk=mail.pk, attempts=mail.attempts).update(attempts=mail.attempts + 1, due_at=due_at)
    )


def _attempt(mail: Mail, now: datetime) -> bool:
    """False if the destination failed."""
    row, campaign = Mail.objects.filter(pk=mail.pk), mail.round.campaign
    address = mail.reviewer.address if mail.reviewer else campaign.owner.email
    try:
        if not _is_needed(mail):
            row.update(status=Mail.Status.DROPPED, error="")
        elif not address:
            row.update(status=Mail.Status.FAILED, error="There is no mail address. They can only sign in.")
        else:
            _send(mail, address, now)
            row.update(status=Mail.Status.SENT, sent_at=now, error="")
    except (Undeliverable, Explained) as error:
        logger.warning("A mail of %s was not sent: %s", mail.round, error)
        row.update(error=str(error), status=Mail.Status.FAILED if mail.attempts >= len(WAITS) else Mail.Status.PENDING)
        return False
    return True


def _is_needed(mail: Mail) -> bool:
    if not (reviewer := mail.reviewer):
        return mail.round.campaign.owner.is_active
    reviewer.round = mail.round
    if not mail.round.is_open or reviewer.has_left or (reviewer.user and not reviewer.user.is_active):
        return False
    return mail.kind == Mail.Kind.AGAIN or Desk(reviewer).counts.open > 0


def _send(mail: Mail, address: str, now: datetime) -> None:
    campaign = mail.round.campaign
    stored = mail_destination(campaign.definition.destination, campaign.team_id)
    destination = copy(stored)
    destination.settings = stored.settings | {"recipients": [address]}
    send(destination, message_of(mail, now))
