"""Gives sources what they read in a past run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import cast

import pyarrow as pa
from pydantic import TypeAdapter

from connections.access import Access
from connections.files import FileStore
from connections.formats.records import BadRecord, Rows
from connections.packages import PACKAGES
from connections.tables import Reading, Table
from connections.transformations.declarations import Transformation
from lines.components.sources.attributes import Piece
from lines.components.sources.base import Input, RecordSource
from lines.engine.batch import Batch
from lines.engine.intake import Opened
from lines.engine.schema import Schema
from lines.engine.step import Feed, Step
from replays.kept import requests
from replays.kept.frames import opened, piece_in, rows_in
from replays.kept.manifest import Take
from replays.kept.recording import Recorder
from replays.kept.witness import Witness
from replays.past.folders import KeptFolder
from replays.past.host import PastHost
from replays.past.shelf import Shelf

_HEEDED = {
    "passwords": "the run asked the directory for other passwords",
    "declared": "its records depend on the declared columns, and the run declared others",
    "typed": "its records depend on the columns' types, and the run declared others",
    "skip": "its records depend on `skip`, and the run had another",
}


class PastIntake(Witness):
    def __init__(self, shelf: Shelf, host: PastHost, recorder: Recorder, witnessed: bool) -> None:
        super().__init__(recorder)
        self._witnessed = witnessed
        self._shelf = shelf
        self._host = host

    def folder(self, step: Step, connection: str) -> FileStore:
        self._host.require_grant(connection)
        return KeptFolder(connection, self._shelf, step)

    def table(self, step: Step, connection: str, table: str, reading: Reading) -> Table:
        self._host.require_grant(connection)
        shelf, what = self._shelf, f'The table {table} of the connection "{connection}"'
        take = shelf.take(step, requests.for_table(connection, table))
        take = take or shelf.take(step, requests.for_workbook(connection))
        if take is None:
            raise shelf.lacks(step, what)
        about = take.about
        file = shelf.file(step, *about["file"]) if "file" in about else None
        if file and "package" in about:
            package = PACKAGES[about["package"]].model_validate(about["settings"])
            steps = TypeAdapter(list[Transformation]).validate_python(about["transformations"])
            return Access(connection, package.model_copy(update={"path": str(file.path)}), steps).read(table, reading)
        for part, now in requests.parts_of(reading, about["reading"]).items():
            if now != about["reading"][part]:
                raise shelf.lacks(step, what, _HEEDED[part])
        return Table(_KeptReader(shelf, step, what, take), file=file, notes=about["notes"], **about["table"])

    def input(self, step: Step, open_live: Callable[[], Opened]) -> Opened:
        take, source = self._shelf.take(step, requests.for_source(step)), step.component
        if not (take and "whole" in take.about) and isinstance(source, RecordSource) and source.can_read_the_past():
            return open_live()
        return cast(Opened, _KeptInput(self._shelf, step, self._required(step, take)))

    def feed(self, step: Step, open_live: Callable[[], Feed]) -> Feed:
        return _KeptFeed(self._shelf, step, self._required(step, self._shelf.take(step, requests.for_source(step))))

    def _keeps(self, step: Step) -> bool:
        return self._witnessed

    def _required(self, step: Step, take: Take | None) -> Take:
        self._host.require_grant(getattr(step.component, "connection", ""))
        if take is None:
            raise self._shelf.lacks(
                step, _input_of(step), f"run {self._shelf.run.pk} had no source with these settings"
            )
        step.reads_encrypted = take.about["encrypted"]
        return take


def _input_of(step: Step) -> str:
    return f"The input of the {step.component.title()}"


def _frames_to_the_end(shelf: Shelf, step: Step, what: str, take: Take) -> Iterator[pa.Buffer]:
    yield from shelf.frames(step, what, take.content)
    if "whole" not in take.about:
        why = f"run {shelf.run.pk} read only the start of it" if take.content else ""
        raise shelf.lacks(step, what, why)


class _KeptReader:
    def __init__(self, shelf: Shelf, step: Step, what: str, take: Take) -> None:
        self.unit: str = take.about["unit"]
        self.columns: dict[str, bool] = dict(take.about["columns"])
        self.corrections = set(take.about.get("corrections", ()))
        self._frames = partial(_frames_to_the_end, shelf, step, what, take)

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return map(rows_in, self._frames())


class _KeptInput(Input):
    def __init__(self, shelf: Shelf, step: Step, take: Take) -> None:
        about = take.about
        self.schema, self.label = Schema.from_data(about["schema"]), about["label"]
        self.lists_by_default, self.trims = about["lists_by_default"], about["trims"]
        self._frames = partial(_frames_to_the_end, shelf, step, _input_of(step), take)
        self._places = step.run.places

    def pieces(self, most: int | None) -> Generator[Piece]:
        for frame in self._frames():
            yield piece_in(frame, self._places)[0]


class _KeptFeed(Feed):
    """Finds each reading by its lookup. The frames stay in a file, and only their places are in memory."""

    def __init__(self, shelf: Shelf, step: Step, take: Take) -> None:
        self.schema = Schema.from_data(take.about["schema"])
        self._shelf = shelf
        self._step = step
        self._file = TemporaryFile(dir=step.run.spill)  # noqa: SIM115
        self._readings: dict[str, list[list[tuple[int, int]]]] = defaultdict(list)
        self._asked: Counter[str] = Counter()
        spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for frame in shelf.frames(step, _input_of(step), take.content):
            heading, _ = opened(frame)
            if "ended" in heading:
                self._readings[heading["lookup"]].append(spans.pop(heading["ended"], []))
            else:
                spans[heading["reading"]].append((self._file.tell(), self._file.write(frame)))

    def read(self, parameters: Batch | None) -> Iterator[Batch]:
        lookup = requests.for_lookup(parameters)
        if not (readings := self._readings.get(lookup)):
            why = f"run {self._shelf.run.pk} did not look up this record" if lookup else ""
            raise self._shelf.lacks(self._step, _input_of(self._step), why)
        self._asked[lookup] += 1
        for start, size in readings[min(self._asked[lookup], len(readings)) - 1]:
            self._file.seek(start)
            yield piece_in(pa.py_buffer(self._file.read(size)), self._step.run.places)[0].batch

    def dispose(self) -> None:
        self._file.close()
