"""A request that works for each operation on plans. They are made in the order of the description."""

from connections.fulfilment import Outcome, Result
from tests.collectorweb.api.test_description import sent
from tests.plans.made_up import applied, disabling, plan_of
from tests.security.world import key

_READING = "get_plan list_plan_sentences list_plan_operations export_plan list_plan_attempts list_plan_decisions"


def working_requests(world):
    def on(plan, **body):
        return {"path_parameters": {"id": plan.pk}} | (sent(body) if body else {})

    approved, rejected, given_up = (plan_of(disabling("Ada"), scope=scope, connection="Spare") for scope in "abd")
    failed = applied(plan_of(disabling("Ada"), scope="c", connection="Spare"), {"Ada": Outcome(Result.FAILED)})
    return {
        **dict.fromkeys(_READING.split(), on(world.troubled_plan)),
        "list_not_undone": on(world.undo_plan),
        "get_record_in_plans": {"query": {"record": key(13)}},
        "leave_out_operations": on(world.plan, status="pending", reason="Seen."),
        "take_in_operations": on(world.plan, positions=[0]),
        "dismiss_operations": on(world.plan, status="refused", reason="Seen."),
        "give_up_plan": on(given_up, reason="Seen."),
        "approve_plan": on(approved, version=approved.version),
        "reject_plan": on(rejected, reason="Seen."),
        "stop_plan": on(world.approved_plan),
        "resume_plan": on(world.approved_plan),
        "try_plan_again": on(failed),
        "undo_plan": on(world.troubled_plan, reason="Seen."),
    }
