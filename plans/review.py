"""What a reviewer decides on a plan. None stands for the command line. A refusal changes nothing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.keys import WrongKey
from collectorweb.roles import Role, roles_of
from connections.errors import AccessError
from lines.engine.tables import UnreadableTable
from plans.models import ACTIVE, SETTLED, Decision, Plan, Status
from plans.permission import approval_of, permitted_access
from plans.precedents import Precedents, sealed
from plans.queue import enqueue
from plans.standing import RETRIABLE, Standing, move_to
from plans.withdrawing import withdraw_from_earlier_plans

State, Kind = Plan.State, Decision.Kind
MAX_REASON_CHARACTERS = 2_000
_NOT_A_REVIEWER = "This needs the role reviewer. Ask an admin for it."
_VERBS = {
    "leave_out": "have operations left out",
    "take_in": "have operations taken in",
    "dismiss": "have operations dismissed",
    "approve": "be approved",
    "reject": "be rejected",
    "stop": "be stopped",
    "resume": "be resumed",
    "try_again": "be tried again",
    "undo": "be undone",
}


def possible(plan: Plan) -> set[str]:
    """What the plan's state allows, named as the functions are."""
    state, current = plan.state, plan.is_current
    is_open = current and state in (State.WAITING, State.STOPPED)
    may_send = current and state in (State.STOPPED, State.TROUBLED, State.APPROVED) and not _is_being_undone(plan)
    allowed = {
        "leave_out": is_open,
        "take_in": current and state in (State.WAITING, State.EMPTY) and plan.operations > 0,
        "dismiss": current and not plan.is_active and plan.owed > 0,
        "approve": state == State.WAITING and plan.pending > 0,
        "reject": is_open,
        "stop": plan.is_active and not plan.stop_requested,
        "resume": (may_send and state == State.STOPPED) or (state == State.APPROVED and bool(plan.error)),
        "try_again": may_send and state == State.TROUBLED and any(plan.counts.get(each) for each in RETRIABLE),
        "undo": not plan.is_active and plan.counts.get(Status.DONE, 0) > 0,
    }
    return {name for name, yes in allowed.items() if yes}


@contextmanager
def deciding(plan: Plan, user: User | None, what: str) -> Iterator[None]:
    """A transaction in which the plan is as it is now, nobody else changes it, and its state allows `what`."""
    if not _is_reviewer(user):
        raise Refused(_NOT_A_REVIEWER)
    try:
        with transaction.atomic():
            plan.lock()
            if what not in possible(plan):
                raise Refused(_why_impossible(plan, what), "plan_superseded" if _was_replaced(plan) else "plan_state")
            yield
    except (UnreadableTable, WrongKey) as error:
        plan.refresh_from_db()
        raise Refused(str(error)) from None


def checked_reason(reason: str, required: bool = True) -> str:
    reason = reason.strip()
    if required and not reason:
        raise Refused("Give a reason.")
    if len(reason) > MAX_REASON_CHARACTERS or "\0" in reason or reason.encode(errors="replace").decode() != reason:
        raise Refused(f"A reason is text of at most {MAX_REASON_CHARACTERS:,} characters.")
    return reason


def leave_out(plan: Plan, positions: Collection[int], reason: str, user: User | None) -> int:
    """Gives how many were not left out already. Those that need them are skipped."""
    with deciding(plan, user, "leave_out"):
        among = set(Status) - SETTLED - {Status.LEFT_OUT, Status.UNKNOWN, Status.REFUSED}
        return _mark(Standing(plan), Kind.LEFT_OUT, positions, among, checked_reason(reason), user)


def take_in(plan: Plan, positions: Collection[int], user: User | None) -> int:
    with deciding(plan, user, "take_in"):
        return _mark(Standing(plan), Kind.TAKEN_IN, positions, {Status.LEFT_OUT, Status.DISMISSED}, "", user)


