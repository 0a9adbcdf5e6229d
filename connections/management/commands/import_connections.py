from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from collectorweb.dependants import able_to_run, stopped_since
from collectorweb.management.base import HomeCommand
from connections.exchange import MAX_BYTES, ImportRefused
from connections.exchange.importing import import_connections


class Command(HomeCommand):
    help = "Creates or updates connectors and connections from an XML file. It contacts no server."
    suppressed_base_arguments = {"--settings"}

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.xml")
        parser.add_argument(
            "--agent-settings", type=Path, metavar="appsettings.agent.json", help="the settings file; also --settings"
        )

    def handle(self, *args: Any, file: Path, agent_settings: Path | None, **options: Any) -> None:
        could_run = able_to_run()
        try:
            if agent_settings:
                result = import_connections(_read(file), _read(agent_settings), agent_settings.absolute().parent, None)
            else:
                result = import_connections(_read(file), None, None, None)
        except ImportRefused as error:
            raise CommandError(f"Nothing was imported from {file}.\n{error}") from None
        for verb, connections in (("Created", result.created), ("Updated", result.updated)):
            for connection in connections:
                self.stdout.write(f"{verb} {connection.identifier} ({connection.package_title}).")
        for note in [*result.notes, *stopped_since(could_run)]:
            self.stdout.write(f"Warning: {note}")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ImportRefused(f"{path} cannot be opened: {error.strerror}.") from None
