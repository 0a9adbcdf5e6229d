from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from findings.evidence.manifest import verify_pack


class Command(HomeCommand):
    help = (
        "Checks an evidence pack against its manifest. Exits with 0 (this installation made it), 3 (it is whole, "
        "but this installation has no record of it) or 1."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            with path.open("rb") as file:
                pack = verify_pack(file)
        except Refused as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{path} cannot be read: {error.strerror}.") from None
        if pack is None:
            message = "Its files agree with its manifest, but this installation made no pack with that manifest."
            raise CommandError(message, returncode=3)
        made = f"{timezone.localtime(pack.created_at):%Y-%m-%d %H:%M}, for {pack.author or 'the command line'}"
        self.stdout.write(f"It is the {pack}, unchanged since this installation made it at {made}.")
