"""A plan in counts alone, as notices and commands give it. They quote no record."""

from typing import Any

from collectorweb.declarations.wording import counted
from lines.models import Run
from lines.runs.signals import Addendum
from plans.models import Plan, Status


def in_counts(plan: Plan) -> str:
    counts = [f"{plan.counts[status]:,} {status.label.lower()}" for status in Status if plan.counts.get(status)]
    return f"{counted(plan.operations, 'operation')}: {', '.join(counts)}" if counts else "no operations"


def headline(plan: Plan) -> str:
    return f'Plan {plan.pk} for "{plan.connection}" ({plan.get_state_display().lower()}) has {in_counts(plan)}.'


def summary(plan: Plan) -> dict[str, Any]:
    return {"plan": plan.pk, "connection": plan.connection, "state": plan.state, "counts": plan.counts}


def addendum(run: Run) -> Addendum | None:
    plans = list(run.plans.order_by("pk"))
    lines, failures = [], []
    for plan in plans:
        lines.append(headline(plan))
        if plan.operations:
            approving = f", and approve it with approve_plan {plan.pk}" if plan.state == Plan.State.WAITING else ""
            lines.append(f"Read it with show_plan {plan.pk}{approving if plan.pending else ''}.")
        if plan.unattended and plan.state != Plan.State.APPLIED:
            failures.append(f"The run committed, but plan {plan.pk} was not wholly applied. {plan.error}".strip())
    return Addendum({"plans": list(map(summary, plans))}, lines, " ".join(failures)) if plans else None