def dismiss(
    plan: Plan, positions: Collection[int] | None, reason: str, user: User | None, automatic: bool = False
) -> int:
    """They leave the inbox, and are carried no further. None stands for all that the plan owes.

    An `automatic` dismissal is no person's, so later plans do not follow it.
    """
    with deciding(plan, user, "dismiss"):
        reason = checked_reason(reason)
        try:
            standing = Standing(plan)
        except UnreadableTable:
            if positions is not None:
                raise
            return _give_up(plan, reason, user)
        chosen = standing.owed() if positions is None else positions
        return _mark(standing, Kind.DISMISSED, chosen, set(Status) - SETTLED, reason, user, automatic)


def why_not_approve(plan: Plan, user: User | None) -> str:
    """Empty if this person can approve it."""
    if not _is_reviewer(user):
        return _NOT_A_REVIEWER
    if "approve" not in possible(plan):
        return _why_impossible(plan, "approve")
    try:
        access = permitted_access(plan, plan.kinds, plan.pending)
    except AccessError as error:
        return str(error)
    if not approval_of(access).second_person:
        return ""
    if user is None:
        return f'The connection "{plan.connection}" needs a second person, who approves on the plan\'s page.'
    if plan.undoes_id and plan.decisions.filter(kind=Kind.UNDO_ASKED, author=user).exists():
        return f'You asked for this undo, and the connection "{plan.connection}" needs another person to approve it.'
    if not plan.undoes_id and plan.revisions.filter(author=user).exists():
        return f'You published the line, and the connection "{plan.connection}" needs another person to approve.'
    return ""


def approve(plan: Plan, user: User | None, version: int, reason: str = "") -> None:
    """`version` is the one that the approver saw."""
    with deciding(plan, user, "approve"):
        if version != plan.version:
            message = "Operations have been left out or taken in since you looked. Read the plan again."
            raise Refused(message, "plan_changed")
        if why := why_not_approve(plan, user):
            raise Refused(why, "plan_not_approvable")
        standing, precedents = Standing(plan), Precedents(plan)
        overruled = precedents.objected_to(
            standing.identities_of(standing.having(Status.PENDING)) if precedents else ()
        )
        reason = checked_reason(reason, required=False)
        decision = plan.decisions.create(kind=Kind.APPROVED, author=user, reason=reason, identities=sealed(overruled))
        plan.approved_by, plan.approved_at, plan.unattended = user, decision.at, False
        _hand_to_a_worker(standing)


def reject(plan: Plan, user: User | None, reason: str) -> None:
    """Its operations come up again, and then wait for a person however few they are. A rejected undo just ends."""
    with deciding(plan, user, "reject"):
        reason, standing = checked_reason(reason), Standing(plan)
        identities = standing.identities_of(standing.having(Status.PENDING, Status.SKIPPED))
        plan.decisions.create(kind=Kind.REJECTED, author=user, reason=reason, identities=sealed(identities))
        plan.is_current, plan.finished_at = not plan.undoes_id, plan.finished_at or timezone.now()
        move_to(plan, State.REJECTED)
        withdraw_from_earlier_plans(standing)


def stop(plan: Plan, user: User | None) -> None:
    """One that is being applied stops within a second or so, after the operations that are on their way."""
    with deciding(plan, user, "stop"):
        decision = plan.decisions.create(kind=Kind.STOPPED, author=user)
        if plan.state == State.APPLYING:
            plan.stop_requested = True
            plan.save()
        else:
            plan.state = State.STOPPED
            Standing(plan).count()
            move_to(plan, State.STOPPED, why_stopped(decision))


def why_stopped(decision: Decision) -> str:
    return decision.reason or f"It was stopped by {decision.who}."


def resume(plan: Plan, user: User | None) -> None:
    """Carries on with a stopped plan, or makes the next attempt at once."""
    with deciding(plan, user, "resume"):
        plan.decisions.create(kind=Kind.RESUMED, author=user)
        _hand_to_a_worker(Standing(plan))


