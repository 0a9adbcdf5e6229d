"""Delivers the outputs of committed runs, in commit order. One that fails blocks those after it."""

import logging
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.home import locked
from lines.models import Delivery
from lines.models.stored import lock_file, lock_if_free
from lines.runs.ending import remove_staged
from lines.runs.errors import Undeliverable
from lines.runs.parcels import Parcel, next_parcel, taking_a_turn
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
    """A worker waits for no other: what it leaves is seen to by the one that is delivering, or by the upkeep.

    `at_once` is for a command, which holds no worker. It does not wait for the next attempt's time, nor for a person.
    """
    if not undelivered(line_id).exists():
        return
    if at_once:
        with locked(lock_file(f"outbox-{line_id}")):
            _deliver(line_id, at_once)
    else:
        with lock_if_free(f"outbox-{line_id}") as mine:
            if mine:
                _deliver(line_id, at_once)


def retry(delivery: Delivery) -> None:
    if not _while_open(delivery).exists():
        raise Refused(f"{delivery} is not waiting to be delivered.")
    _make_due(delivery)


def discard(delivery: Delivery, admin: User) -> None:
    """Gives up a delivery, so that those after it can go, and those that were to go with it."""
    if not _while_open(delivery).update(
        status=Delivery.Status.DISCARDED, discarded_by=admin, finished_at=timezone.now(), waits_for=""
    ):
        raise Refused(f"{delivery} is not waiting to be delivered.")
    remove_staged(delivery)
    delivery.refresh_from_db()
    if delivery.error:
        _make_due(delivery)
    else:
        enqueue_deliveries(delivery.run.line_id)


def _make_due(delivery: Delivery) -> None:
    """With the rest of its run, since some may go together with it."""
    line_id = delivery.run.line_id
    undelivered(line_id).filter(run=delivery.run).update(status=Delivery.Status.PENDING, due_at=timezone.now())
    enqueue_deliveries(line_id)


def _while_open(*deliveries: Delivery) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk__in=[delivery.pk for delivery in deliveries], status__in=_OPEN)


def _deliver(line_id: str, at_once: bool) -> None:
    while first := undelivered(line_id).first():
        if not (at_once or (first.status == Delivery.Status.PENDING and first.due_at <= timezone.now())):
            return
        deliveries = [first]
        try:
            parcel = next_parcel(first, [first, *undelivered(line_id).filter(run=first.run_id, pk__gt=first.pk)])
            deliveries = list(parcel.deliveries)
            if not _attempt(parcel, at_once):
                return
        except Undeliverable as error:
            _record_failure(deliveries, error)
            return
        except Exception as error:
            logger.exception("A delivery of run %s met an unexpected error.", first.run_id)
            fault = f"Collectorweb met a fault of its own ({type(error).__name__}). See its log."
            _record_failure(deliveries, Undeliverable(fault))
            return
        # Even if an admin discarded one meanwhile, it has been delivered.
        Delivery.objects.filter(pk__in=[delivery.pk for delivery in deliveries]).update(
            status=Delivery.Status.DELIVERED,
            attempts=F("attempts") + 1,
            error="",
            waits_for="",
            finished_at=timezone.now(),
        )
        remove_staged(*deliveries)


def _attempt(parcel: Parcel, at_once: bool) -> bool:
    rows = _while_open(*parcel.deliveries)
    with taking_a_turn(parcel) as may_go:
        if not (may_go or at_once):
            rows.exclude(waits_for=Delivery.Wait.TURN).update(waits_for=Delivery.Wait.TURN)
            return False
        rows.update(waits_for=Delivery.Wait.ANSWER)
        parcel.carry()
    return True


def _record_failure(deliveries: list[Delivery], error: Undeliverable) -> None:
    at_fault = next((delivery for delivery in deliveries if delivery.pk == error.delivery_id), deliveries[0])
    logger.info("Run %s could not deliver %s: %s", at_fault.run_id, at_fault, error)
    attempts = at_fault.attempts + 1
    given_up = attempts > len(WAITS)
    outcome = {"status": Delivery.Status.FAILED} if given_up else {"due_at": timezone.now() + WAITS[attempts - 1]}
    with transaction.atomic():
        _while_open(*deliveries).update(
            attempts=F("attempts") + 1,
            error=f"It goes together with {at_fault}, which failed. {error}",
            waits_for=Delivery.Wait.LOCK if error.locked else "",
            **outcome,
        )
        still_open = _while_open(at_fault).update(error=str(error))
    if given_up and still_open:
        at_fault.refresh_from_db()
        announce(delivery_failed, delivery=at_fault)
