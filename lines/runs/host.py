"""What the engine asks of the outside, answered from the database and the data folder."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.module_loading import import_string

from collectorweb import registry
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import did_you_mean
from connections.errors import AccessError
from connections.files import FileStore, Folder
from lines.components.document import definition_of
from lines.engine.context import BaseKey
from lines.engine.definition import LineDefinition
from lines.engine.errors import LineError
from lines.engine.schema import Schema
from lines.engine.tables import TableFile
from lines.models import BaseSnapshot, Line, Revision, Run, Snapshot
from lines.models.bases import scopes_text
from lines.runs.grants import granted_connection

if TYPE_CHECKING:
    from connections.access import Access


class StoredHost:
    """Serves one run or check of a top line, with the connections that are granted to `author`."""

    def __init__(self, line_id: str, author: User | None, files: Path | None = None) -> None:
        """`files` stands in for the line's upload folder."""
        self.called: dict[tuple[str, str], Revision] = {}
        self.snapshots: dict[BaseKey, Snapshot] = {}
        self.services: dict[str, Any] = {}
        self.last_schemas: dict[str, Schema | None] = {}
        self._line_id = line_id
        self._author = author
        self._files = files or Line(id=line_id).uploads
        self._definitions: dict[int, LineDefinition] = {}
        self._bases: dict[BaseKey, TableFile | None] = {}
        self._verified: dict[int, Future[TableFile]] = {}

    def verify_bases_ahead(self) -> None:
        """Has another core check the line's own bases that have no scope, while the line is planned."""
        bases = BaseSnapshot.objects.filter(line=self._line_id, scopes_text=scopes_text(("",)))
        thread = ThreadPoolExecutor(1)
        for base in bases.select_related("snapshot"):
            self._verified[base.snapshot_id] = thread.submit(base.snapshot.verified_table)
        thread.shutdown(wait=False)

    def folder(self, connection: str, writing: bool) -> FileStore:
        if not connection:
            return Folder(self._files)
        try:
            return self.connection(connection).folder(writing=writing)
        except AccessError as error:
            raise LineError(f'The connection "{connection}": {error}') from None

    def connection(self, identifier: str) -> "Access":
        try:
            return granted_connection(identifier, self._author, self.called.values()).access()
        except AccessError as error:
            raise LineError(f'The connection "{identifier}": {error}') from None

    def line(self, line_id: str, revision: str) -> LineDefinition:
        if (line_id, revision) not in self.called:
            self.called[line_id, revision] = _revision(line_id, revision)
        found = self.called[line_id, revision]
        if found.pk not in self._definitions:
            self._definitions[found.pk] = definition_of(found.document)
        return self._definitions[found.pk]

    def choices(self, kind: Kind) -> list[str]:
        return list(import_string(registry.choices[kind])())

    def service(self, name: str) -> Any:
        if name not in self.services:
            self.services[name] = import_string(registry.run_services[name])()
        return self.services[name]

    def base(self, key: BaseKey) -> TableFile | None:
        if key not in self._bases:
            bases = BaseSnapshot.objects.select_related("snapshot")
            base = bases.filter(line=self._line_id, path=key.path, scopes_text=scopes_text(key.scopes)).first()
            self._bases[key] = self._verified_table(base.snapshot) if base else None
            if base:
                self.snapshots[key] = base.snapshot
        return self._bases[key]

    def base_paths(self, scope: str) -> set[str]:
        return set(BaseSnapshot.objects.filter(line=self._line_id, scope=scope).values_list("path", flat=True))

    def last_schema(self, path: str) -> Schema | None:
        if path not in self.last_schemas:
            recent = self._earlier_runs().values_list("schemas", flat=True)[:20]
            found = (Schema.from_data(schemas[path]) for schemas in recent if path in schemas)
            self.last_schemas[path] = next(found, None)
        return self.last_schemas[path]

    def _verified_table(self, snapshot: Snapshot) -> TableFile:
        ahead = self._verified.get(snapshot.pk)
        return ahead.result() if ahead else snapshot.verified_table()

    def _earlier_runs(self) -> QuerySet[Run]:
        return Run.objects.filter(line=self._line_id)


def _revision(line_id: str, content_hash: str) -> Revision:
    line = Line.objects.filter(pk=line_id).first()
    if line is None:
        hint = did_you_mean(line_id, Line.objects.values_list("pk", flat=True)) or " Import it first."
        raise LineError(f'There is no line "{line_id}".{hint}')
    revision = (
        line.revisions.filter(hash=content_hash, number__isnull=False).first() if content_hash else line.published
    )
    if revision is None:
        wanted = f'revision "{content_hash}"' if content_hash else "published revision"
        raise LineError(f'The line "{line_id}" has no {wanted}. Publish it first.')
    return revision
