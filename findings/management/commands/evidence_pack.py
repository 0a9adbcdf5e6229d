from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from collectorweb.management.base import HomeCommand
from findings.evidence.pack import write_pack
from findings.management.packs import save_pack


class Command(HomeCommand):
    help = "Writes the evidence pack of a period: its checks, loads and findings, with a manifest of hashes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first_day", type=date.fromisoformat, metavar="FIRST_DAY", help="such as 2024-01-01")
        parser.add_argument("last_day", type=date.fromisoformat, metavar="LAST_DAY")
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, *args: Any, **options: Any) -> None:
        days = options["first_day"], options["last_day"]
        self.stdout.write(save_pack(options["file"], lambda file: write_pack(file, *days, None)))
