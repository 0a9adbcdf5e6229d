"""Personal links. Each mail has a new one, and the older ones go on working."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.audit import AuditKind, record
from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from reviews.mail_queue import queue
from reviews.matching import reviewers_of
from reviews.models import Link, Mail, Reviewer

LIFETIME = timedelta(days=21)


def issue(reviewer: Reviewer, now: datetime | None = None) -> str:
    """Gives the token, of which only the hash is stored."""
    token, now = secrets.token_urlsafe(32), now or timezone.now()
    Link.objects.create(reviewer=reviewer, digest=_digest(token), created_at=now, expires_at=now + LIFETIME)
    return token


@seeing_every_team()
def find(token: str) -> Link | None:
    """Also one that no longer `works`."""
    return Link.objects.filter(digest=_digest(token)).select_related("reviewer__round__campaign__owner").first()


def note_opened(link: Link) -> None:
    if not link.opened_at and Link._base_manager.filter(pk=link.pk, opened_at=None).update(opened_at=timezone.now()):
        record(AuditKind.SIGN_IN, "opened a link to the campaign", link.reviewer.round, by=str(link.reviewer))


@transaction.atomic
def withdraw(reviewer: Reviewer, by: User | None) -> None:
    """All their links. Reminders bring no new one, since the mailbox may be what is at fault."""
    reviewer.links_withdrawn = True
    reviewer.save(update_fields=["links_withdrawn"])
    reviewer.links.filter(withdrawn_at=None).update(withdrawn_at=timezone.now())
    record(
        AuditKind.SETTING,
        "withdrew links to the campaign",
        reviewer.round,
        by=by,
        details=f"Reviewer {reviewer.number}",
    )


@seeing_every_team()
def withdraw_those_of(user: User) -> None:
    """For a user who is about to be deactivated. A link would let them go on deciding."""
    for reviewer in reviewers_of(user).filter(user=None, links_withdrawn=False):
        withdraw(reviewer, None)


@transaction.atomic
def send_again(reviewer: Reviewer, by: User | None) -> None:
    round = reviewer.round
    round.lock()
    if not round.is_open:
        raise Refused("This round is closed, so there is nothing to invite to.", "closed")
    if reviewer.has_left or not reviewer.address:
        raise Refused(f"{reviewer} has left, or has no mail address. Give their questions to someone else.", "invalid")
    if not round.campaign.definition.destination:
        raise Refused("The campaign has no mail destination. Choose one in its settings first.", "invalid")
    if reviewer.links_withdrawn:  # A mail that was on its way at the withdrawal may have got a link since.
        reviewer.links.filter(withdrawn_at=None).update(withdrawn_at=timezone.now())
    reviewer.links_withdrawn = False
    reviewer.save(update_fields=["links_withdrawn"])
    reviewer.mails.filter(status=Mail.Status.PENDING).update(status=Mail.Status.DROPPED)
    queue(round, [reviewer], Mail.Kind.AGAIN, timezone.now())
    record(AuditKind.SETTING, "sent a new link to the campaign", round, by=by, details=f"Reviewer {reviewer.number}")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
