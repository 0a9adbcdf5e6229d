"""Keeps what a stored run takes from outside, and what comes of it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from django.conf import settings
from django.db import DatabaseError

from collectorweb import sight
from connections.files import FileError, FoundFile, InputFile
from connections.tables import Reading, Table
from lines.components.sources.base import Input
from lines.engine.context import RunContext
from lines.engine.intake import Opened
from lines.engine.step import Feed, Plan, Step
from lines.models import Run
from lines.runs.host import StoredHost
from replays.kept import requests, store
from replays.kept.manifest import Manifest, Take
from replays.kept.recording import Recorder
from replays.kept.taps import Tap, TappedFeed, TappedInput, TappedReader
from replays.kept.witness import Witness

logger = logging.getLogger(__name__)


class Keeper(Witness):
    """The intake of a run, and its `lines.runs.keeping.Keeping`. A failure to keep never fails the run."""

    def __init__(self, run: Run, host: StoredHost, context: RunContext) -> None:
        super().__init__(Recorder(store.folder()))
        self._run = run
        self._host = host
        self._context = context
        self._wanted = bool(settings.KEEP_INPUTS_FOR) and _allows(run.revision.document)
        self._manifest = Manifest()
        self._taps: list[Tap] = []
        self._files: dict[str, Take] = {}
        self._copied: set[str] = set()
        self._called_lines_seen = 0
        self._contents: store.Contents | None = None
        self._manifest.hidden = sorted(sight.current().hidden_attributes)
        context.intake = self

    def files_found(self, step: Step, connection: str, pattern: str, found: Sequence[FoundFile]) -> None:
        if self._keeps(step):
            listed = [[file.name, file.size, file.modified_ns] for file in found]
            self._tap(step, requests.for_listing(connection, pattern), {"files": listed})

    def file_opened(self, step: Step, connection: str, found: FoundFile, plain: InputFile) -> None:
        if self._keeps(step) and (request := requests.for_file(connection, found)) not in self._files:
            digest = step.run.inputs.get(plain) or plain.checksum()
            self._files[request] = Take(step.path, request, content=self._copy(plain, digest))

    def table(self, step: Step, connection: str, table: str, reading: Reading) -> Table:
        access = step.run.host.connection(connection)
        opened = access.read(table, reading)
        if not self._keeps(step):
            return opened
        about: dict[str, Any] = {}
        if file := opened.file:
            try:
                digest = step.run.inputs[file] = step.run.inputs.get(file) or file.checksum()
            except FileError:
                opened.close()
                raise
            about["file"] = [file.name, self._copy(file, digest)]
        package, request = access.package, requests.for_table(connection, table)
        if package.key in requests.READ_FROM_A_FILE:
            steps = [each.model_dump(mode="json", by_alias=True) for each in access.transformations]
            about |= {"package": package.key, "settings": package.to_data(), "transformations": steps}
            self._tap(step, requests.for_workbook(connection) if package.key == "excel" else request, about)
            return opened
        about |= {
            "reading": requests.parts_of(reading, requests.parts_heeded_by(package)),
            "unit": opened.reader.unit,
            "columns": list(opened.reader.columns.items()),
            "table": {"sparse": opened.sparse, "nested": opened.nested, "aligned": dict(opened.aligned)},
            "notes": list(opened.notes),
        }
        return replace(opened, reader=TappedReader(opened.reader, self._tap(step, request, about)))

    def input(self, step: Step, open_live: Callable[[], Opened]) -> Opened:
        opened = open_live()
        if not self._keeps(step):
            return opened
        given = cast(Input, opened)
        about = {"label": given.label, "lists_by_default": given.lists_by_default, "trims": given.trims}
        about |= {"schema": given.schema.to_data(), "encrypted": step.reads_encrypted}
        tap = self._tap(step, requests.for_source(step), about)
        return cast(Opened, TappedInput(given, tap, step.run.places))

    def feed(self, step: Step, open_live: Callable[[], Feed]) -> Feed:
        feed = open_live()
        if not self._keeps(step):
            return feed
        about = {"schema": feed.schema.to_data(), "encrypted": step.reads_encrypted}
        return TappedFeed(feed, self._tap(step, requests.for_source(step), about), step.run.places)

    def planned(self, plan: Plan, listening: bool) -> None:
        self._manifest.listening = listening
        self.expect(plan)

    def finish(self) -> None:
        if self._contents or not self._is_wanted():
            return
        self._wanted = False
        try:
            self._complete_the_manifest()
            if self.recorder.fault:
                raise self.recorder.fault
            self._contents = store.Contents(self._manifest.digests | self._copied, self.recorder.written)
        except Exception as error:
            expected = isinstance(error, OSError | FileError | DatabaseError)
            logger.warning("Run %s could not keep its inputs: %s", self._run.pk, error, exc_info=not expected)
            why = (getattr(error, "strerror", "") or str(error)) if expected else "See the log."
            self._context.note(f"Its inputs could not be kept, so it cannot be replayed or explained: {why}")
            self.recorder.stop()

    def store(self) -> None:
        if self._contents:
            self._contents.give_to(self._run, self._manifest)

    def close(self) -> None:
        for digest in self._contents.in_use() if self._contents else ():
            self.recorder.written.pop(digest, None)
        self.recorder.stop()

    def _complete_the_manifest(self) -> None:
        manifest, host = self._manifest, self._host
        manifest.outflows = self.outflows(self._context)
        manifest.takes = list(self._files.values())
        last: dict[tuple[str, str], Take] = {}
        for tap in self._taps:
            take = tap.take
            take.content = tap.recording.digest if tap.recording else ""
            before = last.get((take.path, take.request))
            if before and (before.about, before.content) == (take.about, take.content):
                before.times += 1
            else:
                manifest.takes.append(take)
                last[take.path, take.request] = take
        manifest.called = [(line, asked, revision.pk) for (line, asked), revision in host.called.items()]
        manifest.last_schemas = {
            path: schema.to_data() if schema else None for path, schema in host.last_schemas.items()
        }
        if ledger := host.services.get("ledger"):
            manifest.ledger = ledger.last_move, ledger.moment.isoformat()

    def _keeps(self, step: Step) -> bool:
        return not step.run.checking and self._is_wanted()

    def _is_wanted(self) -> bool:
        """The records of a called line that opts out pass through its caller, so nothing of the run is kept."""
        if self._wanted and len(called := self._host.called) > self._called_lines_seen:
            self._called_lines_seen = len(called)
            self._wanted = all(_allows(revision.document) for revision in called.values())
        return self._wanted

    def _tap(self, step: Step, request: str, about: dict[str, Any]) -> Tap:
        self._taps.append(Tap(Take(step.path, request, about), self.recorder))
        return self._taps[-1]

    def _copy(self, file: InputFile, digest: str) -> str:
        if digest not in self._copied:
            self._copied.add(digest)
            if not store.reserve(digest):
                self.recorder.copy(file, digest)
        return digest


def _allows(document: dict[str, Any]) -> bool:
    return bool(document.get("keep_inputs", True))
