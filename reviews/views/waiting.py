"""What waits for a user, for the menu, the inbox and the list of their reviews. Most pages ask, so it imports late."""

from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb import sight
from collectorweb.declarations.wording import counted
from collectorweb.errors import Explained
from findings.upkeep import has_data
from reviews.matching import reviewers_of
from reviews.models import Campaign, Mail, Reviewer, Round

if TYPE_CHECKING:
    from reviews.counting import Counts
    from reviews.progress import Progress


def is_in_use() -> bool:
    """Someone who only compares files has no ledger, and so nothing to review."""
    return has_data() or Campaign.objects.exists()


@sight.seeing_every_team()
def reviews_of(user: User) -> list[tuple[Reviewer, "Counts | None"]]:
    """The open ones in which they have any question. One whose files cannot be read has no counts."""
    found = [(reviewer, _counts_of(reviewer)) for reviewer in reviewers_of(user)]
    return [(reviewer, counts) for reviewer, counts in found if counts is None or counts.questions]


def _counts_of(reviewer: Reviewer) -> "Counts | None":
    from reviews.desk import Desk

    try:
        return Desk(reviewer).counts
    except Explained:
        return None


def campaigns_in_trouble(owner: User) -> list[tuple[Campaign, str]]:
    """Those of an owner that will not get on by themselves, each with the reason."""
    owned = Campaign.objects.filter(owner=owner)
    return [(campaign, trouble) for campaign in owned if (trouble := _trouble_of(campaign))]


def _trouble_of(campaign: Campaign) -> str:
    latest = campaign.latest_round
    if latest and latest.state == Round.State.FAILED:
        return f"Round {latest.number} could not start."
    if campaign.paused:
        return "It is paused."
    if not (latest and latest.is_open):
        return ""
    from reviews.progress import progress_of

    try:
        progress = progress_of(latest)
    except Explained as error:
        return str(error)
    unreached = count_unreached(progress)
    is_overdue = progress.total.open and timezone.localdate() > latest.due_on
    troubles = [
        progress.nobody.undecided and f"Nobody is asked about {counted(progress.nobody.undecided, 'item')}.",
        unreached and f"Mail to {counted(unreached, 'reviewer')} has failed.",
        is_overdue and f"It is overdue, with {counted(progress.total.open, 'open question')}.",
        not progress.total.open and "Every question is answered, so it can be closed.",
    ]
    return " ".join(trouble for trouble in troubles if isinstance(trouble, str))


def count_unreached(progress: "Progress") -> int:
    """The reviewers with open questions whose last mail has failed, also if it will be tried again."""
    mails = [row.mail for row in progress.reviewers if row.counts.open and row.mail]
    return sum(bool(mail.error) and mail.status != Mail.Status.SENT for mail in mails)
