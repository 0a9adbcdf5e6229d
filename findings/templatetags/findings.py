"""How every page shows a finding's state and times, and the parts that other apps' pages include."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from django import template
from django.contrib.auth.models import User
from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone
from django.utils.html import format_html

from collectorweb.declarations.wording import counted
from findings.models import Event, Mark, Progress, Severity, State
from findings.models.findings import UNRESOLVED
from findings.reports.counts import not_checked_among
from findings.reports.filters import ORDERS, Filter
from findings.reports.rows import as_rows, current_handover
from findings.saving import all_checks
from ledger.concepts import HELD

register = template.Library()
register.filter(current_handover)

_MOST_IN_A_PANEL = 5
_STATE_COLOURS = {
    State.OPEN: "primary",
    State.WAIVED: "secondary",
    State.FIXED: "success",
    State.WITHDRAWN: "secondary",
}
_PROGRESS_COLOURS = {Progress.STILL_THERE: "danger", Progress.NOT_APPLIED: "warning", Progress.NO_CHANGE: "warning"}


@register.simple_tag
def badge(colour: str, *words: object) -> str:
    return format_html(
        '<span class="badge status bg-{0}-subtle text-{0}-emphasis">{1}</span>', colour, " ".join(map(str, words))
    )


@register.simple_tag
def state_badge(state: str, overdue: bool = False) -> str:
    return badge("danger", "Overdue") if overdue else badge(_STATE_COLOURS[State(state)], state.capitalize())


@register.filter
def progress_colour(progress: str) -> str:
    return _PROGRESS_COLOURS.get(Progress(progress), "info")


@register.simple_tag
def severity(level: int | str) -> str:
    name = level if isinstance(level, str) else Severity(level).label
    return format_html('<span class="severity severity-{}">{}</span>', name, name.capitalize())


@register.filter
def span(taken: timedelta) -> str:
    """Rounded, since nightly loads are a day apart, give or take minutes."""
    hours = taken / timedelta(hours=1)
    if hours < 1:
        return "under an hour"
    return counted(round(hours), "hour") if hours < 23.5 else counted(round(hours / 24), "day")


@register.filter
def days_ago(moment: datetime) -> str:
    days = (timezone.localdate() - timezone.localdate(moment)).days
    return {0: "today", 1: "yesterday"}.get(days, f"{days:,} days ago")


@register.filter
def fact(value: Any) -> str:
    """A value of a check's row, as text."""
    match value:
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(fact, value))
        case Mapping():
            return (
                fact(value["name"])
                if "name" in value
                else ", ".join(f"{name}: {fact(item)}" for name, item in value.items())
            )
    return "" if value is None else str(value)


@register.filter
def fact_named(facts: Mapping[str, Any], name: str) -> str:
    return fact(facts.get(name))


@register.simple_tag
def findings_in_the_inbox(user: User) -> dict[str, Any]:
    mine = Filter(owner=user).findings()
    return {
        "count": mine.count(),
        "first": as_rows(mine).order_by(*ORDERS["urgent"])[:_MOST_IN_A_PANEL],
        "unowned": Filter(unowned=True).findings().count(),
    }


@register.simple_tag
def findings_of_record(concept: str, silo: str, record_id: str, day: date | None) -> dict[str, Any]:
    """As they stood at the end of the day, or as they stand now."""
    moment = timezone.make_aware(datetime.combine(day, time.max)) if day else timezone.now()
    silo, record_id = silo.replace("\0", ""), record_id.replace("\0", "")  # PostgreSQL would refuse the query.
    its_own = Filter(state="all", record=(concept, silo, record_id)).findings()
    states = Event.objects.filter(finding=OuterRef("pk"), at__lte=moment).exclude(state="").order_by("-pk")
    dated: Any = its_own.annotate(state_then=Subquery(states.values("state")[:1]) if day else F("state"))
    unresolved = dated.filter(state_then__in=UNRESOLVED).order_by("state_then", *ORDERS["urgent"])
    marks = Mark.objects.filter(concept=concept, silo=silo, record_id=record_id, created_at__lte=moment)
    return {
        "count": unresolved.count(),
        "first": as_rows(unresolved)[:_MOST_IN_A_PANEL],
        "ever": its_own.count(),
        "not_checked": 0 if day else len(not_checked_among(all_checks())),
        "can_be_marked": concept in HELD,
        "mark": marks.filter(Q(removed_at=None) | Q(removed_at__gt=moment)).select_related("author").first(),
    }
