"""The one message a day about new and overdue findings. Like every message, it has counts and no record's values."""

from collections import defaultdict
from datetime import date, datetime, timedelta

from django.db.models import Count, Max, QuerySet
from django.urls import reverse
from django.utils import timezone

from collectorweb.bounding.sights import NARROWED, ledger_is_narrowed, seeing_from
from collectorweb.declarations.wording import counted
from findings.models import Check, Digest, Event, Finding, State
from notifications.links import link
from notifications.models import Destination, Topic
from notifications.notices import post

HOUR = 7
"""By then the night's loads are in."""
_MOST_LINES = 20


def listeners() -> list[Destination]:
    return [destination for destination in Destination.objects.all() if Topic.FINDINGS in destination.topics]


def is_due(now: datetime) -> bool:
    return not Digest.objects.filter(day__gte=_day_of(now)).exists() and bool(listeners())


def send_if_due(now: datetime) -> None:
    """A day with nothing to say sends nothing, and the first news after it goes at once."""
    if not is_due(now):
        return
    last_event = Event.objects.aggregate(last=Max("pk"))["last"] or 0
    by_team = defaultdict(list)
    for destination in listeners():
        by_team[destination.team_id].append(destination)
    messages = {team: message for team in by_team if (message := seeing_from(team)(preview)(last_event))}
    if messages:
        _, is_mine = Digest.objects.get_or_create(day=_day_of(now), defaults={"last_event": last_event})
        for team, message in messages.items() if is_mine else ():
            post(by_team[team], [Topic.FINDINGS], *message)


def preview(last_event: int | None = None) -> tuple[str, str] | None:
    """The subject and the text of the next digest, or None if it has nothing to say."""
    before = Digest.objects.last()
    events = Event.objects.filter(state=State.OPEN, pk__gt=before.last_event if before else 0)
    events = events if last_event is None else events.filter(pk__lte=last_event)
    new, overdue = Finding.objects.filter(state=State.OPEN, pk__in=events.values("finding")), Finding.objects.overdue()
    unchecked = _newly_unchecked()
    counts = {"new": new.count(), "overdue": overdue.count()}
    if not any(counts.values()) and not unchecked:
        return None
    subject = f"Findings: {counts['new']:,} new, {counts['overdue']:,} overdue"
    subject += f", {counted(len(unchecked), 'check')} not checked" if unchecked else ""
    parts = [
        NARROWED if ledger_is_narrowed() else "",
        _section("New, or open again", new, "of_check__title"),
        _section("Overdue", overdue, "of_check__title"),
        _section("New or overdue, by user", (new | overdue).exclude(owner=None), "owner__username"),
        "\n".join(["Not checked:", *(f"- {title}" for title in unchecked)]) if unchecked else "",
    ]
    return subject, "\n\n".join([f"{subject}.", *filter(None, parts), link(reverse("findings"))])


def _section(heading: str, findings: QuerySet[Finding], field: str) -> str:
    counts = list(findings.values_list(field).annotate(count=Count("pk")).order_by("-count", field))
    lines = [f"- {name}: {count:,}" for name, count in counts[:_MOST_LINES]]
    if rest := counts[_MOST_LINES:]:
        lines.append(f"- {len(rest):,} others: {sum(count for _, count in rest):,}")
    return "\n".join([f"{heading}:", *lines]) if lines else ""


def _newly_unchecked() -> list[str]:
    """Those that have worked before. One that has never had its inputs is no news."""
    checks = Check.objects.filter(enabled=True).select_related("evaluation")
    return [check.title for check in checks if check.not_checked and check.evaluations.filter(not_checked="").exists()]


def _day_of(now: datetime) -> date:
    return (timezone.localtime(now) - timedelta(hours=HOUR)).date()
