"""What people do to findings, to any number at once. None of it can make one fixed.

Each function gives the number of findings that it changed, and passes over those to which it does not apply. It raises
`Refused`. `now` dates the change back, for demo data.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from collectorweb.bounding.sights import sight_of
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.roles import roles_of
from findings.audited import record_on_findings
from findings.evaluation import evaluate_soon
from findings.history import Changes
from findings.models import Check, Event, Finding, State, Waiver
from findings.models.findings import UNRESOLVED
from findings.signals import findings_changed
from lines.runs.signals import announce

MAX_WAIVER_DAYS = 731
MAX_DAYS_TO_FIX = 3650
MAX_TEXT_CHARACTERS = 2_000

Findings = QuerySet[Finding]
Kind = Event.Kind


def waive(
    user: User,
    findings: Findings,
    reason: str,
    until: date,
    seen_at: datetime | None = None,
    now: datetime | None = None,
) -> int:
    """It replaces any earlier waiver. `seen_at` is when the user was shown the facts that they now waive."""
    reason, today = _text(reason, "Say why this is acceptable."), timezone.localdate(now)
    if not today <= until <= today + timedelta(days=MAX_WAIVER_DAYS):
        latest = today + timedelta(days=MAX_WAIVER_DAYS)
        raise Refused(f"A waiver must end: choose a last day from {today} to {latest}.", "invalid")
    with _changing(user, findings, now, announced=True) as (changes, chosen):
        chosen = chosen.filter(state__in=UNRESOLVED)
        if seen_at:
            _require_unchanged(chosen, seen_at)
        if rows := list(chosen.values_list("pk", "facts")):
            waiver = Waiver.objects.create(reason=reason, author=user, until=until, created_at=changes.at)
            for number, facts in rows:
                changes.waive(number, waiver, facts)
            record_on_findings(user, "waived", [number for number, _ in rows], f"Until {until}.")
    return len(rows)


def end_waivers(user: User, findings: Findings, reason: str = "", now: datetime | None = None) -> int:
    reason = _text(reason)
    with _changing(user, findings, now) as (changes, chosen):
        numbers = _numbers(chosen.filter(state=State.WAIVED))
        for number in numbers:
            changes.end_waiver(number, reason)
        record_on_findings(user, "ended the waiver of", numbers)
    return len(numbers)


def assign(user: User, findings: Findings, owner: User | None, now: datetime | None = None) -> int:
    """None leaves the choice to the check again."""
    if owner and not roles_of(owner):
        raise Refused(f"{owner} is not active, or has no role, and so would never see them. Choose someone else.")
    if owner and not _sees_all_of(owner, findings):
        raise Refused(f"{owner} is not in the team of some of these, and so would never see them. Choose someone else.")
    name = owner.username if owner else ""
    values = {"owner_id": owner and owner.pk, "owner_name": name, "assigned": bool(owner)}
    values |= {"owner_identity_silo": "", "owner_identity": "", "digest": ""}
    with _changing(user, findings, now) as (changes, chosen):
        chosen = chosen.filter(state__in=UNRESOLVED)
        numbers = _numbers(chosen.exclude(owner=owner, assigned=True) if owner else chosen.filter(assigned=True))
        for number in numbers:
            text = f"The owner is {name}." if owner else "The check chooses the owner again."
            changes.change(number, Kind.ASSIGNED, values, text)
        record_on_findings(user, "assigned", numbers, f"To {name or 'whom the check chooses'}.")
        if numbers and not owner:
            evaluate_soon(again=True)
    return len(numbers)


def set_due(user: User, findings: Findings, due_on: date, reason: str = "", now: datetime | None = None) -> int:
    reason, today = _text(reason), timezone.localdate(now)
    if not today <= due_on <= today + timedelta(days=MAX_DAYS_TO_FIX):
        raise Refused(f"Choose a due date from {today} on, and within ten years.", "invalid")
    with _changing(user, findings, now) as (changes, chosen):
        rows = list(chosen.filter(state__in=UNRESOLVED).exclude(due_on=due_on).values_list("pk", "due_on"))
        for number, before in rows:
            text = f"It is due on {due_on}, and was due on {before}. {reason}"
            changes.change(number, Kind.DUE, {"due_on": due_on}, text.strip())
        record_on_findings(user, "moved the due date of", [number for number, _ in rows], f"To {due_on}.")
    return len(rows)


def comment(user: User, findings: Findings, text: str, now: datetime | None = None) -> int:
    text = _text(text, "Write the comment first.")
    with _changing(user, findings, now) as (changes, chosen):
        numbers = _numbers(chosen)
        for number in numbers:
            changes.note(number, Kind.COMMENT, {}, text)
        record_on_findings(user, "commented on", numbers)
    return len(numbers)


def withdraw(user: User, findings: Findings, reason: str, now: datetime | None = None) -> int:
    """For findings that no load will ever answer for, such as those of a system that has been shut down."""
    reason = _text(reason, "Say why no load will show whether this is fixed.")
    with _changing(user, findings, now, announced=True) as (changes, chosen):
        numbers = _numbers(chosen.filter(state__in=UNRESOLVED).exclude(not_checked=""))
        for number in numbers:
            changes.close(number, Kind.WITHDRAWN, reason)
        record_on_findings(user, "withdrew", numbers)
    return len(numbers)


@contextmanager
def _changing(
    user: User, findings: Findings, now: datetime | None, announced: bool = False
) -> Iterator[tuple[Changes, Findings]]:
    chosen = Finding.objects.filter(pk__in=findings.values("pk"))
    with transaction.atomic():
        checks = list(Check.objects.filter(pk__in=chosen.values("of_check")).select_for_update(no_key=True))
        changes = Changes(now or timezone.now(), author=user)
        yield changes, chosen
        changes.write()
        for check in checks if announced else ():
            announce(findings_changed, check=check)


def _sees_all_of(user: User, findings: Findings) -> bool:
    teams = sight_of(user).teams
    return teams is None or findings.filter(Finding.seen_by(teams)).count() == findings.count()


def _numbers(findings: Findings) -> list[int]:
    return list(findings.values_list("pk", flat=True))


def _require_unchanged(findings: Findings, seen_at: datetime) -> None:
    news = Event.objects.filter(kind__in=[Kind.OPENED, Kind.REOPENED, Kind.RESTORED, Kind.CHANGED], at__gt=seen_at)
    if count := findings.filter(pk__in=news.values("finding")).count():
        raise Refused(
            f"Nothing was waived: {counted(count, 'finding')} opened or changed after you were shown them. "
            "Look again, and then waive.",
            "conflict",
        )


def _text(text: str, if_empty: str = "") -> str:
    text = text.replace("\0", "").encode(errors="replace").decode().strip()
    if if_empty and not text:
        raise Refused(if_empty, "invalid")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refused(f"The text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.", "invalid")
    return text
