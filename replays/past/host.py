"""What the engine asks of the outside, answered as it was for a past run."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NoReturn

from django.contrib.auth.models import User
from django.db.models import Max, QuerySet

from collectorweb.declarations.fields import Kind
from connections.access import Access
from connections.errors import AccessError
from connections.files import FileStore
from connections.fulfilment import Action
from connections.tables import Operation
from lines.engine.context import BaseKey
from lines.engine.definition import LineDefinition
from lines.engine.errors import LineError
from lines.engine.schema import Schema
from lines.engine.tables import TableFile, UnreadableTable
from lines.models import Move, Revision, Run, Snapshot
from lines.models.bases import scopes_text
from lines.runs.grants import granted_connection
from lines.runs.host import StoredHost
from lines.runs.placing import silos_lost_since
from replays.past.folders import EmptyFolder
from replays.past.shelf import Shelf


class PastHost(StoredHost):
    def __init__(self, shelf: Shelf, author: User | None) -> None:
        """Only the connections that are granted to `author` may be used. None stands for one who may use all."""
        super().__init__(shelf.run.line_id, author)
        self._shelf = shelf
        self._run = shelf.run
        manifest = shelf.manifest
        self._revisions_then = {(line, asked): number for line, asked, number in manifest.called}
        self.last_schemas = {
            path: Schema.from_data(data) if data else None for path, data in manifest.last_schemas.items()
        }

    def require_grant(self, connection: str) -> None:
        """What a run has read through a connection is as private as the connection."""
        if connection and self._author:
            try:
                granted_connection(connection, self._author)
            except AccessError:
                raise LineError(
                    f'The connection "{connection}" is not granted to you, or is gone. Ask an admin for it.'
                ) from None

    def folder(self, connection: str, writing: bool) -> FileStore:
        if not writing:
            raise self._shelf.lacks(None, f'What a component reads from the files of "{connection or self._line_id}"')
        self.require_grant(connection)
        return EmptyFolder(connection)

    def connection(self, identifier: str) -> Access:
        self.require_grant(identifier)
        try:
            live = granted_connection(identifier, None).access()
        except AccessError as error:
            raise self._shelf.lacks(None, f'The connection "{identifier}"', str(error).rstrip(".")) from None
        return _Offline(live.identifier, live.package, live.transformations, None, self._shelf)

    def line(self, line_id: str, revision: str) -> LineDefinition:
        if (line_id, revision) not in self.called and (number := self._revisions_then.get((line_id, revision))):
            self.called[line_id, revision] = Revision._base_manager.get(pk=number)
        return super().line(line_id, revision)

    def choices(self, kind: Kind) -> list[str]:
        """What the run used counts, though it may be gone by now."""
        used = (flow.settings.get("destination") for flow in self._shelf.manifest.outflows)
        return [*super().choices(kind), *(filter(None, used) if kind is Kind.DESTINATION else ())]

    def service(self, name: str) -> Any:
        if name != "ledger":
            raise self._shelf.lacks(None, f'What the service "{name}" gave')
        if name not in self.services:
            self.services[name] = self._ledger()
        return self.services[name]

    def base(self, key: BaseKey) -> TableFile | None:
        if key not in self._bases:
            snapshot = self._snapshots.get((key.path, scopes_text(key.scopes)))
            try:
                self._bases[key] = snapshot.verified_table() if snapshot else None
            except UnreadableTable as error:
                raise self._shelf.lacks(None, f'The base of "{key.path}"', str(error).rstrip(".")) from None
        return self._bases[key]

    def base_paths(self, scope: str) -> set[str]:
        return {move.path for move in self._last_moves if move.snapshot and move.commit.scope == scope}

    def _earlier_runs(self) -> QuerySet[Run]:
        return super()._earlier_runs().filter(pk__lt=self._run.pk)

    @cached_property
    def _last_moves(self) -> list[Move]:
        """For each base, the one that had put it where it was when the run began."""
        before = Move.objects.filter(commit__line=self._line_id, commit__lte=self._run.seen_commit)
        last = before.values("path", "scopes_text").annotate(last=Max("pk")).values("last")
        return list(Move.objects.filter(pk__in=last).select_related("snapshot", "commit"))

    @cached_property
    def _snapshots(self) -> dict[tuple[str, str], Snapshot | None]:
        compared = {found.place: found.base for found in self._run.change_sets.select_related("base")}
        return {move.place: move.snapshot for move in self._last_moves} | compared

    def _ledger(self) -> Any:
        """As the run read it, or else as it was when the run began."""
        from ledger.service import LedgerOfRun  # DuckDB takes long to import.

        if pinned := self._shelf.manifest.ledger:
            if silos_lost_since(self._run.line, datetime.fromisoformat(pinned[1])):
                raise self._shelf.lacks(None, "The ledger as the run saw it", "an admin has changed teams since")
            return LedgerOfRun(pinned[0], datetime.fromisoformat(pinned[1]))
        before = Move.objects.filter(commit__at__lt=self._run.started_at)
        return LedgerOfRun(before.aggregate(last=Max("pk"))["last"] or 0, self._run.started_at)


@dataclass(frozen=True)
class _Offline(Access):
    """A connection's settings, for a target to work with. What it allows today says nothing of a past run."""

    shelf: Shelf | None = field(default=None, compare=False)

    def check_writable(self, table: str, operation: Operation) -> None:
        pass

    def check_fulfillable(self, action: Action) -> None:
        pass

    def _refuse(self, *given: object, **named: object) -> NoReturn:
        assert self.shelf
        raise self.shelf.lacks(None, f'What a component asks of the connection "{self.identifier}" by itself')

    tables = read = folder = fulfiller = write = prepare_write = test = _refuse
