"""Delivers the outputs of committed runs, in commit order. One that fails blocks those after it."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb import registry
from collectorweb.errors import Refused
from collectorweb.home import locked
from lines.models import Delivery
from lines.models.stored import in_home
from lines.runs.ending import remove_staged
from lines.runs.errors import Undeliverable
from lines.runs.queue import enqueue_deliveries
from lines.runs.signals import announce, delivery_failed

logger = logging.getLogger(__name__)

WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60)]
"""Before each new attempt. After the last, a person must ask for another."""
_OPEN = [Delivery.Status.PENDING, Delivery.Status.FAILED]


def undelivered(line_id: str) -> QuerySet[Delivery]:
    """In the order in which they must go."""
    return Delivery.objects.filter(run__line=line_id, status__in=_OPEN)


def deliver_due(line_id: str, at_once: bool = False) -> None:
    """`at_once` does not wait for the time of the next attempt, nor for a person."""
    if not undelivered(line_id).exists():
        return
    in_home("locks").mkdir(exist_ok=True)
    with locked(in_home(f"locks/outbox-{line_id}")):
        while delivery := undelivered(line_id).first():
            due = delivery.status == Delivery.Status.PENDING and delivery.due_at <= timezone.now()
            if not ((due or at_once) and _attempt(delivery)):
                return


def retry(delivery: Delivery) -> None:
    if not _while_open(delivery).update(status=Delivery.Status.PENDING, due_at=timezone.now()):
        raise Refused(f"{delivery} is not waiting to be delivered.")
    enqueue_deliveries(delivery.run.line_id)


def discard(delivery: Delivery, admin: User) -> None:
    """Gives up a delivery, so that those after it can go."""
    if not _while_open(delivery).update(
        status=Delivery.Status.DISCARDED, discarded_by=admin, finished_at=timezone.now()
    ):
        raise Refused(f"{delivery} is not waiting to be delivered.")
    remove_staged(delivery)
    enqueue_deliveries(delivery.run.line_id)


def _while_open(delivery: Delivery) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk=delivery.pk, status__in=_OPEN)


def _attempt(delivery: Delivery) -> bool:
    carry: Callable[[Delivery], None] = import_string(registry.carriers[delivery.kind])
    delivery.attempts += 1
    try:
        carry(delivery)
    except Undeliverable as error:
        _record_failure(delivery, str(error))
        return False
    except Exception as error:
        logger.exception("A delivery of run %s met an unexpected error.", delivery.run_id)
        _record_failure(delivery, f"Collectorweb met a fault of its own ({type(error).__name__}). See its log.")
        return False
    # Even if an admin discarded it meanwhile, it has been delivered.
    Delivery.objects.filter(pk=delivery.pk).update(
        status=Delivery.Status.DELIVERED, attempts=delivery.attempts, error="", finished_at=timezone.now()
    )
    remove_staged(delivery)
    return True


def _record_failure(delivery: Delivery, error: str) -> None:
    logger.info("Run %s could not deliver %s: %s", delivery.run_id, delivery, error)
    row = _while_open(delivery)
    if delivery.attempts <= len(WAITS):
        row.update(attempts=delivery.attempts, error=error, due_at=timezone.now() + WAITS[delivery.attempts - 1])
    elif row.update(attempts=delivery.attempts, error=error, status=Delivery.Status.FAILED):
        delivery.refresh_from_db()
        announce(delivery_failed, delivery=delivery)
