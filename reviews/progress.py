"""How far a round has got, for its owner."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max
from django.utils import timezone

from reviews.counting import Counts, counts_by_reviewer, sum_of
from reviews.models import Link, Mail, Reviewer, Round
from reviews.standing import Standing, standing_of
from reviews.tables import tables_of


@dataclass(frozen=True)
class ReviewerProgress:
    reviewer: Reviewer
    counts: Counts
    mail: Mail | None
    """The latest."""
    opened_at: datetime | None
    """When they last opened a link for its first time."""
    has_link: bool
    """One that works."""


@dataclass(frozen=True)
class Progress:
    total: Counts
    nobody: Counts
    reviewers: list[ReviewerProgress]
    """Those with the most open questions first."""


def progress_of(round: Round, standing: Standing | None = None) -> Progress:
    counts = counts_by_reviewer(tables_of(round), standing) if standing else counts_of(round)
    mails = {mail.reviewer_id: mail for mail in round.mails.exclude(status=Mail.Status.DROPPED)}
    links = Link.objects.filter(reviewer__round=round)
    opened = dict(links.values_list("reviewer").annotate(Max("opened_at")))
    working = links.filter(withdrawn_at=None, expires_at__gt=timezone.now()).values_list("reviewer", flat=True)
    linked = set(working) if round.is_open else set()
    reviewers = [
        ReviewerProgress(
            each, counts.get(each.number, Counts()), mails.get(each.pk), opened.get(each.pk), each.pk in linked
        )
        for each in round.reviewers.select_related("user")
    ]
    reviewers.sort(key=lambda each: (-each.counts.open, each.reviewer.name))
    return Progress(sum_of(list(counts.values())), counts.get(0, Counts()), reviewers)


def counts_of(round: Round) -> dict[int, Counts]:
    """By the reviewers' numbers. A round that has not frozen its day has none."""
    return counts_by_reviewer(tables_of(round), standing_of(round)) if round.folder else {}


def total_of(round: Round) -> Counts:
    return sum_of(list(counts_of(round).values()))
