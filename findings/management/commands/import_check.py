from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.errors import Explained
from collectorweb.management.base import HomeCommand
from findings.checks.documents import MAX_DOCUMENT_BYTES, parse_check
from findings.saving import all_checks, save_check


class Command(HomeCommand):
    help = "Saves check files, and evaluates them. A file with the id of a built-in check tunes that one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        if faults := [f"{path}: {fault}" for path in options["files"] if (fault := self._import(path))]:
            raise CommandError("\n".join(faults))

    def _import(self, path: Path) -> str:
        """Gives the fault, if there is one."""
        try:
            with path.open("rb") as file:
                saved = save_check(None, parse_check(file.read(MAX_DOCUMENT_BYTES + 1)))
        except OSError as error:
            return f"It cannot be read: {error.strerror}."
        except Explained as error:
            return str(error)
        check = all_checks().get(pk=saved.pk)
        self.stdout.write(f'Saved "{check.pk}" as {check.current} ({check.current.hash}).')
        if check.not_checked:
            self.stderr.write(f'Warning: "{check.pk}" is not checked. {check.not_checked}')
        return ""
