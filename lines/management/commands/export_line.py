import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from collectorweb.management.base import HomeCommand
from collectorweb.management.passphrase import WAYS, add_passphrase_arguments, new_passphrase
from lines.engine.errors import LineError
from lines.management.lookup import find_line
from lines.runs.bundles import exposure, write_bundle
from lines.runs.publishing import export_line


class Command(HomeCommand):
    help = "Writes a line's published revision to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("line", metavar="ID")
        parser.add_argument("--with-base", action="store_true", help="write a ZIP file with the base snapshots too")
        add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        line = find_line(options["line"])
        if not options["with_base"]:
            if options["ask_passphrase"] or options["passphrase_file"]:
                raise CommandError("A passphrase goes with --with-base. A line file alone holds no records.")
            self.stdout.write(export_line(line), ending="")
        elif sys.stdout.isatty():
            raise CommandError(f"This writes a ZIP file. Send it to one: export_line {line.id} --with-base > line.zip")
        else:
            passphrase = new_passphrase(options)
            try:
                write_bundle(line, sys.stdout.buffer, passphrase)
            except LineError as error:
                raise CommandError(str(error)) from None
            if not passphrase:
                self.stderr.write(f"{exposure(line)} {WAYS}", self.style.WARNING)
