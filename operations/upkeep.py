"""What must happen even though a process died or a task was lost. It is safe to run often, and anywhere."""

from datetime import timedelta

from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.brokers import get_broker
from django_q.models import Schedule

from collectorweb import registry
from lines.models import Delivery, Run
from lines.runs.claim import reap
from lines.runs.outbox import undelivered
from lines.runs.queue import enqueue_deliveries, enqueue_next
from operations.scheduling import start_due

_PATIENCE = timedelta(seconds=5)


def upkeep() -> None:
    reap()
    start_due()
    _replace_lost_tasks()


def schedule_retention() -> None:
    """It may take long, so django-q2 gives it to a worker."""
    hourly = {"name": "retention", "func": "operations.retention.apply_retention", "schedule_type": Schedule.HOURLY}
    Schedule.objects.update_or_create(pk=1, defaults=hourly)


def _replace_lost_tasks() -> None:
    if get_broker().queue_size():
        return  # The workers are busy or away, and more tasks would only pile up.
    for duty in registry.idle_duties:
        import_string(duty)()
    overdue = timezone.now() - _PATIENCE
    busy = Run.objects.filter(status=Run.Status.RUNNING).values("line")
    queued = Run.objects.filter(status=Run.Status.QUEUED, queued_at__lt=overdue).exclude(line__in=busy)
    for line_id in set(queued.values_list("line", flat=True)):
        enqueue_next(line_id)
    due = Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lt=overdue)
    for line_id in set(due.values_list("run__line", flat=True)):
        if due.filter(pk__in=[first.pk for first in undelivered(line_id)[:1]]).exists():
            enqueue_deliveries(line_id)
