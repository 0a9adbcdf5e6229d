"""Which plans a list has."""

from django.db.models import QuerySet

from plans.inbox import needing_a_person
from plans.models import Plan

IN_THE_INBOX = "inbox"


def listed_plans(line: str = "", connection: str = "", state: str = "", run: int | None = None) -> QuerySet[Plan]:
    """The newest first. A nightly line mostly finds nothing to change, and those plans are listed only if asked for."""
    if state == IN_THE_INBOX:
        plans = needing_a_person()
    elif state:
        plans = Plan.objects.filter(state=state)
    elif run:
        plans = Plan.objects.all()
    else:
        plans = Plan.objects.exclude(state=Plan.State.EMPTY, operations=0, undoes=None)
    chosen = {"line": line, "connection": connection, "run_number": run}
    plans = plans.filter(**{name: value for name, value in chosen.items() if value})
    return plans.select_related("line", "approved_by").order_by("-pk")
