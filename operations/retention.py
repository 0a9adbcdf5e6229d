"""Removes the runs and snapshots that are past their time, and the files that nothing names.

Rows go first and files after them, so whatever stops this half way leaves only files, which the next sweep finds.
Revisions and the log of commits hold no records, and stay.
"""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import OrmQ, Task

from collectorweb import registry
from collectorweb.declarations.wording import counted
from collectorweb.home import locked
from lines.models import BaseSnapshot, ChangeSet, Delivery, Line, Move, Run, Snapshot
from lines.models.stored import lock_file
from lines.reports.inbox import Reason, awaiting_sign_off, runs_for
from operations.models import WorkerCluster
from operations.sweeping import sweep_files

logger = logging.getLogger(__name__)

_DAY = timedelta(days=1)
_AT_ONCE = 200
_ACTIVE = [Run.Status.QUEUED, Run.Status.RUNNING]
_UNDELIVERED = [Delivery.Status.STAGED, Delivery.Status.PENDING, Delivery.Status.FAILED]


@dataclass
class Removed:
    runs: int = 0
    snapshots: int = 0

    def __str__(self) -> str:
        return f"Removed {counted(self.runs, 'run')} and {counted(self.snapshots, 'snapshot')}."


def apply_retention() -> Removed:
    removed, now = Removed(), timezone.now()
    with locked(lock_file("removal")):
        for line in Line.objects.all():
            while count := _remove_runs(line, now):
                removed.runs += count
            removed.snapshots += _remove_snapshots(line, now)
        never_a_base = Snapshot.objects.filter(moves=None, change_sets=None, removed_at=None)
        removed.snapshots += never_a_base.update(removed_at=now)
        sweep_files()
    for duty in registry.retention_duties:
        import_string(duty)(now)
    Session.objects.filter(expire_date__lt=now).delete()
    Task.objects.filter(stopped__lt=now - _DAY).delete()
    WorkerCluster.objects.filter(answered_at__lt=now - _DAY).delete()
    OrmQ.objects.exclude(key=settings.Q_CLUSTER["name"]).filter(lock__lt=now - _DAY).delete()
    if removed.runs or removed.snapshots:
        logger.info("%s", removed)
    return removed


def _live_runs(line: Line, now: datetime) -> QuerySet[Run]:
    """The recent runs, and those that still need a person or a worker."""
    runs = line.runs.order_by("-pk").values("pk")
    young = Q(finished_at__gte=now - settings.KEEP_RUNS_FOR, pk__in=runs[: settings.KEEP_RUNS_AT_MOST])
    return line.runs.filter(
        young
        | Q(pk__in=runs[: settings.KEEP_RUNS_AT_LEAST])
        | Q(status__in=[*_ACTIVE, Run.Status.HELD])
        | Q(pk__in=awaiting_sign_off().filter(line=line).values("pk"))
        | Exists(Delivery.objects.filter(run=OuterRef("pk"), status__in=_UNDELIVERED))
    )


def _kept_moves(line: Line, now: datetime) -> QuerySet[Move]:
    """Those that say what the loads held at some moment of the longer period."""
    loads = Move.objects.filter(commit__line=line, path__in=registry.load_paths)
    start = now - settings.KEEP_EVIDENCE_FOR
    before = loads.filter(commit__at__lt=start)
    age = Window(RowNumber(), partition_by=["path", "scopes_text"], order_by=F("pk").desc())
    return loads.filter(Q(commit__at__gte=start) | Q(pk__in=before.annotate(age=age).filter(age=1).values("pk")))


@transaction.atomic
def _remove_runs(line: Line, now: datetime) -> int:
    line.lock()
    start = now - settings.KEEP_EVIDENCE_FOR
    evidence = (
        Q(sign_off__at__gte=start, committed_at__isnull=False)
        | Q(decided_at__gte=start)
        | Q(pk__in=runs_for(Reason.FLAGGED).filter(line=line).values("pk"))
        | Q(commits__moves__in=_kept_moves(line, now))
    )
    expired = line.runs.exclude(pk__in=_live_runs(line, now).values("pk"))
    expired = expired.exclude(pk__in=line.runs.filter(evidence).values("pk"))
    numbers = list(expired.values_list("pk", flat=True)[:_AT_ONCE])
    Run.objects.filter(pk__in=numbers).delete()
    return len(numbers)


@transaction.atomic
def _remove_snapshots(line: Line, now: datetime) -> int:
    """A run that is kept only as evidence keeps its report, but no longer the whole bases around it."""
    line.lock()
    if line.runs.filter(status=Run.Status.RUNNING).exists():
        return 0  # It may be reading a base that a rollback has just replaced.
    compared = ChangeSet.objects.filter(run__in=_live_runs(line, now))
    needed = (
        Exists(BaseSnapshot.objects.filter(snapshot=OuterRef("pk")))
        | Q(pk__in=compared.filter(base__isnull=False).values("base"))
        | Q(pk__in=compared.filter(next_base__isnull=False).values("next_base"))
        | Q(pk__in=_kept_moves(line, now).filter(snapshot__isnull=False).values("snapshot"))
    )
    moved, made = Move.objects.filter(commit__line=line), ChangeSet.objects.filter(run__line=line)
    own = Q(pk__in=moved.values("snapshot")) | Q(pk__in=made.values("next_base"))
    return Snapshot.objects.filter(own, removed_at=None).exclude(needed).update(removed_at=now)
