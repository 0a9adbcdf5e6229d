"""Starts the lines whose time has come, and notes those that should have run and did not."""

import logging
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.sight import seeing_every_team
from lines.models import Commit, Line, Run
from lines.runs.outbox import undelivered
from lines.runs.queue import queue_run
from lines.runs.signals import announce
from operations.cron import times_after
from operations.models import Schedule
from operations.signals import run_missed

logger = logging.getLogger(__name__)

LATE = timedelta(minutes=15)
"""A time that is only noticed this much later was missed."""
LONGEST_WAIT = timedelta(hours=1)
"""For a worker, or for the outputs of the line that goes first."""


def new_schedule(line: Line) -> Schedule:
    return Schedule(line=line, time_zone=line.settings.get("time_zone", settings.TIME_ZONE))


def arm(schedule: Schedule) -> None:
    """Saves a schedule so that it counts from now."""
    schedule.next_at = next(upcoming(schedule), None)
    if schedule.after:
        schedule.seen_commit = schedule.after.commits.aggregate(last=Max("pk"))["last"] or 0
    schedule.missed_reason = ""
    schedule.save()


def set_paused(schedule: Schedule, paused: bool, user: User) -> None:
    """Nothing makes up for a pause. Resuming one that is not paused must not skip a time that is due."""
    if schedule.enabled == paused:
        schedule.enabled, schedule.edited_by, schedule.edited_at = not paused, user, timezone.now()
        arm(schedule)


def next_runs(schedule: Schedule, count: int) -> list[datetime]:
    return [] if schedule.line.archived else list(islice(upcoming(schedule), count))


def upcoming(schedule: Schedule) -> Iterator[datetime]:
    if schedule.cron and schedule.enabled:
        yield from times_after(schedule.cron, schedule.time_zone, timezone.now())


@seeing_every_team()
def leads_to(first: Line, last: Line) -> bool:
    """Whether they are the same, or a commit of the first starts the last, however many lines lie between."""
    reached, newest = set(), {first.pk}
    while newest:
        reached |= newest
        newest = set(Schedule.objects.filter(after__in=newest).values_list("line", flat=True)) - reached
    return last.pk in reached


def missed_schedules() -> QuerySet[Schedule]:
    """Those with a `missed_reason`, and those that are overdue because nothing is there to start them."""
    missed = ~Q(missed_reason="") | Q(next_at__lt=timezone.now() - LATE)
    return Schedule.objects.filter(missed, enabled=True, line__archived=False).select_related("line")


def start_due() -> None:
    """Several processes may do this at once."""
    now = timezone.now()
    unseen = Commit.objects.filter(line=OuterRef("after"), kind=Commit.Kind.RUN, pk__gt=OuterRef("seen_commit"))
    stuck = Q(last_run__status=Run.Status.QUEUED, last_run__queued_at__lt=now - LONGEST_WAIT)
    due = Schedule.objects.filter(Q(next_at__lte=now) | Exists(unseen) | stuck, enabled=True)
    for pk in list(due.values_list("pk", flat=True)):
        with transaction.atomic():
            if schedule := Schedule.objects.select_for_update().filter(pk=pk, enabled=True).first():
                _attend(schedule, now)
                schedule.save()


def _attend(schedule: Schedule, now: datetime) -> None:
    if (run := _waiting(schedule)) and run.queued_at < now - LONGEST_WAIT:
        _miss(schedule, run.queued_at, f"Run {run.pk} has waited for more than an hour. Check the workers.")
    if schedule.after:
        _follow(schedule, schedule.after, now)
    elif (due := schedule.next_at) and due <= now:
        schedule.next_at = next(upcoming(schedule))
        if _start(schedule, due, Run.Trigger.SCHEDULE) and due < now - LATE:
            made_up = f"Run {schedule.last_run_id} makes up for all the times that were missed."
            _miss(schedule, due, f"Collectorweb was not running. {made_up}")


def _follow(schedule: Schedule, leader: Line, now: datetime) -> None:
    commits = leader.commits.filter(kind=Commit.Kind.RUN, pk__gt=schedule.seen_commit)
    first, last = commits.first(), commits.last()
    if first is None or last is None:
        return
    # The line that follows may read what the other delivers.
    blocked = undelivered(leader.pk).first()
    if blocked is None:
        schedule.seen_commit = last.pk
        _start(schedule, last.at, Run.Trigger.LINE)
    elif first.at < now - LONGEST_WAIT:
        _miss(schedule, first.at, f'It waits until run {blocked.run_id} of "{leader}" has delivered {blocked}.')


def _start(schedule: Schedule, due: datetime, trigger: Run.Trigger) -> bool:
    if schedule.line.archived or _waiting(schedule):
        return False
    try:
        schedule.last_run = run = queue_run(schedule.line, trigger, variables=schedule.variables)
    except Refused as error:
        _miss(schedule, due, str(error))
        return False
    schedule.missed_reason = ""
    logger.info('Run %s of "%s" is queued by its schedule: %s.', run.pk, run.line_id, schedule)
    return True


def _waiting(schedule: Schedule) -> Run | None:
    run = schedule.last_run
    return run if run and run.status == Run.Status.QUEUED else None


def _miss(schedule: Schedule, due: datetime, reason: str) -> None:
    if schedule.missed_at is None or schedule.missed_at < due:
        schedule.missed_at, schedule.missed_reason = due, reason
        logger.warning('The line "%s" should have run at %s. %s', schedule.line_id, due.isoformat(), reason)
        announce(run_missed, schedule=schedule)
