from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.dependants import able_to_run, stopped_since
from collectorweb.errors import Refused
from collectorweb.management.base import HomeCommand
from collectorweb.management.passphrase import WAYS, add_passphrase_arguments, given_passphrase
from collectorweb.passphrases import PassphraseNeeded
from lines.components.document import LineFile, data_of
from lines.engine.errors import LineError
from lines.runs.bundles import import_file
from lines.runs.vetting import vet


class Command(HomeCommand):
    help = "Publishes line files, or the ZIP files of export_line. Lines that call each other may come in any order."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--with-base", action="store_true", help="take the base snapshots of an exported ZIP file")
        add_passphrase_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        could_run = able_to_run()
        try:
            self._import_all(options["files"], options["with_base"], given_passphrase(options))
        finally:
            for stopped in stopped_since(could_run):
                self.stderr.write(f"Warning: {stopped}")

    def _import_all(self, waiting: list[Path], with_base: bool, passphrase: str) -> None:
        while waiting:
            faults = {path: fault for path in waiting if (fault := self._import(path, with_base, passphrase))}
            if len(faults) == len(waiting):
                raise CommandError("\n".join(f"{path}: {fault}" for path, fault in faults.items()))
            waiting = list(faults)

    def _import(self, path: Path, with_base: bool, passphrase: str) -> str:
        """Gives the fault, if there is one."""
        try:
            with path.open("rb") as file:
                revision = import_file(file, None, with_base, _vetted, passphrase)
        except OSError as error:
            return f"It cannot be read: {error.strerror}."
        except PassphraseNeeded as error:
            return str(error) if passphrase else f"{error} {WAYS}"
        except (LineError, Refused) as error:
            return str(error)
        self.stdout.write(f'Published "{revision.line_id}" as {revision} ({revision.hash}).')
        return ""


def _vetted(file: LineFile) -> LineFile:
    vet(data_of(file.definition()), None)
    return file
