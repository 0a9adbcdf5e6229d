from argparse import ArgumentParser
from typing import Any

from collectorweb.management.base import HomeCommand
from findings.checks.documents import check_yaml
from findings.management.lookup import find_check


class Command(HomeCommand):
    help = "Writes a check to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("check", metavar="ID")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(check_yaml(find_check(options["check"]).definition), ending="")
