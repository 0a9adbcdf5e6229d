"""Retention of plans, and what must not happen by itself after a restore."""

import shutil
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from collectorweb.home import locked
from connections.fulfilment import Action
from lines.engine.tables import UnreadableTable
from lines.models import Line
from lines.models.stored import in_home, lock_file, name_in_home
from plans.applying.recording import ending_round
from plans.models import ACTIVE, Decision, Plan, SentRequests
from plans.standing import Standing, move_to
from plans.storage.journal import journal_path
from plans.storage.sent import FOLDER, Sending, Sent
from plans.storage.tables import read_table, read_wishes

_STRAY_SECONDS = 24 * 3600
"""A file that no row names may belong to a run or a round that is under way, until it is this old."""
RESTORED = (
    "It had not ended when the backup was made, and may have been applied since. Resume it to check each operation."
)


def remove_old(now: datetime) -> None:
    """A plan that was applied or decided on is evidence. Any other goes with its run, unless it is still current."""
    decisions = Decision.objects.filter(plan=OuterRef("pk"), first_made_on=None)
    decided = decisions.filter(Q(automatic=False) | Q(kind=Decision.Kind.RESTORED))
    start = now - settings.KEEP_EVIDENCE_FOR
    kept = (
        Q(run__isnull=False)
        | Q(is_current=True, undoes=None)
        | Q(is_current=True, owed__gt=0)
        | Q(state__in=ACTIVE)
        | Q(started_at__gte=start)
        | Q(started_at__isnull=False, finished_at__gte=start)
        | Exists(decided.filter(at__gte=start))
        | Exists(Plan.objects.filter(undoes=OuterRef("pk")))
    )
    with locked(lock_file("removal")):
        for line in Line.objects.filter(Exists(Plan.objects.filter(line=OuterRef("pk")))):
            with transaction.atomic():
                line.lock()
                expired = list(line.plans.exclude(pk__in=line.plans.filter(kept).values("pk")))
                for plan in expired:
                    plan.delete()
            for plan in expired:
                shutil.rmtree(plan.folder, ignore_errors=True)
        _sweep_files()


def _sweep_files() -> None:
    files = list(in_home("plans").glob("*/*"))
    named = set(SentRequests.objects.values_list("file", flat=True))
    for plan in Plan.objects.only("token", "tables", "rounds").iterator():
        named |= {name_in_home(journal_path(plan)), *(table["file"] for table in plan.tables.values())}
    for path in files:
        if name_in_home(path) not in named and _is_stray(path):
            path.unlink(missing_ok=True)
            if path.parent != in_home(FOLDER):
                with suppress(OSError):
                    path.parent.rmdir()


def _is_stray(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime < time.time() - _STRAY_SECONDS
    return False


def after_restore() -> None:
    """Whatever a plan still owed in the backup may have been done since, so none of it goes without a person."""
    for plan in Plan.objects.filter(Q(is_current=True) | Q(state__in=[*ACTIVE, Plan.State.STAGED])).order_by("pk"):
        with transaction.atomic():
            plan.decisions.create(kind=Decision.Kind.RESTORED, automatic=True)
            if plan.is_active:
                plan.stop_requested, plan.finished_at = False, timezone.now()
                move_to(plan, Plan.State.STOPPED, RESTORED)
        if plan.owed:
            with suppress(UnreadableTable), ending_round(plan) as standing:  # Its page says what is unreadable.
                _doubt_requests(standing)


def _doubt_requests(standing: Standing) -> None:
    plan = standing.plan
    if Action.REQUEST in plan.kinds:
        sent, wishes = Sent(plan), read_wishes(plan)
        served = read_table(plan, "operations", ["wishes"])["wishes"].to_pylist()
        for position in standing.owed():
            for wish in (wishes[at] for at in served[position] if not standing.problems[position]):
                if not (last := sent.last(wish)) or last.unknown:
                    sent.note(wish, Sending(plan.pk, True, time.time()))
        sent.point_to(sent.write())
