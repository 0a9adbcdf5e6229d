"""What a worker, or a command, does with the approved plans of a connection."""

import logging
from collections.abc import Collection
from contextlib import closing
from datetime import timedelta
from functools import partial

from django.db import OperationalError, transaction
from django.utils import timezone

from collectorweb.garbage import seldom_collecting
from collectorweb.home import locked
from connections.access import Access
from connections.errors import AccessError
from lines.engine.tables import UnreadableTable
from lines.models.stored import lock_file, lock_if_free
from plans.applying.recording import ending_round
from plans.applying.sending import Round
from plans.models import Decision, Plan, Status
from plans.permission import about_connection, approval_of, check_size, permitted_access
from plans.queue import first_of_each_line, is_due, lock_name
from plans.review import why_stopped
from plans.standing import TROUBLE, Standing, move_to
from plans.storage.tables import storable

logger = logging.getLogger(__name__)

State = Plan.State
WAITS = [timedelta(seconds=seconds) for seconds in (10, 60, 300, 900, 3600)]
"""Before each new attempt after a passing fault. After the last, a person must ask for another."""


class _Obstacle(Exception):
    """Nothing can be sent until a person has changed something."""


def apply_due(connection: str, at_once: bool = False) -> None:
    """A worker waits for no other. `at_once` is for a command, which waits for its turn but not for a next attempt."""
    if at_once:
        with locked(lock_file(lock_name(connection))):
            _apply_all(connection, at_once)
    else:
        with lock_if_free(lock_name(connection)) as mine:
            if mine:
                _apply_all(connection, at_once)


def _apply_all(connection: str, at_once: bool) -> None:
    tried: set[int] = set()
    while due := [p for p in first_of_each_line(connection) if is_due(p) or (at_once and p.pk not in tried)]:
        plan = due[0]
        tried.add(plan.pk)
        try:
            with seldom_collecting():
                _apply(plan)
        except UnreadableTable as error:
            with transaction.atomic():
                plan.lock()
                plan.stop_requested = False
                move_to(plan, State.STOPPED, str(error))


def _apply(plan: Plan) -> None:
    standing = _claim(plan)
    if standing is None:
        return
    fault: Exception | None = None
    try:
        _send(standing)
    except (_Obstacle, AccessError, UnreadableTable) as error:
        fault = error
    except (OperationalError, OSError) as error:
        fault = AccessError(f"The attempt could not go on: {error}")
    except Exception as error:
        logger.exception("Plan %s met an unexpected error.", plan.pk)
        fault = _Obstacle(f"Collectorweb met a fault of its own ({type(error).__name__}). See its log.")
    with ending_round(plan) as standing:
        _decide_what_follows(standing, fault)


def _claim(plan: Plan) -> Standing | None:
    """Also records what a round that was cut short has left in its journal."""
    with ending_round(plan) as standing:
        if not plan.is_active:
            return None
        if plan.stop_requested or not standing.having(Status.PENDING):
            _decide_what_follows(standing, None)
        elif plan.attempts > len(WAITS):
            _end(plan, State.STOPPED, "The process that applied it has died again and again. See the log.")
        elif plan.unattended and not plan.started_at and _needs_approval_now(standing):
            plan.unattended, plan.approved_at = False, None
            plan.caution = "The connection no longer lets it go by itself."
            move_to(plan, State.WAITING if plan.is_current else State.SUPERSEDED)
        else:
            plan.attempts += 1
            plan.started_at, plan.finished_at = plan.started_at or timezone.now(), None
            move_to(plan, State.APPLYING)
    return standing if plan.state == State.APPLYING else None


def _needs_approval_now(standing: Standing) -> bool:
    kinds = standing.kinds_to_send()
    try:
        return not approval_of(_access(standing.plan, kinds, standing.size())).lets_go_unattended(kinds)
    except _Obstacle:
        return True


def _access(plan: Plan, kinds: Collection[str], size: int) -> Access:
    try:
        return permitted_access(plan, kinds, size)
    except AccessError as error:
        raise _Obstacle(str(error)) from None


def _send(standing: Standing) -> None:
    plan, kinds, size = standing.plan, standing.kinds_to_send(), standing.size()
    access = _access(plan, kinds, size)
    with closing(access.fulfiller()) as fulfiller:
        try:
            check_size(size, fulfiller.most_operations)
        except AccessError as error:
            raise _Obstacle(about_connection(plan, error)) from None
        Round(standing, fulfiller, partial(_goes_on, plan, kinds, size, access)).run()


def _goes_on(plan: Plan, kinds: Collection[str], size: int, access: Access, counts: dict[str, int]) -> bool:
    """Shows the progress. A round ends when someone stops it, or has changed the plan or the connection."""
    unchanged = Plan.objects.filter(pk=plan.pk, version=plan.version, stop_requested=False).update(counts=counts)
    return bool(unchanged) and _access(plan, kinds, size) == access


def _decide_what_follows(standing: Standing, fault: Exception | None) -> None:
    plan = standing.plan
    if not standing.having(Status.PENDING):
        _end(plan, State.APPLIED if TROUBLE.isdisjoint(standing.statuses) else State.TROUBLED)
    elif plan.stop_requested:
        _end(plan, State.STOPPED, why_stopped(plan.decisions.filter(kind=Decision.Kind.STOPPED).latest("pk")))
    elif isinstance(fault, AccessError) and plan.attempts <= len(WAITS):
        plan.attempts = max(plan.attempts, 1)
        plan.due_at = timezone.now() + WAITS[plan.attempts - 1]
        move_to(plan, State.APPROVED, storable(about_connection(plan, fault)))
    elif fault:
        _end(plan, State.STOPPED, about_connection(plan, fault) if isinstance(fault, AccessError) else str(fault))
    else:
        plan.due_at = timezone.now()
        move_to(plan, State.APPROVED)


def _end(plan: Plan, state: Plan.State, error: str = "") -> None:
    plan.finished_at, plan.stop_requested = timezone.now(), False
    move_to(plan, state, storable(error))
