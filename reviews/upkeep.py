"""What must happen though nobody asks. It is cheap to import, and to call without a campaign."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from types import SimpleNamespace

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from collectorweb import sight
from findings.models import Finding
from lines.models.stored import in_home, lock_if_free, name_in_home
from lines.runs.queue import send_task
from reviews.mail_queue import due_mails
from reviews.models import Campaign, Link, Mail, Revocation, Round

logger = logging.getLogger(__name__)

HOUR_OF_THE_DAY = 7
"""Rounds are started and tended from this hour on, after the night's loads."""
RESTORED = "It was restored from a backup, and the installation that made the backup may have gone on with it."

_LOOK_SECONDS = 10
_SECONDS_AFTER_A_FAULT = 300
"""Work that is still there after its task has failed, or was lost."""
_STRAY_SECONDS = 24 * 3600

_looked_at = [float("-inf")]
_asked_for = SimpleNamespace(work="", at=0.0)


def queue_due() -> None:
    """The supervisor calls it every second."""
    if time.monotonic() - _looked_at[0] < _LOOK_SECONDS:
        return
    _looked_at[0], now = time.monotonic(), timezone.now()
    unfinished = Round.objects.filter(Q(state=Round.State.STARTING) | Q(last_act__gt=F("revocations_through")))
    work: list[list[object]] = [list(rows.values_list("pk", "last_act")) for rows in (unfinished, _untended(now))]
    work += [list(_to_repeat(now).values_list("pk")), list(due_mails(now).values_list("pk", "attempts")[:1])]
    if not any(work) or (repr(work) == _asked_for.work and time.monotonic() < _asked_for.at + _SECONDS_AFTER_A_FAULT):
        return
    with lock_if_free("reviews") as is_free:
        if is_free:
            _asked_for.work, _asked_for.at = repr(work), time.monotonic()
            send_task("reviews.upkeep.tend")


@sight.seeing(sight.EVERYTHING)
def tend(now: datetime | None = None) -> None:
    """Every hour too. A campaign that is at fault holds up no other."""
    if not Round.objects.exists():
        return
    from reviews import revocations, rounds, tending  # DuckDB takes long to import.
    from reviews.mail.sending import send_due

    with lock_if_free("reviews") as is_free:
        if not is_free:
            return
        moment = now or timezone.now()
        for round in Round.objects.filter(state=Round.State.STARTING):
            rounds.finish_starting(round.pk)
        for round in _untended(moment):
            with _logging_faults(round):
                tending.tend_round(round, moment)
        with _logging_faults("The revocations"):
            revocations.follow()
        for campaign in _to_repeat(moment):
            with _logging_faults(campaign):
                tending.repeat(campaign, moment)
        send_due(now)


def after_restore() -> None:
    """A copy must not write to people by surprise, and a link that was withdrawn since must not work again."""
    active = Round.objects.filter(campaign=OuterRef("pk")).filter(
        Q(state__in=Round.UNFINISHED) | Q(mails__status=Mail.Status.PENDING)
    )
    Campaign.objects.filter(Q(Exists(active)) | Q(next_start_on__isnull=False), paused="").update(paused=RESTORED)
    Link.objects.filter(expires_at__gt=timezone.now()).update(expires_at=timezone.now())
    never = "It had not started when the backup was made."
    Round.objects.filter(state=Round.State.STARTING).update(state=Round.State.FAILED, error=never)


def remove_old(now: datetime) -> None:
    """A closed round stays for as long as evidence is kept, and while access that it revoked is still there."""
    still_there = Finding.objects.unresolved().filter(of_check=Revocation.CHECK).values("key")
    owing = Revocation.objects.filter(finding_key__in=still_there, overruled_in=None).values("round")
    overruling = Revocation.objects.exclude(overruled_in=None).values("overruled_in")
    old = Round.objects.filter(closed_at__lt=now - settings.KEEP_EVIDENCE_FOR)
    old.exclude(pk__in=owing).exclude(pk__in=overruling).delete()
    Link.objects.filter(expires_at__lt=now - settings.KEEP_RUNS_FOR).delete()
    # A folder comes before its row, so one that no row names may belong to a round that is starting.
    folders = [path for path in in_home("reviews").glob("*") if path.stat().st_mtime < time.time() - _STRAY_SECONDS]
    for folder in set(map(name_in_home, folders)).difference(Round.objects.values_list("folder", flat=True)):
        from reviews.tables import remove_tables  # Arrow takes long to import.

        remove_tables(folder)


def _untended(now: datetime) -> QuerySet[Round]:
    rounds = Round.objects.filter(state=Round.State.OPEN, campaign__paused="", tended_on__lt=timezone.localdate(now))
    return rounds if timezone.localtime(now).hour >= HOUR_OF_THE_DAY else rounds.none()


def _to_repeat(now: datetime) -> QuerySet[Campaign]:
    due = Campaign.objects.filter(next_start_on__lte=timezone.localdate(now), paused="")
    return (
        due.exclude(rounds__state__in=Round.UNFINISHED)
        if timezone.localtime(now).hour >= HOUR_OF_THE_DAY
        else due.none()
    )


@contextmanager
def _logging_faults(subject: object) -> Iterator[None]:
    try:
        yield
    except Exception:
        logger.exception("%s could not be seen to.", subject)
