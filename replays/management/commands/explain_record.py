from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from collectorweb.errors import Explained
from collectorweb.management.base import HomeCommand
from lines.models import Run
from replays.explaining.asking import explain
from replays.explaining.printing import lines_of


class Command(HomeCommand):
    help = (
        "Tells where the record with a key went in a past run: where it was read, what changed it, and where it "
        "ended. Exits with 0 whatever became of the record, and with 1 if the run cannot be explained."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int, metavar="RUN", help="the run's number")
        parser.add_argument("key", nargs="+", metavar="KEY", help="a value for each attribute of the comparison's key")
        parser.add_argument("--comparison", default="", metavar="PATH", help="the default is the line's first")
        parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")

    def handle(self, *args: Any, **options: Any) -> None:
        if (run := Run.objects.filter(pk=options["run"]).first()) is None:
            raise CommandError(f"There is no run {options['run']}. A line's page lists the runs that are kept.")
        try:
            explanation = explain(run, options["key"], options["comparison"], from_a_command=True)
        except Explained as error:
            raise CommandError(str(error)) from None
        if options["json"]:
            self.stdout.write(explanation.model_dump_json())
            return
        key = ", ".join(f"{name} {value}" for name, value in explanation.key.items())
        self.stdout.write(f'{key} in run {run.pk} of "{run.line_id}", {run.revision}')
        for line in lines_of(explanation):
            self.stdout.write(line)
