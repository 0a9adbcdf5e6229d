"""What the pages of a plan share."""

from typing import Any

from django.http import QueryDict
from django.shortcuts import get_object_or_404

from collectorweb.errors import Refused
from collectorweb.roles import Arguments, Request, Role, View, roles_of
from lines.views.common import explained_on
from plans import review
from plans.models import Plan
from plans.reports.operations import STATUS_FILTERS, Choice

MAX_SEARCH_CHARACTERS = 1_000


def find_plan(pk: int) -> Plan:
    return get_object_or_404(Plan.objects.select_related("line", "run", "approved_by", "undoes"), pk=pk)


def plan_context(request: Request, plan: Plan, tab: str) -> dict[str, Any]:
    """`possible` is what the plan's state allows, and `allowed` what this person may do of that."""
    possible = review.possible(plan)
    allowed = possible if Role.REVIEWER in roles_of(request.user) else set[str]()
    return {"plan": plan, "tab": tab, "possible": possible, "allowed": allowed}


def choice_in(asked: QueryDict) -> Choice:
    if (status := asked.get("status", "")) and status not in STATUS_FILTERS:
        raise Refused("No operation can have that status. Choose one from the list.")
    if len(search := asked.get("q", "")) > MAX_SEARCH_CHARACTERS:
        raise Refused(f"A search has at most {MAX_SEARCH_CHARACTERS:,} characters.")
    return Choice(asked.get("sentence", ""), status, search)


def number_in(asked: QueryDict, name: str) -> int | None:
    text = asked.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else None


def explaining(view: View[Arguments]) -> View[Arguments]:
    return explained_on("plans/unavailable.html", view)
