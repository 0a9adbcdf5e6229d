from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.management.base import HomeCommand
from lines.management.lookup import find_line
from lines.runs.bases import clear_bases


class Command(HomeCommand):
    help = "Clears a line's base snapshots in every scope, so that its next run is a first run. Ledger loads stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="ID")
        parser.add_argument(
            "filter", nargs="?", default="", metavar="FILTER", help="only diff, call/diff or ledger/group"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        line, path = find_line(options["line"]), options["filter"]
        paths = sorted({base.path for base in line.bases.all()})
        if path and paths and path not in paths:
            raise CommandError(f'"{path}" has no base. The filters that have one are {listed(paths)}.')
        self.stdout.write(f"Cleared {counted(clear_bases(line, None, path), 'base')}.")
