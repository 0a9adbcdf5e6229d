"""Follows runs. Every command imports this, so the work is imported only once a run has a plan."""

from typing import TYPE_CHECKING, Any

from lines.models import Run
from lines.runs import signals
from plans.models import Plan
from plans.signals import plan_changed

if TYPE_CHECKING:
    from lines.engine.context import RunContext


def connect() -> None:
    signals.storing_run.connect(_store)
    signals.committing_run.connect(_commit)
    signals.abandoning_run.connect(_abandon)
    signals.rolling_back.connect(_roll_back)
    signals.delivering_at_once.connect(_apply)
    signals.reporting_run.connect(_report)
    plan_changed.connect(_tell)


def _store(run: Run, context: "RunContext", **_: Any) -> None:
    if not context.gatherers:
        return
    from plans.wishes import GATHERER

    if gathered := context.gatherers.get(GATHERER):
        from plans.making import store
        from plans.planning.gathering import RunPlans

        assert isinstance(gathered, RunPlans)
        for draft in gathered.drafts:
            store(run, draft)


def _commit(run: Run, **_: Any) -> None:
    for plan in run.plans.filter(state=Plan.State.STAGED).order_by("pk"):
        from plans.making import commit

        commit(plan)


def _abandon(run: Run, **_: Any) -> None:
    for plan in run.plans.filter(state=Plan.State.STAGED):
        plan.state = Plan.State.ABANDONED
        plan.save(update_fields=["state"])
        signals.announce(plan_changed, plan=plan)


def _roll_back(run: Run, **_: Any) -> None:
    if run.line.plans.exists():
        from plans.making import roll_back

        roll_back(run)


def _apply(run: Run, **_: Any) -> None:
    for plan in run.plans.filter(unattended=True):
        from plans.applying.worker import apply_due

        apply_due(plan.connection, at_once=True)


def _report(run: Run, **_: Any) -> signals.Addendum | None:
    from plans.summaries import addendum

    return addendum(run)


def _tell(plan: Plan, **_: Any) -> None:
    from plans.notices import tell_of_plan

    tell_of_plan(plan)
