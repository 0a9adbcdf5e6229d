from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from plans import review
from plans.management.base import PlanCommand
from plans.summaries import headline


class Command(PlanCommand):
    help = "Leaves operations out of a plan, dismisses them, or takes them back in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("operations", type=int, nargs="+", metavar="NUMBER", help="as show_plan numbers them")
        parser.add_argument("--reason", default="", help="needed, except to take them back in")
        other = parser.add_mutually_exclusive_group()
        other.add_argument("--dismiss", action="store_true", help="also carry them no further")
        other.add_argument("--take-in", action="store_true", help="take them back in")

    def handle(self, *args: Any, **options: Any) -> None:
        plan, positions = self.find(options["plan"]), [number - 1 for number in options["operations"]]
        if options["take_in"]:
            changed = review.take_in(plan, positions, None)
        else:
            changed = (review.dismiss if options["dismiss"] else review.leave_out)(
                plan, positions, options["reason"], None
            )
        if not changed:
            raise CommandError(f"That changes none of these operations. See where they stand with show_plan {plan.pk}.")
        self.stdout.write(headline(plan))
