"""An approved plan that is still under way keeps its approval only for what the line's current plan would send."""

from plans.models import ACTIVE, Decision, Plan, Status
from plans.standing import Standing


def withdraw_from_earlier_plans(current: Standing) -> None:
    """The caller has locked the line."""
    plan = current.plan
    same = Plan.objects.filter(line=plan.line_id, scope=plan.scope, connection=plan.connection, undoes=None)
    for earlier in [] if plan.undoes_id else same.filter(state__in=ACTIVE).exclude(pk=plan.pk):
        to_send = [] if plan.state == Plan.State.REJECTED else current.having(Status.PENDING)
        wanted, standing = current.identities_of(to_send), Standing(earlier)
        # One that sets several attributes goes as a whole, so each of them must still be wanted.
        positions = [at for at in standing.having(Status.PENDING) if not wanted.issuperset(standing.identities[at])]
        if positions:
            reason = f"Plan {plan.pk} has taken over, and does not send this, or not all of it."
            earlier.decisions.create(kind=Decision.Kind.DISMISSED, positions=positions, reason=reason, automatic=True)
            earlier.version += 1
            standing.count()
            earlier.save()
