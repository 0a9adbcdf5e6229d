from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from collectorweb.database import connect
from collectorweb.errors import Refused
from collectorweb.management.passphrase import WAYS, add_passphrase_arguments, given_passphrase
from collectorweb.passphrases import PassphraseNeeded
from operations.backup.restoring import restore_backup


class Command(BaseCommand):
    help = "Fills a new data folder and an empty database from a backup."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")
        add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        passphrase = given_passphrase(options)
        connect()
        try:
            manifest = restore_backup(options["file"], passphrase)
        except PassphraseNeeded as error:
            raise CommandError(str(error) if passphrase else f"{error} {WAYS}") from None
        except Refused as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"The backup was not restored: {error}") from None
        self.stdout.write(f"Restored {settings.COLLECTOR_HOME} as it was at {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
