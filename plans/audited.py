"""What the audit log notes of plans."""

from collectorweb.audit import AuditKind, record
from collectorweb.audit.routes import NOT_LOGGED, RECORDS_ITSELF, Noted, each
from collectorweb.audit.watching import on_new
from collectorweb.declarations.wording import counted
from plans.models import Decision

_DECIDING = "leave_out take_in dismiss give_up approve reject stop resume try_again undo".split()

ROUTES = {
    **{f"{way}plan_{name}": RECORDS_ITSELF for name in _DECIDING for way in ("", "api:")},
    **each("plan_operations api:plan_export", Noted(AuditKind.EXPORT, "exported the plan")),
    "plan_decisions": Noted(AuditKind.EXPORT, "exported the decisions on the plan"),
    "plan_lost": Noted(AuditKind.EXPORT, "exported what is not undone by the plan"),
}
COMMANDS = {
    **each("approve_plan leave_out reject_plan undo_plan apply_plan", RECORDS_ITSELF),
    "show_plan": NOT_LOGGED,
}

_ACTIONS: dict[str, str] = {
    Decision.Kind.LEFT_OUT: "left operations out of",
    Decision.Kind.TAKEN_IN: "took operations back into",
    Decision.Kind.DISMISSED: "dismissed operations of",
    Decision.Kind.TRIED_AGAIN: "asked for another attempt at",
    Decision.Kind.UNDO_ASKED: "asked for an undo by",
    Decision.Kind.RESTORED: "stopped, after a restore,",
}


@on_new(Decision)
def _decided(decision: Decision) -> None:
    if decision.first_made_on is not None:
        return
    plan = decision.plan
    count = len(decision.positions) or (plan.pending if decision.kind == Decision.Kind.APPROVED else 0)
    record(
        AuditKind.DECISION,
        f"{_ACTIONS.get(decision.kind, decision.kind)} the plan",
        f"{plan.pk} for {plan.connection}",
        by=decision.who if decision.automatic else decision.author,
        details=counted(count, "operation") if count else "",
        url=plan.get_absolute_url(),
    )
