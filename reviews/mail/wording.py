"""The text of each mail. A reviewer's has counts and a link, and nothing about anybody's access."""

from datetime import datetime

from django.urls import reverse
from django.utils import timezone

from collectorweb.declarations.wording import counted
from notifications.channels import Message
from notifications.links import link
from reviews.desk import Desk
from reviews.links import LIFETIME, issue
from reviews.models import Mail, Reviewer
from reviews.progress import total_of
from reviews.wording import day_in_words

_OPENINGS = {
    Mail.Kind.INVITATION: ("Please review", "Please say whether some people still need the access that they have."),
    Mail.Kind.AGAIN: ("Please review", "Here is the way to your review of who still needs which access."),
    Mail.Kind.REMINDER: ("Reminder", "Your review of who still needs which access is not finished yet."),
    Mail.Kind.MORE: ("Passed to you", "Questions about who still needs which access have been passed to you."),
    Mail.Kind.ESCALATION: (
        "Overdue, and now with you",
        "Questions about who still needs which access were not answered in time, and have come to you.",
    ),
}


def message_of(mail: Mail, now: datetime | None = None) -> Message:
    """It issues the personal link that it holds."""
    return _to_a_reviewer(mail, mail.reviewer, now or timezone.now()) if mail.reviewer else _to_the_owner(mail)


def _to_a_reviewer(mail: Mail, reviewer: Reviewer, now: datetime) -> Message:
    round, (subject, opening) = mail.round, _OPENINGS[Mail.Kind(mail.kind)]
    campaign, owner = round.campaign, round.campaign.owner
    last_day = round.due_on if timezone.localdate(now) <= round.due_on else round.last_day
    questions = counted(Desk(reviewer).counts.open, "open question")
    whom = (owner.get_full_name() or owner.username) + f" ({owner.email})" * bool(owner.email)
    paragraphs = [
        f"Hello {reviewer.name},",
        f"{opening} You have {questions}. Please answer by {day_in_words(last_day)}.",
        campaign.definition.message.strip(),
        _way_in(reviewer, now),
        "Opening the page decides nothing. Each answer is saved at once, so you can stop and come back. "
        "What you leave unanswered does not count as approved.",
        f"If something is unclear, ask {whom}.",
    ]
    return Message(f"{subject}: {campaign.name}", "\n\n".join(filter(None, paragraphs)))


def _way_in(reviewer: Reviewer, now: datetime) -> str:
    if reviewer.user_id or reviewer.links_withdrawn or not reviewer.round.campaign.definition.personal_links:
        return f"Sign in here:\n{link(reverse('review', args=[reviewer.pk]))}"
    until = day_in_words(timezone.localdate(now + LIFETIME))
    # What follows the # reaches no server's log.
    return (
        f"{link(reverse('review_link'))}#{issue(reviewer, now)}\n\n"
        f"This link is yours alone, so do not forward it. It stops working when the review ends, or on {until}."
    )


def _to_the_owner(mail: Mail) -> Message:
    round, address = mail.round, link(mail.round.get_absolute_url())
    if mail.kind == Mail.Kind.FAILED:
        return Message(f"{round} could not start", f"Its page says why. It is tried again tomorrow.\n\n{address}")
    total = total_of(round)
    news = {Mail.Kind.STARTED: "has started", Mail.Kind.OVERDUE: "is overdue", Mail.Kind.CLOSED: "has closed"}
    paragraphs = [
        f"Items: {total.kept:,} kept, {total.revoked:,} revoked, {total.undecided:,} undecided.",
        f"Items that have nobody: {nobody:,}." if (nobody := Desk(round=round).counts.undecided) else "",
        "Its page has warnings about the loads that it rests on." if round.warnings else "",
        address,
    ]
    return Message(f"{round} {news[Mail.Kind(mail.kind)]}", "\n\n".join(filter(None, paragraphs)))
