from argparse import ArgumentParser
from typing import Any

from plans import review
from plans.management.base import PlanCommand


class Command(PlanCommand):
    help = (
        "Approves a plan, and applies it in the foreground. "
        "Exits with 0 (applied), 1 (not approved) or 4 (approved, but not wholly applied)."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", default="", help="kept with the approval")
        parser.add_argument("--seen", type=int, metavar="VERSION", help="refuse unless it is as show_plan showed it")

    def handle(self, *args: Any, **options: Any) -> None:
        plan = self.find(options["plan"])
        review.approve(plan, None, plan.version if options["seen"] is None else options["seen"], options["reason"])
        self.apply(plan)