def try_again(plan: Plan, user: User | None) -> None:
    """Takes those that failed, or were refused or in conflict, with the same checks. Never one of unknown outcome."""
    with deciding(plan, user, "try_again"):
        standing = Standing(plan)
        plan.tried_again_after = len(standing.attempts)
        plan.decisions.create(kind=Kind.TRIED_AGAIN, author=user)
        if not any(standing.last[at].outcome.result in RETRIABLE for at in standing.owed() if at in standing.last):
            raise Refused("Its operations were refused when it was planned. Mend the cause, and run the line again.")
        _hand_to_a_worker(standing)


def _hand_to_a_worker(standing: Standing) -> None:
    plan = standing.plan
    plan.state, plan.due_at, plan.attempts, plan.stop_requested = State.APPROVED, timezone.now(), 0, False
    standing.count()
    move_to(plan, State.APPROVED)
    enqueue(plan)


def _mark(
    standing: Standing,
    kind: Decision.Kind,
    positions: Collection[int],
    among: Collection[Status],
    reason: str,
    user: User | None,
    automatic: bool = False,
) -> int:
    plan = standing.plan
    if missing := [position for position in positions if not 0 <= position < plan.operations]:
        raise Refused(f"Plan {plan.pk} has no operation {missing[0] + 1}.")
    chosen = sorted({position for position in positions if standing.statuses[position] in among})
    if not chosen:
        return 0
    identities = "" if automatic else sealed(standing.identities_of(chosen))
    plan.decisions.create(
        kind=kind, positions=chosen, reason=reason, author=user, identities=identities, automatic=automatic
    )
    standing.count()
    _after_marking(plan)
    withdraw_from_earlier_plans(standing)
    return len(chosen)


def _give_up(plan: Plan, reason: str, user: User | None) -> int:
    """With its tables lost, only this lets the line run again."""
    owed, plan.owed = plan.owed, 0
    plan.decisions.create(kind=Kind.DISMISSED, positions=list(range(plan.operations)), reason=reason, author=user)
    plan.counts = {status: n for status, n in plan.counts.items() if status in SETTLED}
    plan.counts[Status.DISMISSED] = plan.counts.get(Status.DISMISSED, 0) + owed
    _after_marking(plan)
    return owed


def _after_marking(plan: Plan) -> None:
    plan.version += 1
    plan.save()
    if plan.state == (State.EMPTY if plan.owed else State.WAITING):
        move_to(plan, State.WAITING if plan.owed else State.EMPTY)


def _is_reviewer(user: User | None) -> bool:
    return user is None or Role.REVIEWER in roles_of(user)


def _is_being_undone(plan: Plan) -> bool:
    undos = plan.undos.all()
    return undos.filter(state__in=[State.WAITING, *ACTIVE]).exists() or undos.exclude(started_at=None).exists()


def _was_replaced(plan: Plan) -> bool:
    return plan.committed_at is not None and not plan.is_current and not plan.undoes_id


def _why_impossible(plan: Plan, what: str) -> str:
    start = f"Plan {plan.pk} cannot {_VERBS[what]}"
    if plan.state == State.DRY:
        return f"{start}: it is that of a dry run. Run the line for real."
    if plan.state == State.STAGED:
        return f"{start} while run {plan.run_number} is held. Decide on the run first."
    if what == "approve" and plan.state == State.WAITING:
        return f"{start}: it has nothing to send. Take an operation in, or dismiss them."
    if what == "undo":
        return f"{start}: " + ("it is still being applied. Stop it first." if plan.is_active else "it changed nothing.")
    if plan.state == State.SUPERSEDED:
        return f"{start}: it is superseded. {plan.error}"
    if what == "approve" and plan.approved_at:
        by = "by itself" if plan.unattended else f"by {plan.approved_by or 'the command line'}"
        return f"Plan {plan.pk} was approved already, {by}."
    if _was_replaced(plan) and (follower := plan.followers.first()):
        return f"{start}: plan {follower.pk} has taken over its work."
    if what in ("resume", "try_again") and _is_being_undone(plan):
        return f"{start}, as an undo of it was asked for. Run the line again."
    return f"{start}: its state is “{plan.get_state_display().lower()}”."
