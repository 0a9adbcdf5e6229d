"""Which plans need a person."""

from django.db.models import QuerySet

from plans.models import ACTIVE, Plan


def needing_a_person() -> QuerySet[Plan]:
    """Those that wait for approval or are stopped, and those that have ended and still owe something."""
    return Plan.objects.filter(is_current=True, owed__gt=0).exclude(state__in=ACTIVE)
