import re
from argparse import ArgumentParser
from typing import Any

import yaml
from django.core.management.base import BaseCommand, CommandError

from collectorweb.declarations.fields import IDENTIFIER_PATTERN
from collectorweb.errors import Refused
from connections.models import connection_identifier
from lines.starters.catalogue import Starter, find_starter, starters


class Command(BaseCommand):
    help = "Lists the starter lines, or prints one as a line file for run_line or import_line."
    requires_system_checks = []  # They import every view.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", metavar="NAME", help="the starter to print")
        parser.add_argument("--id", default="", help="the line's id, which also names its silo")
        parser.add_argument("--connection", default="", metavar="IDENTIFIER", help="the connection that it uses")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--tables", action="store_true", help="print the tables that its connection needs instead")
        instead.add_argument("--cases", action="store_true", help="print its cases instead, for test_line")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["name"] is None:
            if options["id"] or options["connection"] or options["tables"] or options["cases"]:
                raise CommandError("Name the starter too, as in: starter okta --connection Okta")
            width = max((len(starter.name) for starter in starters()), default=0)
            for starter in starters():
                self.stdout.write(f"{starter.name:{width}}  {starter.about.summary}")
            return
        try:
            starter = find_starter(options["name"])
        except Refused as error:
            raise CommandError(str(error)) from None
        text = _printed(starter, options["id"], options["connection"], options["tables"])
        if options["cases"] and not starter.cases:
            raise CommandError(f'"{starter.name}" has no cases.')
        self.stdout.write(starter.cases_for(options["id"]) if options["cases"] else text, ending="")


def _printed(starter: Starter, line_id: str, connection: str, tables: bool) -> str:
    needed = starter.about.connection
    if (connection or tables) and not needed:
        raise CommandError(f'"{starter.name}" reads a file, and uses no connection. Name the file with run_line --set.')
    if line_id and not re.fullmatch(IDENTIFIER_PATTERN, line_id):
        raise CommandError(
            '--id takes up to 64 letters, digits, "_", "-" or ".", and starts with neither of the last two.'
        )
    if connection and not re.match(connection_identifier.regex, connection):
        raise CommandError(f"--connection: {connection_identifier.message}")
    if needed and tables:
        return yaml.safe_dump({"tables": needed.tables}, sort_keys=False, width=1_000)
    return starter.text_for(line_id, connection)
