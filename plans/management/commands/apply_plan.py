from typing import Any

from django.core.management.base import CommandError

from plans import review
from plans.management.base import PlanCommand
from plans.models import Plan


class Command(PlanCommand):
    help = (
        "Carries on with an approved plan that was cut short or stopped, or tries its failed operations again. "
        "Exits as approve_plan does."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        plan = self.find(options["plan"])
        if plan.state == Plan.State.WAITING:
            raise CommandError(f"Plan {plan.pk} has not been approved. Use approve_plan.")
        if plan.state == Plan.State.TROUBLED:
            review.try_again(plan, None)
        elif not (plan.is_active or plan.state == Plan.State.APPLIED):
            review.resume(plan, None)
        self.apply(plan)
