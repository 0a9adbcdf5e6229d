"""Asks the system what a plan's wishes would change, and writes the plan's tables."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from connections.fulfilment import Action, Operation, Wish
from plans.models import Plan, Status
from plans.planning.carrying import Unfinished
from plans.precedents import Precedents, identities_of
from plans.storage.sent import Sent
from plans.storage.tables import Origin, Planned, write_operations, write_wishes
from plans.wishes import LineWish

DAMAGED = "Its record met a conversion or script error, so its values cannot be trusted. See the run's events."
OUTDATED = "Its record has changed since this was asked for. Take it in if it is still wanted."
PARTLY_OUTDATED = (
    "Some of its values were asked for before its record changed, and not since. Take it in if all are still wanted."
)
OTHER_VARIABLES = (
    "A run with other variables asked for this, and this run did not. Take it in if it is still wanted. "
    "To keep the plans of such runs apart, give the line a `scope`."
)
UNTRACED = (
    "An earlier run asked for this, and it is not known whether its record has changed since. "
    "Set the target's `record_key` to an attribute that the data filter stores."
)
_WITH_VALUES = (Action.CREATE, Action.SET, Action.ADD, Action.REMOVE)


@dataclass
class Draft:
    """A plan whose tables are written, and whose row is not."""

    plan: Plan
    held_back: dict[str, list[int]] = field(default_factory=dict)
    """The operations that start as left out, by the reason."""


def draft_plan(
    plan: Plan,
    wishes: Sequence[LineWish],
    operations_for: Callable[[Sequence[Wish]], list[Operation]],
    unfinished: Unfinished,
) -> Draft:
    sent = Sent(plan) if any(wish.wish.action is Action.REQUEST for wish in wishes) else None
    asked = [at for at, wish in enumerate(wishes) if not (wish.damaged or (sent and _was_done(wish, sent)))]
    operations = [
        replace(operation, wishes=[asked[at] for at in operation.wishes])
        for operation in (operations_for([wishes[at].wish for at in asked]) if asked else ())
    ]
    operations += [_refused(at, wish.wish) for at, wish in enumerate(wishes) if wish.damaged]
    kept = _worth_keeping(wishes, operations)
    draft, precedents, planned = Draft(plan), Precedents(plan), []
    for position, operation in enumerate(operations):
        own = [wishes[at] for at in operation.wishes]
        planned.append(
            _described(
                plan, replace(operation, wishes=[kept[at] for at in operation.wishes]), own, unfinished, precedents
            )
        )
        if not operation.problem and (reason := _why_held_back(operation, own, sent, unfinished)):
            draft.held_back.setdefault(reason, []).append(position)
    plan.operations, plan.kinds = len(operations), dict(Counter(each.action.value for each in operations))
    if operations:
        write_operations(plan, planned)
    if kept:
        write_wishes(plan, [wishes[at] for at in kept])
    return draft


def _was_done(wish: LineWish, sent: Sent) -> bool:
    last = sent.last(wish) if wish.wish.action is Action.REQUEST else None
    return bool(last and not last.unknown)


def _refused(at: int, wish: Wish) -> Operation:
    name = wish.entry or wish.record
    return Operation(wish.action, "", name, member=wish.member, after=wish.values, wishes=[at], problem=DAMAGED)


def _worth_keeping(wishes: Sequence[LineWish], operations: Sequence[Operation]) -> dict[int, int]:
    """The wishes that a later plan may need, each with its position in the stored table."""
    served = {at for operation in operations for at in operation.wishes}
    asking = {wishes[at].wish.record for at in served if wishes[at].wish.action is Action.REQUEST} - {""}
    kept = (at for at, wish in enumerate(wishes) if at in served or wish.overrode or wish.wish.record in asking)
    return {at: position for position, at in enumerate(kept)}


def _described(
    plan: Plan, operation: Operation, own: Sequence[LineWish], unfinished: Unfinished, precedents: Precedents
) -> Planned:
    identities = identities_of(operation, own)
    earlier = next((unfinished.earlier[each] for each in identities if each in unfinished.earlier), None)
    caution = precedents.objection(identities)
    if earlier and earlier.status == Status.CONFLICT:
        caution = caution or f"It was in conflict in plan {earlier.plan}: something else had changed its entry."
    if any(wish.digest in unfinished.untraced for wish in own):
        caution = caution or UNTRACED
    fresh = [wish for wish in own if wish.run == plan.run_number]
    origin = Origin.CHANGE if any(wish.lasts for wish in fresh) else Origin.POPULATION if fresh else Origin.CARRIED
    return Planned(
        operation,
        records=list(dict.fromkeys(wish.wish.record for wish in own if wish.wish.record)),
        earlier_plan=earlier.plan if earlier else None,
        earlier=earlier.status if earlier else "",
        caution=caution,
        origin=origin,
        identities=identities,
    )


def _why_held_back(operation: Operation, own: Sequence[LineWish], sent: Sent | None, unfinished: Unfinished) -> str:
    for wish in own:
        if sent and wish.wish.action is Action.REQUEST and (last := sent.last(wish)):
            return f"Plan {last.plan} may have sent it already. Look in the system, and take it in to send it again."
    outdated = [wish for wish in own if wish.outdated]
    # Wishes on values each bring their own part to an operation. Any others ask for the same thing.
    if not outdated or (len(outdated) < len(own) and operation.action not in _WITH_VALUES):
        return ""
    if any(wish.digest in unfinished.of_other_variables for wish in outdated):
        return OTHER_VARIABLES
    return OUTDATED if len(outdated) == len(own) else PARTLY_OUTDATED
