from argparse import ArgumentParser
from typing import Any

from cases.documents import cases_yaml
from cases.saving import stored_cases
from collectorweb.audit import AuditKind, record
from collectorweb.management.base import HomeCommand
from lines.management.lookup import find_line


class Command(HomeCommand):
    help = "Prints the cases of a line, as a file for test_line and import_cases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="ID")

    def handle(self, *args: Any, **options: Any) -> None:
        line = find_line(options["line"])
        record(AuditKind.EXPORT, "exported the cases of the line", line)
        self.stdout.write(cases_yaml(line.id, stored_cases(line.id)), ending="")
