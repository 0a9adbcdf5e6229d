from argparse import ArgumentParser
from typing import Any

from collectorweb.declarations.wording import counted
from plans.management.base import PlanCommand
from plans.summaries import headline
from plans.undo import undo


class Command(PlanCommand):
    help = "Makes the plan that reverses what a plan did. It changes nothing until that one is approved."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--reason", default="", help="kept with the reverse plan")

    def handle(self, *args: Any, **options: Any) -> None:
        reverse = undo(self.find(options["plan"]), None, options["reason"])
        self.stdout.write(headline(reverse))
        if reverse.lost:
            self.stdout.write(f"{counted(reverse.lost, 'operation')} cannot be undone, or not wholly.")
        approving = f", and approve it with approve_plan {reverse.pk}" if reverse.pending else ""
        self.stdout.write(f"Read it with show_plan {reverse.pk}{approving}.")
