"""Which plans could not be applied, and which connections they use."""

from collections.abc import Iterator

from django.db.models import QuerySet

from collectorweb.declarations.fields import Kind
from collectorweb.dependants import Dependant, Obstacle, Use
from connections.errors import AccessError
from plans.models import ACTIVE, Plan
from plans.permission import permitted_access


def dependants() -> Iterator[Dependant]:
    for plan in _yet_to_apply():
        try:
            permitted_access(plan, plan.kinds, plan.pending)
            obstacles = []
        except AccessError as error:
            obstacles = [Obstacle(str(error))]
        yield Dependant("plan", str(plan.pk), _name(plan), plan.get_absolute_url(), obstacles)


def uses() -> Iterator[Use]:
    for plan in _yet_to_apply():
        yield Use(Kind.CONNECTION, plan.connection, _name(plan), plan.get_absolute_url(), "has yet to be applied")


def _yet_to_apply() -> list[Plan]:
    plans: QuerySet[Plan] = Plan.objects.select_related("line")
    open_states = [Plan.State.WAITING, Plan.State.STOPPED]
    found = plans.filter(state__in=[*ACTIVE, Plan.State.STAGED]) | plans.filter(state__in=open_states, is_current=True)
    return [plan for plan in found if plan.pending]


def _name(plan: Plan) -> str:
    return f"Plan {plan.pk}, of {plan.line}"
