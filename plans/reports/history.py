"""What plans did, or are to do, for one record."""

import re
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Q, QuerySet

from lines.engine.tables import UnreadableTable
from plans.models import Plan
from plans.reading import operations_of_records
from plans.reports.operations import ShownOperation

MOST_PLANS = 100
MOST_OPERATIONS = 200_000
"""One search reads so much, and then offers to go on."""

_UNIQUE_ANYWHERE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\w+=.+,.+=.+", re.IGNORECASE)


@dataclass
class History:
    entries: list[tuple[Plan, ShownOperation]] = field(default_factory=list)
    """The latest plan first."""
    unreadable: list[Plan] = field(default_factory=list)
    go_on_before: int | None = None


def history_of(
    record: str, line: str = "", silo: str = "", day: date | None = None, before: int | None = None
) -> History:
    """Searches for a record of a line by its key, or for one of a silo by its id. Without either, every plan counts."""
    history, operations = History(), 0
    plans = _plans_about(record, line, silo).select_related("line")
    plans = plans.filter(Q(pk__lt=before) if before else Q(), Q(created_at__date__lte=day) if day else Q())
    for number, plan in enumerate(plans[: MOST_PLANS + 1]):
        if number == MOST_PLANS or operations > MOST_OPERATIONS:
            history.go_on_before = plan.pk + 1
            break
        operations += plan.operations
        try:
            rows = operations_of_records([plan], [record], [] if line else [record])
        except UnreadableTable:
            history.unreadable.append(plan)
            continue
        found = [ShownOperation.from_row(row) for _, row in rows]
        # What a superseded plan had not tried is in the one that followed it.
        tried_only = plan.state == Plan.State.SUPERSEDED
        history.entries += [(plan, each) for each in found if not (tried_only and each.at is None)]
    return history


def _plans_about(record: str, line: str, silo: str) -> QuerySet[Plan]:
    never_tried = Q(state=Plan.State.SUPERSEDED, started_at=None)
    plans = Plan.objects.exclude(committed_at=None).exclude(operations=0).exclude(never_tried)
    if line:
        return plans.filter(line=line)
    if not silo or _UNIQUE_ANYWHERE.fullmatch(record):
        return plans
    # An id such as 42 is somebody else's in another system.
    return plans.filter(Q(line=silo) | Q(scope=silo))
