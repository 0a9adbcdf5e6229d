from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from collectorweb.audit.chain import verify
from collectorweb.management.base import HomeCommand


class Command(HomeCommand):
    help = "Checks that no entry of the audit log was changed or removed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--digest", default="", help="one that you noted earlier, which must still be there")

    def handle(self, *args: Any, **options: Any) -> None:
        verdict = verify(options["digest"].lower())
        if verdict.faults:
            raise CommandError("\n".join(verdict.faults))
        self.stdout.write(f"The log is whole. Entries: {verdict.entries:,}")
        self.stdout.write(f"Newest digest: {verdict.newest_digest or 'none'}")
