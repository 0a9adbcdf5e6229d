"""A line's schemas and problems, found without running it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NoReturn

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from collectorweb.bounding.sights import seeing_from
from connections.files import FileStore
from lines.engine.context import RunContext
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine, LineError
from lines.engine.plan import plan_line
from lines.engine.schema import Schema
from lines.engine.step import Plan
from lines.models.stored import in_home
from lines.runs.host import StoredHost
from lines.runs.placing import team_for


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder for what is not a stored run."""
    in_home("spill").mkdir(mode=0o700, exist_ok=True)
    with TemporaryDirectory(prefix="scratch-", dir=in_home("spill")) as folder:
        yield Path(folder)


def check(definition: LineDefinition, host: StoredHost, variables: Mapping[str, str] | None = None) -> Plan:
    """Reads each source's header or a sample, and no more."""
    with scratch_folder() as folder:
        run = RunContext(host, folder, folder, timezone.now(), checking=True, compiles=settings.COMPILED_MACROS)
        plan = plan_line(run, definition, variables or {}, listening=True)
        plan.dispose()
        return plan


def require_sound(definition: LineDefinition, author: User | None, variables: Mapping[str, str] | None = None) -> None:
    """Raises `InvalidLine` for the faults that no input could mend."""
    with seeing_from(team_for(definition.id, author)):
        errors = check(definition, _WithoutInputs(definition.id, author), variables).errors
    if errors:
        raise InvalidLine(errors)


class _WithoutInputs(StoredHost):
    def folder(self, connection: str, writing: bool) -> FileStore:
        raise LineError("Inputs are not read.")

    def connection(self, identifier: str) -> NoReturn:
        raise LineError("Connections are not used.")

    def service(self, name: str) -> NoReturn:
        raise LineError("Inputs are not read.")

    def last_schema(self, path: str) -> Schema | None:
        return None
