"""Narrows the findings to those that a list shows, or that an action is for."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.contrib.auth.models import User
from django.db.models import Q, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from findings.models import UNDER_WAY, Finding, Handover, Progress, Severity, State
from findings.models.findings import UNRESOLVED, FindingQuerySet

MOST_WORDS = 10
_SPACE = Value(" ")
_SEARCHED = Concat("sentence", _SPACE, "record_id", _SPACE, "identity", _SPACE, "owner_name", output_field=TextField())

SHOWN = {
    "open": "Open",
    "overdue": "Overdue",
    "reopened": "Open again after a fix",
    "being_fixed": "Being fixed",
    "not_applied": "Fix not applied",
    "still_there": "Applied, but still there",
    "waived": "Waived",
    "unresolved": "Open or waived",
    "not_checked": "Not checked",
    "fixed": "Fixed",
    "withdrawn": "Withdrawn",
    "all": "Any state",
}
"""The states, and the parts and unions of them, that a list can be narrowed to."""

HANDED_OVER = {
    "being_fixed": (*UNDER_WAY, Progress.APPLIED, Progress.PASSED_ON),
    "not_applied": (Progress.NOT_APPLIED, Progress.NO_CHANGE),
    "still_there": (Progress.STILL_THERE,),
}
"""For those of `SHOWN` that were handed to a line: what has come of that."""

ORDERS = {
    "urgent": ("-severity", "due_on", "pk"),
    "newest": ("-opened_at", "-pk"),
    "oldest": ("opened_at", "pk"),
}


@dataclass(frozen=True)
class Age:
    label: str
    fewest_days: int
    most_days: int | None = None

    def condition(self) -> Q:
        """Days are those of the calendar: what opened late yesterday is one day old."""
        found = Q(opened_at__lt=start_of_day(days_ago=self.fewest_days - 1)) if self.fewest_days else Q()
        return found if self.most_days is None else found & Q(opened_at__gte=start_of_day(days_ago=self.most_days))


AGES = {
    "day": Age("Up to 1 day", 0, 1),
    "week": Age("2 to 7 days", 2, 7),
    "month": Age("8 to 30 days", 8, 30),
    "quarter": Age("31 to 90 days", 31, 90),
    "older": Age("Over 90 days", 91),
}


def start_of_day(days_ago: int) -> datetime:
    return timezone.make_aware(datetime.combine(timezone.localdate() - timedelta(days=days_ago), time.min))


@dataclass(frozen=True, kw_only=True)
class Filter:
    """What is left empty does not narrow."""

    state: str = "open"
    check: str = ""
    severity: str = ""
    silo: str = ""
    age: str = ""
    owner: User | None = None
    unowned: bool = False
    """No user has it in their inbox, though it may have an owner in the ledger."""
    record: tuple[str, str, str] | None = None
    """The concept, silo and id of a record of the ledger."""
    like: Finding | None = None
    """Those that a list folds into one sentence with this one."""
    search: str = ""

    def findings(self) -> FindingQuerySet:
        found = _in_state(self.state)
        if self.check:
            found = found.filter(of_check=self.check)
        if self.severity:
            found = found.filter(severity=Severity.named(self.severity))
        if self.silo:
            found = found.filter(silo=self.silo)
        if self.age:
            found = found.filter(AGES[self.age].condition())
        if self.owner:
            found = found.filter(owner=self.owner)
        if self.unowned:
            found = found.filter(owner=None)
        if self.record:
            found = found.concerning(*self.record)
        if self.like:
            found = found.filter(alike(self.like))
        return found.alias(searched=_SEARCHED).filter(*map(_mentioning, self.search.split()[:MOST_WORDS]))

    def in_words(self) -> str:
        parts = [
            SHOWN[self.state],
            self.check and f"of the check {self.check}",
            self.severity and f"of {self.severity} severity",
            self.silo and f'in the silo "{self.silo}"',
            self.age and f"aged: {AGES[self.age].label.lower()}",
            self.owner and f"owned by {self.owner}",
            self.unowned and "owned by no user",
            self.record and 'of the {0} "{2}" in the silo "{1}"'.format(*self.record),
            self.like and f"like finding {self.like.pk}",
            self.search and f'with the search "{self.search}"',
        ]
        return ", ".join(str(part) for part in parts if part)


ALIKE_IN = ("of_check_id", "silo", "together", "state")


def alike(finding: Finding) -> Q:
    return Q(**{name: getattr(finding, name) for name in ALIKE_IN})


def handed_over(*progress: Progress) -> Q:
    """The unresolved findings whose last handing to a line has come so far."""
    current = Handover.objects.filter(is_current=True, progress__in=progress)
    return Q(pk__in=current.values("finding"), state__in=UNRESOLVED)


def _in_state(state: str) -> FindingQuerySet:
    findings = Finding.objects.all()
    if state in HANDED_OVER:
        return findings.filter(handed_over(*HANDED_OVER[state]))
    match state:
        case "all":
            return findings
        case "overdue":
            return findings.overdue()
        case "reopened":
            return findings.filter(state=State.OPEN, reopened__gt=0)
        case "unresolved":
            return findings.unresolved()
        case "not_checked":
            return findings.filter(state__in=UNRESOLVED).exclude(not_checked="")
    return findings.filter(state=State(state))


def _mentioning(word: str) -> Q:
    """SQLite, and PostgreSQL in the C locale, ignore the case of ASCII letters only. The others are spelt out."""
    if word.isascii():
        return Q(searched__icontains=word)
    spellings = (map(re.escape, sorted({letter, letter.lower(), letter.upper()})) for letter in word)
    return Q(searched__regex="".join(f"(?:{'|'.join(letter)})" for letter in spellings))
