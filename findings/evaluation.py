"""Evaluates the checks, in one process at a time.

An evaluation compares the ledger with the findings, and not with the evaluation before it. So one that is lost in a
crash is made up for by the next.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, transaction
from django.db.models import Max, Q, Sum
from django.utils import timezone
from django.utils.module_loading import import_string

from collectorweb.errors import Explained
from collectorweb.home import locked
from collectorweb.sight import EVERYTHING, seeing
from findings import policy
from findings.added import STORED_VIEWS
from findings.checks.revisions import install_builtin
from findings.digest import send_if_due
from findings.judging.recording import Recording
from findings.models import Check, Digest, Evaluation, Finding, Fix, Waiver
from findings.models.findings import UNRESOLVED
from findings.querying.question import Question
from findings.signals import findings_changed
from findings.waivers import end_expired
from ledger.derived.store import digest_of
from ledger.reading import Ledger
from lines.models.stored import lock_file
from lines.runs.queue import send_task
from lines.runs.signals import announce

logger = logging.getLogger(__name__)

WAITS_FOR_LEAVE = (
    "It reads an encrypted load, and its findings would be stored in the database, in the clear. "
    "An admin can allow that on the check's page, or with the command evaluate_checks --allow-encrypted."
)
_RECORDS_IN_A_REQUEST = 50_000
_SECONDS_IN_A_REQUEST = 10
"""With a larger ledger, or checks that last took longer, a request does not wait for them."""
_SECONDS_OF_A_TRANSACTION = 3
_SECONDS_FOR_OTHER_WRITERS = 0.15
"""One that waits for SQLite looks every 0.1 s."""

_pauses: list[object] = []


@seeing(EVERYTHING)
def evaluate(ledger: Ledger | None = None, again: bool = False) -> None:
    """Every check that is on and whose inputs have changed, or with `again` all of them.

    Another `ledger` than today's is for demo data, and must not be older than the last one.
    """
    with locked(lock_file("checks")):
        ledger = ledger or ledger_now()
        if not (through := ledger.log.aggregate(last=Max("pk"))["last"]):
            return
        install_builtin()
        end_expired(ledger.moment)
        for check in Check.objects.filter(enabled=True).select_related("revision", "evaluation"):
            _evaluate(check, ledger, through, again)
        Check.objects.update(seen_through=through)


def evaluate_soon(again: bool = False) -> None:
    """Once the transaction has committed. The web server leaves a large ledger to a worker."""
    if not _pauses:
        transaction.on_commit(lambda: _evaluate_or_hand_over(again), robust=True)


def follow_the_ledger() -> None:
    if not _pauses:
        _evaluate_or_hand_over(again=False)
        if not is_a_request():
            send_if_due(timezone.now())


@contextmanager
def paused() -> Iterator[None]:
    """Meanwhile this process evaluates nothing unless `evaluate` is called."""
    _pauses.append(object())
    try:
        yield
    finally:
        _pauses.pop()


@transaction.atomic
def forget_history() -> None:
    """For demo data only, which is replayed with its own dates."""
    for model in (Finding, Fix, Waiver, Evaluation, Digest):
        model.objects.all().delete()
    Check.objects.update(shown_through=0, seen_through=0)


def _evaluate_or_hand_over(again: bool) -> None:
    if is_a_request() and _takes_long():
        send_task("findings.evaluation.evaluate", None, again)
    else:
        evaluate(again=again)


def is_a_request() -> bool:
    """Runs, tasks and commands each have a process to themselves."""
    return threading.current_thread() is not threading.main_thread()


@seeing(EVERYTHING)
def _takes_long() -> bool:
    records = sum(move.snapshot.records for move in Ledger.at().loads if move.snapshot)
    seconds = Check.objects.filter(enabled=True).aggregate(seconds=Sum("evaluation__seconds"))["seconds"] or 0
    return records > _RECORDS_IN_A_REQUEST or seconds > _SECONDS_IN_A_REQUEST


def ledger_now() -> Ledger:
    """It stays the same, whatever commits meanwhile."""
    last = Ledger.at().log.aggregate(last=Max("pk"))["last"] or 0
    return Ledger(timezone.now(), Q(pk__lte=last))


def _evaluate(check: Check, ledger: Ledger, through: int, again: bool) -> None:
    started, recording = time.monotonic(), None
    evaluation = Evaluation(of_check=check, revision=check.current, at=ledger.moment)
    try:
        question = Question(check.definition, ledger, check.builtin)
        evaluation.inputs = _inputs_of(check, question)
        if check.evaluation and check.evaluation.inputs == evaluation.inputs and not again:
            return
        evaluation.runs = sorted({move.commit.run_id for move in question.loads if move.commit.run_id})
        if not (doubts := question.missing() or _without_leave(check, question)):
            doubts = [*question.stale(), *question.warnings()]
            if not _is_idle(check, question):
                recording = Recording(check, question)
    except Explained as error:
        doubts = [f"Its query failed. {error}"]
    except DatabaseError:
        raise
    except Exception as error:
        logger.exception('The check "%s" met an unexpected error.', check.pk)
        doubts = [f"Collectorweb met a fault of its own ({type(error).__name__}). See its log."]
    evaluation.not_checked = " ".join(doubts).replace("\0", "")
    _store(check, evaluation, recording, through, started)


def _store(check: Check, evaluation: Evaluation, recording: Recording | None, through: int, started: float) -> None:
    """Many findings take several transactions, as SQLite lets nobody else write during one."""
    steps = recording.steps(through) if recording else iter(())
    while True:
        with transaction.atomic():
            check.lock()
            if check.revision_id != evaluation.revision_id:
                return  # Whoever changed it has asked for another evaluation.
            deadline = time.monotonic() + _SECONDS_OF_A_TRANSACTION
            if all(time.monotonic() < deadline for _ in steps):
                for name, count in (recording.counts() if recording else {}).items():
                    setattr(evaluation, name, count)
                evaluation.seconds = time.monotonic() - started
                evaluation.save()
                Check.objects.filter(pk=check.pk).update(evaluation=evaluation)
                check.refresh_from_db()
                announce(findings_changed, check=check)
                return
        time.sleep(_SECONDS_FOR_OTHER_WRITERS)


def _is_idle(check: Check, question: Question) -> bool:
    """A built-in check on marks or rules finds nothing while there are none, which takes no query to know."""
    unresolved = check.findings.filter(state__in=UNRESOLVED)
    return check.builtin and policy.is_empty_behind(question.views) and not unresolved.exists()


def _without_leave(check: Check, question: Question) -> list[str]:
    return [WAITS_FOR_LEAVE] if question.reads_encrypted() and not check.current.reads_encrypted else []


def _inputs_of(check: Check, question: Question) -> str:
    ledger = question.ledger
    return digest_of(
        check.revision_id,
        timezone.localdate(ledger.moment),
        [move.pk for move in question.loads],
        [ledger.recipes[name].digest for name in question.tables],
        question.stale(),
        policy.version_behind(question.views),
        *(import_string(STORED_VIEWS[name].version)() for name in question.views if name in STORED_VIEWS),
    )
