from connections.fulfilment import Action, Operation, Outcome, Result
from plans import review
from plans.undo import undo
from tests.plans.made_up import applied, disabling, plan_of, removal
from tests.security.world import MARK, key


def extend(world):
    marked = {"before": {MARK: [MARK]}, "after": {MARK: [MARK, key(1)]}}
    operations = [
        Operation(Action.SET, MARK, key(13), MARK, **marked),
        disabling(key(1), needs=[0]),
        disabling(key(2), problem=MARK),
        removal(key(3), MARK),
    ]
    world.troubled_plan = applied(
        plan_of(*operations, scope=MARK), {key(13): Outcome(Result.FAILED, MARK, {MARK: [MARK]})}
    )
    lost = applied(
        plan_of(disabling(key(5)), disabling("kept"), scope="undone"), {key(5): Outcome(Result.UNKNOWN, MARK)}
    )
    world.undo_plan = undo(lost, world.owner, MARK)
    world.plan = plan_of(*operations, scope="waiting")
    review.leave_out(world.plan, [0], MARK, world.owner)
    world.approved_plan = plan_of(disabling(MARK), scope="approved")
    review.approve(world.approved_plan, world.owner, world.approved_plan.version, MARK)
