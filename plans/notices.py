"""Tells the destinations that a plan waits, or has met trouble. A message has counts and a link, and quotes nothing."""

from notifications.links import link
from notifications.models import Destination, Topic
from notifications.notices import post
from plans.models import Plan
from plans.summaries import in_counts

_NEWS = {
    Plan.State.WAITING: (Topic.PLAN, "waits for a reviewer"),
    Plan.State.TROUBLED: (Topic.PLAN_TROUBLE, "ended with trouble"),
    Plan.State.STOPPED: (Topic.PLAN_TROUBLE, "has stopped"),
}


def tell_of_plan(plan: Plan) -> None:
    if plan.state not in _NEWS or _is_no_news(plan):
        return
    if listeners := Destination.following(plan.line_id):
        topic, what = _NEWS[Plan.State(plan.state)]
        subject = f"{plan.line}: plan {plan.pk} {what}"
        body = f'{subject}.\n\nFor "{plan.connection}", {in_counts(plan)}.\n\n{link(plan.get_absolute_url())}'
        post(listeners, [topic], subject, body)


def _is_no_news(plan: Plan) -> bool:
    """A line that runs every few minutes would otherwise announce the same waiting work each time."""
    before = plan.follows
    if plan.state != Plan.State.WAITING or before is None:
        return False
    return before.state == Plan.State.SUPERSEDED and (before.kinds, before.counts) == (plan.kinds, plan.counts)
