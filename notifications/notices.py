"""Keeps each message about the inbox until it is sent. One that fails holds up nothing else."""

import logging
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

    The first attempt is made here, because the news may be that no worker is left to make it.
    """
    notices = [
        Notice.objects.create(destination=destination, topic=wanted[0], subject=subject, body=body)
        for destination in listeners
        if (wanted := [topic for topic in topics if topic in destination.topics])
    ]
    for notice in notices:
        _attempt(notice)
    if notices:
        Notice.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def due_notices() -> list[Notice]:
    return list(Notice.objects.filter(status=Notice.Status.PENDING, due_at__lte=timezone.now()).order_by("pk"))


def queue_due() -> None:
    if due_notices():
        send_task("notifications.notices.send_due")


def remove_old(now: datetime) -> None:
    Notice.objects.exclude(status=Notice.Status.PENDING).filter(created_at__lt=now - settings.KEEP_RUNS_FOR).delete()


def send_due() -> None:
    down = set()
    for notice in due_notices():
        if notice.destination_id not in down and not _attempt(notice):
            down.add(notice.destination_id)


def _attempt(notice: Notice) -> bool:
    from notifications.sending import Message, send  # Apprise takes long to import.

    row, last = Notice.objects.filter(pk=notice.pk), notice.attempts >= len(WAITS)
    due_at = timezone.now() + WAITS[-1 if last else notice.attempts]
    if not row.filter(attempts=notice.attempts).update(attempts=notice.attempts + 1, due_at=due_at):
        return True  # Another process has taken it.
    try:
        send(notice.destination, Message(notice.subject, notice.body, warning=notice.topic != Topic.REPORT))
    except Undeliverable as error:
        logger.warning("A notification was not sent: %s", error)
        row.update(error=str(error), status=Notice.Status.FAILED if last else Notice.Status.PENDING)
        return False
    row.update(error="", status=Notice.Status.SENT)
    return True
