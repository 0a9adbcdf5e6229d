import shutil
import tempfile
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from findings.evidence.pack import write_pack


class Command(HomeCommand):
    help = "Writes the evidence pack of a period: its checks, loads and findings, with a manifest of hashes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first_day", type=date.fromisoformat, metavar="FIRST_DAY", help="such as 2024-01-01")
        parser.add_argument("last_day", type=date.fromisoformat, metavar="LAST_DAY")
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            with tempfile.TemporaryFile(dir=path.parent) as made:
                pack = write_pack(made, options["first_day"], options["last_day"], None)
                made.seek(0)
                with path.open("wb") as file:
                    shutil.copyfileobj(made, file)
        except Refused as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{path} was not written: {error.strerror}.") from None
        self.stdout.write(f"Wrote {path}. The SHA-256 of its manifest is {pack.manifest_sha256}.")
