from argparse import ArgumentParser
from typing import Any

from plans import review
from plans.management.base import PlanCommand


class Command(PlanCommand):
    help = "Rejects a plan. Its operations come up again in the line's next plan, which then waits for a person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        plan = self.find(options["plan"])
        review.reject(plan, None, options["reason"])
        self.stdout.write(f"Rejected plan {plan.pk}.")
