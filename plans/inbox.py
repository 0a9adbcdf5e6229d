"""Which plans need a person, and which say what happened to a record."""

from django.db.models import QuerySet

from lines.models import Line
from plans.models import ACTIVE, Plan


def needing_a_person() -> QuerySet[Plan]:
    """Those that wait for approval or are stopped, and those that have ended and still owe something."""
    return Plan.objects.filter(is_current=True, owed__gt=0).exclude(state__in=ACTIVE)


def plans_with_history(line: Line) -> QuerySet[Plan]:
    """The newest first."""
    without = [Plan.State.EMPTY, Plan.State.SUPERSEDED]
    return line.plans.filter(committed_at__isnull=False).exclude(state__in=without)
