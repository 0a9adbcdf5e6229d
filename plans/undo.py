"""Makes the plan that reverses what another one did. It always waits for approval."""

from collections import Counter
from dataclasses import replace

from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.errors import Refused
from connections.errors import AccessError
from connections.fulfilment import Result, Reversal
from plans.models import ACHIEVED, ACTIVE, Decision, Plan, Status
from plans.permission import permitted_access
from plans.precedents import sealed
from plans.review import checked_reason, deciding
from plans.standing import Standing, move_to
from plans.storage.tables import (
    Planned,
    read_operations,
    read_table,
    read_wishes,
    write_operations,
    write_table,
    write_wishes,
)

_NOT_KNOWN = "Whether it was applied is not known."


def undo(plan: Plan, user: User | None, reason: str = "") -> Plan:
    """A second undo takes only what the first did not reverse."""
    with deciding(plan, user, "undo"):
        reason = checked_reason(reason, required=False)
        if other := plan.undos.filter(state__in=[Plan.State.WAITING, *ACTIVE]).first():
            raise Refused(f"Plan {other.pk} undoes it already, and has not ended.", "plan_state")
        standing, planned = Standing(plan), read_operations(plan)
        reversed_already = _reversed_already(plan)
        done = [position for position in standing.having(Status.DONE) if position not in reversed_already]
        if not done:
            raise Refused(f"Plan {plan.pk} has been undone already.", "plan_state")
        reverse = _like(plan)
        try:
            package = permitted_access(reverse, (), 0).package
        except AccessError as error:
            raise Refused(str(error)) from None
        reversal = package.reversal([(planned[at].operation, standing.last[at].outcome) for at in done])
        lost = {done[at]: why for at, why in reversal.lost.items()}
        lost |= {at: _NOT_KNOWN for at, attempt in standing.last.items() if attempt.outcome.result is Result.UNKNOWN}
        _write_tables(reverse, plan, [(at, planned[at]) for at in done], reversal)
        if lost:
            rows = [vars(planned[at].operation) | {"position": at, "reason": lost[at]} for at in sorted(lost)]
            write_table(reverse, "lost", rows)
        reverse.lost = len(lost)
        identities = sealed(standing.identities_of(done))
        reverse.decisions.create(kind=Decision.Kind.UNDO_ASKED, author=user, reason=reason, identities=identities)
        plan.undos.exclude(pk=reverse.pk).update(is_current=False)
        Standing(reverse).count()
        move_to(reverse, Plan.State.WAITING if reverse.owed else Plan.State.EMPTY)
        return reverse


def _like(plan: Plan) -> Plan:
    """It needs the grant of whoever answers for the line now, since the plan's own author may have left."""
    published = plan.line.published
    same = {name: getattr(plan, name) for name in ("line", "scope", "connection", "package", "system", "key")}
    return Plan.objects.create(
        undoes=plan,
        author=published.author if published and plan.author else plan.author,
        most_operations=plan.most_operations,
        state=Plan.State.WAITING,
        is_current=True,
        committed_at=timezone.now(),
        **same,
    )


def _write_tables(reverse: Plan, plan: Plan, done: list[tuple[int, Planned]], reversal: Reversal) -> None:
    """Its wishes are the opposites of the other plan's, so that an undone request is no longer the record's last."""
    operations = []
    for operation in reversal.operations:
        undone = [done[at] for at in operation.wishes]
        wishes = [at for _, each in undone for at in each.operation.wishes]
        records = list(dict.fromkeys(record for _, each in undone for record in each.records))
        operations.append(
            Planned(replace(operation, wishes=wishes), records, undoes=[at for at, _ in undone], origin="")
        )
    reverse.operations = len(operations)
    reverse.kinds = dict(Counter(each.operation.action.value for each in operations))
    write_operations(reverse, operations)
    opposite = {"undone": reverse.token.hex}
    write_wishes(
        reverse, [replace(w, wish=replace(w.wish, details={**w.wish.details, **opposite})) for w in read_wishes(plan)]
    )


def _reversed_already(plan: Plan) -> set[int]:
    """Those for which an undo achieved all its operations."""
    found = set[int]()
    for earlier in plan.undos.exclude(started_at=None):
        statuses = Standing(earlier).statuses
        undoes = read_table(earlier, "operations", ["undoes"])["undoes"].to_pylist()
        pairs = [(at, status) for positions, status in zip(undoes, statuses, strict=True) for at in positions]
        found |= {at for at, _ in pairs} - {at for at, status in pairs if status not in ACHIEVED}
    return found
