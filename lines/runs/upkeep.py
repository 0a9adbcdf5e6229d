"""What must happen even though a process died or a task was lost. It is safe to run often, and anywhere."""

from datetime import timedelta

from django.utils import timezone

from lines.models import Delivery, Run
from lines.runs.claim import reap
from lines.runs.outbox import undelivered
from lines.runs.queue import enqueue_deliveries, enqueue_next

_PATIENCE = timedelta(seconds=5)


def upkeep() -> None:
    from django_q.brokers import get_broker

    reap()
    if get_broker().queue_size():
        return  # The workers are busy or away, and more tasks would only pile up.
    overdue = timezone.now() - _PATIENCE
    busy = Run.objects.filter(status=Run.Status.RUNNING).values("line")
    queued = Run.objects.filter(status=Run.Status.QUEUED, queued_at__lt=overdue).exclude(line__in=busy)
    for line_id in set(queued.values_list("line", flat=True)):
        enqueue_next(line_id)
    due = Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lt=overdue)
    for line_id in set(due.values_list("run__line", flat=True)):
        if due.filter(pk__in=[first.pk for first in undelivered(line_id)[:1]]).exists():
            enqueue_deliveries(line_id)
