"""Stores a run's plans, and has them follow what becomes of the run. Its line is locked throughout."""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from connections.fulfilment import Action, Operation, Wish
from connections.models import Connection
from lines.models import Commit, Run
from lines.reports.rollbacks import undone_runs
from plans.models import Decision, Plan, Status
from plans.permission import may_go_unattended
from plans.planning.carrying import Unfinished, current_plans
from plans.planning.drafting import UNTRACED, Draft, draft_plan
from plans.precedents import Precedents
from plans.queue import enqueue
from plans.standing import Standing, move_to
from plans.storage.tables import Origin, read_table
from plans.wishes import LineWish
from plans.withdrawing import withdraw_from_earlier_plans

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
        previous.is_current = False
        previous.save()
        if previous.state == State.WAITING:
            move_to(previous, State.SUPERSEDED, f"Plan {plan.pk} has taken its place.")
    withdraw_from_earlier_plans(standing)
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
        # What comes back after a gap, with a new change, or with more than was dismissed, is in view again.
        stays = dismissed.issuperset(standing.identities[position]) and origins[position] != Origin.CHANGE
        copies.setdefault((mark, stays), []).append(position)
    for (mark, stays), positions in copies.items():
        made = {"reason": mark.reason, "author_id": mark.author_id, "at": mark.at, "first_made_on": mark.plan_id}
        plan.decisions.create(kind=Kind.DISMISSED if stays else Kind.LEFT_OUT, positions=positions, **made)
    standing.count()
    plan.caution = _caution(standing, precedents)


def _caution(standing: Standing, precedents: Precedents) -> str:
    plan, pending = standing.plan, standing.having(Status.PENDING)
    if not pending:
        return ""
    if precedents and precedents.objected_to(standing.identities_of(pending)):
        return "Some of its operations were rejected or undone before."
    known = read_table(plan, "operations", ["earlier", "caution"]).to_pydict()
    if any(known["earlier"][position] == Status.CONFLICT for position in pending):
        return "Some of its operations were in conflict before."
    if any(known["caution"][position] == UNTRACED for position in pending):
        return "Some of its operations are carried from earlier runs, and their records may have changed since."
    applied = Plan.objects.filter(line=plan.line_id, connection=plan.connection, started_at__isnull=False).first()
    if applied and applied.system != plan.system:
        return f"The connection led to {applied.system} when the line last changed anything through it."
    rollback = plan.line.commits.filter(scope=plan.scope, kind=Commit.Kind.ROLLBACK).last()
    if rollback and not _approved_since(plan, rollback.at):
        return "The line was rolled back, and nobody has approved a plan of it since."
    restore = _decisions_of_line(plan).filter(kind=Kind.RESTORED).last()
    if restore and Action.REQUEST in standing.kinds_to_send() and not _approved_since(plan, restore.at):
        return "A backup was restored, and requests that were sent after it was made are not known here."
    return ""


def _approved_since(plan: Plan, moment: datetime) -> bool:
    """Whether a person has approved a plan of its line that was made after that moment."""
    approvals = _decisions_of_line(plan).filter(kind=Kind.APPROVED, automatic=False)
    return approvals.filter(plan__undoes=None, plan__created_at__gt=moment).exists()


def _decisions_of_line(plan: Plan) -> QuerySet[Decision]:
    return Decision.objects.filter(plan__line=plan.line_id, plan__connection=plan.connection)
