from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Refused
from collectorweb.keys import WrongKey
from collectorweb.management.base import HomeCommand
from collectorweb.management.passphrase import WAYS, add_passphrase_arguments, new_passphrase
from operations.backup.writing import write_backup


class Command(HomeCommand):
    help = "Writes the database and the data folder to one file. Runs may go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")
        parser.add_argument("--without-key", action="store_true", help="leave out the master key")
        add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        file, passphrase = options["file"], new_passphrase(options)
        try:
            written = write_backup(file, with_key=not options["without_key"], passphrase=passphrase)
        except (Refused, WrongKey) as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{file} was not written: {error}") from None
        self.stdout.write(f"Wrote {file}, with {counted(written.runs, 'run')}.")
        if passphrase:
            self.stdout.write("It is encrypted, and cannot be restored without its passphrase.")
        else:
            self.stdout.write(f"It has no passphrase, so it is not encrypted: anyone who has it can read it. {WAYS}")
        if written.has_key:
            self.stdout.write("It holds the master key, which opens its secrets and encrypted tables. Keep it safe.")
        else:
            self.stdout.write("It does not hold the master key, without which it cannot be restored.")
        if written.missing:
            raise CommandError(
                f"The data folder lacks these tables, so the backup does too: {listed(written.missing)}."
            )
