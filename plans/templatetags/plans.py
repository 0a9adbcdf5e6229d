"""How pages show plans. Commands load this too, so what opens a table is imported where it is used."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Any

from django import template
from django.utils.http import urlencode

from plans.models import Plan, Status
from plans.reports import wording
from plans.reports.listing import IN_THE_INBOX, listed_plans

if TYPE_CHECKING:
    from plans.reports.operations import ShownOperation

register = template.Library()
register.filter(wording.kinds_text)
register.filter(wording.plan_name)
register.filter(wording.status_label)

_IN_THE_INBOX = 20
_IN_A_PANEL = 10
_PLAN_LOOKS: dict[str, tuple[str, str]] = {
    Plan.State.DRY: ("secondary", "eye"),
    Plan.State.STAGED: ("secondary", "pause-circle"),
    Plan.State.ABANDONED: ("secondary", "slash-circle"),
    Plan.State.EMPTY: ("secondary", "check-circle"),
    Plan.State.WAITING: ("warning", "hourglass-split"),
    Plan.State.APPROVED: ("primary", "hand-thumbs-up"),
    Plan.State.APPLYING: ("primary", "arrow-repeat"),
    Plan.State.STOPPED: ("danger", "stop-circle"),
    Plan.State.APPLIED: ("success", "check-circle"),
    Plan.State.TROUBLED: ("danger", "exclamation-triangle"),
    Plan.State.REJECTED: ("secondary", "hand-thumbs-down"),
    Plan.State.SUPERSEDED: ("secondary", "skip-forward"),
}
_OPERATION_LOOKS: dict[str, tuple[str, str]] = {
    Status.PENDING: ("secondary", "circle"),
    Status.LEFT_OUT: ("warning", "dash-circle"),
    Status.DISMISSED: ("secondary", "slash-circle"),
    Status.SKIPPED: ("warning", "skip-forward"),
    Status.DONE: ("success", "check-circle"),
    Status.ALREADY_SO: ("success", "check2"),
    Status.CONFLICT: ("danger", "exclamation-triangle"),
    Status.FAILED: ("danger", "x-circle"),
    Status.REFUSED: ("danger", "shield-x"),
    Status.UNKNOWN: ("danger", "question-circle"),
}


@register.inclusion_tag("plans/badge.html")
def plan_state(plan: Plan) -> dict[str, str]:
    colour, icon = _PLAN_LOOKS[plan.state]
    return {"colour": colour, "icon": icon, "label": plan.get_state_display()}


@register.inclusion_tag("plans/badge.html")
def operation_status(plan: Plan, status: str) -> dict[str, str]:
    colour, icon = _OPERATION_LOOKS[status]
    return {"colour": colour, "icon": icon, "label": wording.status_label(plan, status)}


@register.filter
def status_colour(status: str) -> str:
    return _OPERATION_LOOKS[status][0]


@register.filter
def tallies(plan: Plan) -> list[wording.Tally]:
    return wording.tallies(plan, plan.counts)


@register.filter
def lost_text(row: Mapping[str, str]) -> str:
    return wording.operation_text(row["action"], row["name"], row["member"])


@register.filter
def offers_for(operation: "ShownOperation", allowed: set[str]) -> dict[str, int]:
    from plans.reports.choosing import offers

    return offers(allowed, {operation.status: 1})


@register.simple_tag
def plans_in_the_inbox() -> dict[str, Any]:
    plans = listed_plans(state=IN_THE_INBOX)
    first = list(plans[:_IN_THE_INBOX])
    return {"first": first, "count": plans.count() if len(first) == _IN_THE_INBOX else len(first)}


@register.inclusion_tag("plans/record_panel.html")
def plans_of_record(record: str, line: str = "", silo: str = "", day: date | None = None) -> dict[str, Any]:
    from plans.reports.history import history_of

    if not record:
        return {}
    history = history_of(record, line, silo, day)
    asked = {
        name: str(value) for name, value in {"record": record, "line": line, "silo": silo, "day": day}.items() if value
    }
    return {"history": history, "first": history.entries[:_IN_A_PANEL], "query": urlencode(asked)}


@register.filter
def only_part(key: Mapping[str, str]) -> str:
    """An operation names its record by one attribute, so a key of several finds none."""
    return next(iter(key.values())) if len(key) == 1 else ""
