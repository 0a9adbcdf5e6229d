"""Stores a run's plans, and has them follow what becomes of the run. Its line is locked throughout."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from connections.fulfilment import Action, Operation, Wish
from connections.models import Connection
from lines.models import Run
from lines.reports.rollbacks import undone_runs
from plans.applying.queue import enqueue
from plans.models import Decision, Plan, Status
from plans.permission import may_go_unattended
from plans.planning.carrying import Unfinished, current_plans
from plans.planning.drafting import Draft, draft_plan
from plans.precedents import Precedents
from plans.standing import Standing, move_to
from plans.storage.tables import Origin, read_table
from plans.wishes import LineWish

State, Kind = Plan.State, Decision.Kind


def store(run: Run, draft: Draft) -> Plan:
    plan = draft.plan
    plan.line, plan.run, plan.state = run.line, run, State.DRY if run.dry_run else State.STAGED
    plan.author = None if run.trigger == Run.Trigger.COMMAND else run.revision.author
    plan.save()
    plan.revisions.set([run.revision, *run.called.all()])
    for reason, positions in draft.held_back.items():
        plan.decisions.create(kind=Kind.LEFT_OUT, positions=positions, reason=reason, automatic=True)
    if run.dry_run or run.holds:  # Otherwise it is committed at once.
        _follow_precedents(Standing(plan), current_plans(plan).first())
        plan.save()
    return plan


@transaction.atomic
def store_given(run: Run, connection: Connection, wishes: Sequence[Wish], operations: Sequence[Operation]) -> Plan:
    """Gives a committed run a plan without asking any server, as the demo needs."""
    run.line.lock()
    package = connection.access().package
    plan = Plan(line=run.line, scope=run.scope, run_number=run.pk, connection=connection.identifier)
    plan.package, plan.system = package.key, package.system()
    made = [LineWish(wish, "", run.pk) for wish in wishes]
    store(run, draft_plan(plan, made, lambda _: list(operations), Unfinished(plan)))
    commit(plan)
    return plan


def commit(plan: Plan) -> None:
    """It takes the place of the current plan, and then waits for approval or goes by itself."""
    previous, standing = current_plans(plan).first(), Standing(plan)
    plan.follows, plan.is_current, plan.committed_at = previous, True, timezone.now()
    _follow_precedents(standing, previous)
    if previous:
        _hand_over(previous, standing)
    kinds = standing.kinds_to_send()
    if kinds and not plan.caution and may_go_unattended(plan, kinds):
        plan.unattended, plan.approved_at, plan.due_at = True, plan.committed_at, plan.committed_at
        reason = "The connection lets a plan of this size and these kinds go by itself."
        plan.decisions.create(kind=Kind.APPROVED, reason=reason, automatic=True)
        move_to(plan, State.APPROVED)
        enqueue(plan)
    else:
        move_to(plan, State.WAITING if plan.owed else State.EMPTY)


def roll_back(run: Run) -> None:
    """Withdraws the plans of the runs that no longer count. What the plans before them owed is owed again."""
    undone = undone_runs(run)
    committed = run.line.plans.filter(scope=run.scope, undoes=None, committed_at__isnull=False)
    why = f"The line was rolled back to run {run.pk}."
    for plan in committed.filter(run_number__in=undone):
        plan.is_current = False
        if plan.state == State.WAITING:
            move_to(plan, State.SUPERSEDED, why)
        elif plan.state == State.APPROVED:
            move_to(plan, State.STOPPED, why)
            Standing(plan).count()
        elif plan.state == State.APPLYING:
            plan.stop_requested = True
            plan.decisions.create(kind=Kind.STOPPED, reason=why, automatic=True)
        plan.save()
    committed.update(is_current=False)
    counting = committed.exclude(run_number__in=undone).order_by("committed_at")
    committed.filter(pk__in=dict(counting.values_list("connection", "pk")).values()).update(is_current=True)


def _follow_precedents(standing: Standing, previous: Plan | None) -> None:
    """Leaves out again what was left out before, and notes why the plan needs a person."""
    plan = standing.plan
    plan.decisions.filter(first_made_on__isnull=False).delete()
    precedents = Precedents(plan)
    marks = {
        at: mark
        for at in range(plan.operations if precedents else 0)
        if (mark := precedents.mark(standing.identities[at]))
    }
    dismissed = set[str]()
    if previous and any(mark.kind == Kind.DISMISSED for mark in marks.values()):
        before = Standing(previous)
        dismissed = before.identities_of(before.having(Status.DISMISSED))
    origins = read_table(plan, "operations", ["origin"])["origin"].to_pylist() if dismissed else []
    copies: dict[tuple[Decision, bool], list[int]] = {}
    for position, mark in marks.items():
        # What comes back after a gap, or with a new change, is in view again.
        stays = not dismissed.isdisjoint(standing.identities[position]) and origins[position] != Origin.CHANGE
        copies.setdefault((mark, stays), []).append(position)
    for (mark, stays), positions in copies.items():
        made = {"reason": mark.reason, "author_id": mark.author_id, "at": mark.at, "first_made_on": mark.plan_id}
        plan.decisions.create(kind=Kind.DISMISSED if stays else Kind.LEFT_OUT, positions=positions, **made)
    standing.count()
    plan.caution = _caution(standing, previous, precedents)


def _caution(standing: Standing, previous: Plan | None, precedents: Precedents) -> str:
    plan, pending = standing.plan, standing.having(Status.PENDING)
    if not pending:
        return ""
    if precedents and precedents.objected_to(standing.identities_of(pending)):
        return "Some of its operations were rejected or undone before."
    earlier = read_table(plan, "operations", ["earlier"])["earlier"].to_pylist()
    if any(earlier[position] == Status.CONFLICT for position in pending):
        return "Some of its operations were in conflict before."
    if previous and previous.system != plan.system:
        return f"The connection led to {previous.system} when the plan before it was made."
    if previous and previous.state == State.SUPERSEDED:
        return "The line was rolled back since the plan before it."
    if Action.REQUEST in standing.kinds_to_send() and _restored_since_last_approval(plan):
        return "A backup was restored, and requests that were sent after it was made are not known here."
    return ""


def _restored_since_last_approval(plan: Plan) -> bool:
    decisions = Decision.objects.filter(plan__line=plan.line_id, plan__connection=plan.connection)
    restored = decisions.filter(kind=Kind.RESTORED).last()
    later = decisions.filter(kind=Kind.APPROVED, automatic=False, plan__undoes=None)
    return bool(restored and not later.filter(plan__created_at__gt=restored.at).exists())


def _hand_over(previous: Plan, new: Standing) -> None:
    previous.is_current = False
    if previous.state == State.WAITING:
        move_to(previous, State.SUPERSEDED, f"Plan {new.plan.pk} has taken its place.")
    elif previous.is_active:
        # Its approval stands for what is still wanted.
        wanted, old = new.identities_of(new.having(Status.PENDING)), Standing(previous)
        untried = (at for at in old.having(Status.PENDING) if not (at in old.last and old.last[at].interrupted))
        if positions := [at for at in untried if wanted.isdisjoint(old.identities[at])]:
            reason = f"Plan {new.plan.pk} has taken over, and does not send this."
            previous.decisions.create(kind=Kind.DISMISSED, positions=positions, reason=reason, automatic=True)
            previous.version += 1
            old.count()
    previous.save()
