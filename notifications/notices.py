"""Keeps each message about the inbox until it is sent. One that fails holds up nothing else."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from lines.runs.errors import Undeliverable
from lines.runs.queue import send_task
from notifications.models import Destination, Notice, Topic

logger = logging.getLogger(__name__)

WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 15, 60, 240)]
KEPT = timedelta(days=30)


def post(listeners: list[Destination], topics: list[Topic], subject: str, body: str) -> None:
    """Each destination gets one message, however many of the topics it follows.

    The first attempt is made here, because the news may be that no worker is left to make it. A destination that
    has just failed is left to the workers, so that a burst of news waits for it only once.
    """
    notices = [
        Notice.objects.create(destination=destination, topic=wanted[0], subject=subject, body=body)
        for destination in listeners
        if (wanted := [topic for topic in topics if topic in destination.topics])
    ]
    if notices:
        recent = Notice.objects.filter(created_at__gt=timezone.now() - 2 * WAITS[0]).exclude(error="")
        down = set(recent.values_list("destination", flat=True))
        _attempt([notice for notice in notices if notice.destination_id not in down])
        Notice.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def due_notices() -> list[Notice]:
    due = Notice.objects.filter(status=Notice.Status.PENDING, due_at__lte=timezone.now())
    return list(due.select_related("destination").order_by("pk"))


def queue_due() -> None:
    if due_notices():
        send_task("notifications.notices.send_due")


def remove_old(now: datetime) -> None:
    Notice.objects.exclude(status=Notice.Status.PENDING).filter(created_at__lt=now - settings.KEEP_RUNS_FOR).delete()


def send_due() -> None:
    """A destination gets its messages in order. Once one fails, its others wait too, and hold no worker."""
    while oldest := {notice.destination_id: notice for notice in reversed(due_notices())}:
        down, now = _attempt(list(oldest.values())), timezone.now()
        waiting = Notice.objects.filter(destination__in=down, status=Notice.Status.PENDING, due_at__lte=now)
        waiting.update(due_at=now + WAITS[0])


def _attempt(notices: list[Notice]) -> list[Destination]:
    """Sends them side by side, so that the wait is that of one. Gives the destinations that failed."""
    from notifications.sending import Message, send  # Its libraries take long to import.

    down = []
    with ThreadPoolExecutor(len(notices) or 1) as pool:
        sendings = [
            (each, pool.submit(send, each.destination, Message(each.subject, each.body, each.topic != Topic.REPORT)))
            for each in notices
            if _take(each)
        ]
        for notice, sending in sendings:
            row, last = Notice.objects.filter(pk=notice.pk), notice.attempts >= len(WAITS)
            try:
                sending.result()
            except Undeliverable as error:
                logger.warning("A notification was not sent: %s", error)
                row.update(error=str(error), status=Notice.Status.FAILED if last else Notice.Status.PENDING)
                down.append(notice.destination)
            else:
                row.update(error="", status=Notice.Status.SENT)
    return down


def _take(notice: Notice) -> bool:
    """False if another process has taken it."""
    due_at = timezone.now() + WAITS[min(notice.attempts, len(WAITS) - 1)]
    untaken = Notice.objects.filter(pk=notice.pk, attempts=notice.attempts)
    return bool(untaken.update(attempts=notice.attempts + 1, due_at=due_at))
