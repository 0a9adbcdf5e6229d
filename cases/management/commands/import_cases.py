from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import transaction

from cases.files import read_cases
from cases.saving import replace_cases
from collectorweb.declarations.wording import counted
from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from lines.management.lookup import find_line


class Command(HomeCommand):
    help = "Gives each line the cases of its file, in the place of those that it has. It takes all the files or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE.cases.yaml")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            files = list(map(read_cases, options["files"]))
            with transaction.atomic():
                for file in files:
                    replace_cases(find_line(file.line), file.cases, None)
        except Refused as error:
            raise CommandError(str(error)) from None
        for file in files:
            self.stdout.write(f'The line "{file.line}" has {counted(len(file.cases), "case")}.')
