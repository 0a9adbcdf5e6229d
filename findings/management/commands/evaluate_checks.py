from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils import timezone

from collectorweb.management.base import HomeCommand
from findings.digest import send_if_due
from findings.evaluation import evaluate, paused
from findings.management.lookup import find_check
from findings.models import State
from findings.saving import ENCRYPTED_WARNING, all_checks, allow_encrypted
from findings.upkeep import has_data


class Command(HomeCommand):
    help = "Evaluates every check that is on, and sends the day's digest if it is due. Without serve, run it daily."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--allow-encrypted",
            nargs="+",
            default=[],
            metavar="ID",
            help="let these checks store what they find in encrypted loads, in the clear",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not has_data():
            raise CommandError("No line has loaded the ledger yet, so there is nothing to check.")
        with paused():
            for check in [find_check(name) for name in options["allow_encrypted"]]:
                allow_encrypted(None, check, True)
                self.stderr.write(f"{check.pk}: {ENCRYPTED_WARNING}", self.style.WARNING)
        evaluate(again=True)
        send_if_due(timezone.now())
        for check in all_checks().filter(enabled=True):
            count = check.findings.filter(state=State.OPEN).count()
            doubt = f"not checked{f', {count:,} open' if count else ''}. {check.not_checked}"
            self.stdout.write(f"{check.pk}: {doubt if check.not_checked else f'{count:,} open'}")
