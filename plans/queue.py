"""Whose turn it is. A task names only a connection, and may be lost or repeated: the Plan table is the truth."""

import hashlib

from django.utils import timezone

from lines.models.stored import lock_if_free
from lines.runs.queue import send_task
from plans.models import ACTIVE, Plan

_TASK = "plans.applying.worker.apply_due"


def enqueue(plan: Plan) -> None:
    send_task(_TASK, plan.connection)


def lock_name(connection: str) -> str:
    """One process at a time applies plans to a connection. The system lets go of the lock if that one dies."""
    return f"plans-{hashlib.sha256(connection.lower().encode()).hexdigest()[:32]}"


def first_of_each_line(connection: str) -> list[Plan]:
    """A line's plans go in the order of their approval, except that one which was cut short is first."""
    first: dict[str, Plan] = {}
    active = Plan.objects.filter(connection__iexact=connection, state__in=ACTIVE).order_by("approved_at", "pk")
    for plan in sorted(active, key=lambda plan: plan.state != Plan.State.APPLYING):
        first.setdefault(plan.line_id, plan)
    return list(first.values())


def is_due(plan: Plan) -> bool:
    return plan.state == Plan.State.APPLYING or plan.due_at <= timezone.now()


def queue_due() -> None:
    """Makes up for lost tasks and dead workers, and starts the attempts whose time has come."""
    for connection in set(Plan.objects.filter(state__in=ACTIVE).values_list("connection", flat=True)):
        if any(map(is_due, first_of_each_line(connection))):
            with lock_if_free(lock_name(connection)) as unattended:
                pass
            if unattended:
                send_task(_TASK, connection)
