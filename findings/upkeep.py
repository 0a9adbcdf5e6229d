"""What must happen though nothing was loaded, or a process died. It is cheap to import, and to call without data."""

import time
from datetime import datetime

from django.conf import settings
from django.db.models import F, Max, Q
from django.utils import timezone

from findings import digest
from findings.models import Check, Digest, Evaluation, Finding, Fix, Mark, RuleTable, Waiver
from ledger.concepts import LOAD_PATHS
from lines.models import Move
from lines.models.stored import lock_if_free
from lines.runs.queue import send_task

_LOOK_SECONDS = 60
_AT_ONCE = 500

_looked_at = [float("-inf")]


def has_data() -> bool:
    return Move.objects.filter(path__in=LOAD_PATHS).exists()


def queue_due() -> None:
    """The supervisor calls it every second."""
    if time.monotonic() - _looked_at[0] < _LOOK_SECONDS:
        return
    _looked_at[0] = time.monotonic()
    if is_behind():
        if not _is_under_way():
            send_task("findings.upkeep.catch_up")
    elif digest.is_due(timezone.now()) and digest.preview():
        send_task("findings.upkeep.catch_up")


def is_behind() -> bool:
    """Whether a load, a check's revision or today's date has yet to be evaluated."""
    if not (last_move := Move.objects.filter(path__in=LOAD_PATHS).aggregate(last=Max("pk"))["last"]):
        return False
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    current = Q(seen_through__gte=last_move, evaluation__at__gte=midnight, evaluation__revision=F("revision"))
    return not Check.objects.exists() or Check.objects.filter(enabled=True).exclude(current).exists()


def catch_up(now: datetime | None = None) -> None:
    """Every hour too, which makes up for a lost change of marks, rules or owners."""
    if has_data():
        from findings.evaluation import evaluate  # DuckDB takes long to import.

        evaluate()
        digest.send_if_due(timezone.now())


def remove_old(now: datetime) -> None:
    """A finding stays while it is open or waived, and then for as long as evidence is kept."""
    start = now - settings.KEEP_EVIDENCE_FOR
    while numbers := list(Finding.objects.filter(closed_at__lt=start).values_list("pk", flat=True)[:_AT_ONCE]):
        Finding.objects.filter(pk__in=numbers, closed_at__lt=start).delete()
    Waiver.objects.filter(created_at__lt=start, events=None).delete()
    Fix.objects.filter(created_at__lt=start, events=None).delete()
    newest = Check.objects.exclude(evaluation=None).values("evaluation")
    Evaluation.objects.filter(at__lt=start).exclude(pk__in=newest).delete()
    Mark.objects.filter(removed_at__lt=start).delete()
    if in_force_then := RuleTable.objects.filter(created_at__lt=start).first():
        RuleTable.objects.filter(pk__lt=in_force_then.pk).delete()
    if last := Digest.objects.last():
        Digest.objects.exclude(pk=last.pk).delete()


def _is_under_way() -> bool:
    """A task would then only hold a worker, waiting."""
    with lock_if_free("checks") as free:
        return not free
