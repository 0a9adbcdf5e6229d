"""Makes up for lost tasks and dead workers, and removes old replays."""

import shutil
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from collectorweb.sight import seeing_every_team
from lines.models import Run
from lines.models.stored import in_home
from lines.runs.claim import HEARTBEAT_LIMIT
from replays.jobs.states import ACTIVE, STOPPED, end, enqueue
from replays.models import REPLAYS_FOLDER, KeptRun, Replay, ReplayedRun

KEEP_REPLAYS_FOR = timedelta(days=7)
MOST_FOR_A_LINE = 20
_PATIENCE = timedelta(seconds=10)


def queue_due() -> None:
    """Called while no task waits, so a replay that is still queued has lost its task."""
    now = timezone.now()
    for replay in Replay.objects.filter(status__in=ACTIVE, heartbeat_at__lt=now - _PATIENCE).defer("text"):
        if replay.status == Replay.Status.QUEUED:
            Replay.objects.filter(pk=replay.pk).update(heartbeat_at=now)
            enqueue(replay.pk)
        elif replay.heartbeat_at < now - HEARTBEAT_LIMIT:
            end(replay, Replay.Status.FAILED, STOPPED)


@seeing_every_team()
def remove_old(now: datetime) -> None:
    """A replay's tables hold records of the inputs, so they go when those do, if not sooner."""
    folders = list(in_home(REPLAYS_FOLDER).glob("*"))
    ended = Replay.objects.exclude(status__in=ACTIVE)
    run_is_gone = ~Exists(Run.objects.filter(pk=OuterRef("run")))
    inputs_are_gone = ~Exists(KeptRun.objects.filter(run=OuterRef("run"))) & ~Q(result__contains='"verdict":"unknown"')
    orphans = ReplayedRun.objects.filter(run_is_gone | inputs_are_gone).values("replay")
    old = Q(queued_at__lt=now - min(KEEP_REPLAYS_FOR, settings.KEEP_INPUTS_FOR))
    ended.filter(old | Q(pk__in=orphans)).delete()
    for line in set(ended.values_list("line", flat=True)):
        ended.filter(pk__in=list(ended.filter(line=line).values_list("pk", flat=True)[MOST_FOR_A_LINE:])).delete()
    kept = set(map(str, Replay.objects.values_list("pk", flat=True)))
    for folder in folders:
        if folder.name not in kept:
            shutil.rmtree(folder, ignore_errors=True)
