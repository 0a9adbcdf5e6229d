"""What the commands on a plan share."""

import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from collectorweb.errors import Explained
from collectorweb.management.base import HomeCommand
from plans.applying.worker import apply_due
from plans.models import Plan
from plans.summaries import headline

NOT_WHOLLY_APPLIED = 4


class PlanCommand(HomeCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("plan", type=int, metavar="PLAN", help="the plan's number")

    def execute(self, *args: Any, **options: Any) -> None:
        try:
            super().execute(*args, **options)
        except Explained as error:
            raise CommandError(str(error)) from None

    def find(self, number: int) -> Plan:
        plan = Plan.objects.filter(pk=number).first()
        if plan is None:
            raise CommandError(f"There is no plan {number}. show_plan, with no number, lists those that need a person.")
        return plan

    def apply(self, plan: Plan) -> None:
        """In the foreground. It exits unless the plan ends without trouble."""
        try:
            apply_due(plan.connection, at_once=True)
        except KeyboardInterrupt:
            message = (
                f"Plan {plan.pk} was interrupted, and is still approved. A worker or apply_plan carries on with it."
            )
            raise CommandError(message, returncode=NOT_WHOLLY_APPLIED) from None
        plan.refresh_from_db()
        self.stdout.write(headline(plan))
        if plan.state != Plan.State.APPLIED:
            advice = f"Read it with show_plan {plan.pk}, and try again with apply_plan {plan.pk}."
            self.stderr.write(f"{plan.error} {advice}".strip())
            sys.exit(NOT_WHOLLY_APPLIED)
