"""Staging what a file target writes: one file, or one for each value of an attribute."""

import os
import pickle
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any, BinaryIO, cast

from collectorweb.declarations.wording import counted, listed
from connections.errors import AccessError
from connections.files import FileError, Folder
from connections.formats.records import FormatError
from connections.formats.text import Cell
from lines.components.targets.file_content import content_of
from lines.components.targets.file_names import names_for
from lines.components.targets.file_settings import FileSettings
from lines.engine.batch import Batch
from lines.engine.component import Processor
from lines.engine.context import Output
from lines.engine.macros import expand
from lines.engine.step import Step
from lines.engine.values import as_text

_ROWS_AT_ONCE = 10_000


class _Staging(Processor):
    def __init__(self, target: FileSettings, step: Step) -> None:
        self._target = target
        self._step = step
        self._name = expand(step.line, target.path, step.path, "path")
        self._content = content_of(target, step, self._name)
        self._count = 0
        self._cleanup = ExitStack()

    def open(self) -> None:
        with self._explained(self._name):
            self._folder = self._step.run.host.folder(self._target.connection, writing=True)
            self._claim(self._name)

    def dispose(self) -> None:
        self._cleanup.close()

    @property
    def _label(self) -> str:
        return f"{self._target.connection}: {self._name}" if self._target.connection else self._name

    def _claim(self, name: str) -> None:
        run, destination = self._step.run, self._folder.resolve(name)
        if any(file.place == destination for file in run.inputs):
            raise FileError(f"This run also reads {name}. Write to another file.")
        if destination in run.written:
            raise FileError(f'"{run.written[destination]}" also writes {name} in this run. Choose another name.')
        run.written[destination] = self._step.path

    def _queue(self, label: str, staged: Path | None, **details: Any) -> None:
        details |= {"connection": self._target.connection, "name": self._name}
        if isinstance(self._folder, Folder):
            details["folder"] = str(self._folder.root)
        self._step.run.outputs.append(Output(self._step.path, "file", label, self._count, details, staged))

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        try:
            yield
        except FileError as error:
            raise self._step.error(str(error), "path") from error
        except FormatError as error:
            place = f"{name}, row {error.number}" if error.number else name
            raise self._step.error(f"{place}: {error}") from error


class OneFile(_Staging):
    def open(self) -> None:
        super().open()
        self._staged = self._step.run.new_path("output", self._content.suffix)
        self._file = self._cleanup.enter_context(self._staged.open("wb"))
        with self._explained(self._name):
            self._writer = self._content.open(self._file)
        self._cleanup.callback(self._writer.abort)

    def write(self, batch: Batch) -> Iterable[Batch]:
        self._count += len(batch)
        with self._explained(self._name):
            for piece in batch.split(_ROWS_AT_ONCE):
                self._writer.write(self._content.rows(piece))
        return [batch]

    def flush(self) -> Iterable[Batch]:
        with self._explained(self._name):
            self._writer.close()
        self._file.flush()
        os.fsync(self._file.fileno())
        self._queue(self._label, self._staged, remove=False)
        return []

    def skip(self) -> None:
        if self._target.when_empty == "header":
            self.flush()
            return
        self._staged.unlink()
        if self._target.when_empty == "remove":
            self._queue(f"{self._label} (remove)", None, remove=True)
        else:
            self._note_old_file()

    def _note_old_file(self) -> None:
        try:
            old = self._folder.file(self._name)
        except (AccessError, FileError) as error:
            self._step.run.note(f"{self._label} got no record, and may still be the file of an earlier run. {error}")
            return
        if old is None:
            return
        zone, written = self._step.line.zone, datetime.fromtimestamp(old.modified_ns / 1e9, UTC)
        self._step.run.note(
            f"{self._label} is still the file of {zone.local(zone.instant(written)):%Y-%m-%d %H:%M}, as no record came "
            f'to "{self._step.path}". If it could be taken for a new one, set when_empty to remove or header.'
        )


class FilePerValue(_Staging):
    """Rows wait in one temporary file, so that only one writer is open at a time. The files are staged as one archive.

    Its members are numbered as the delivery's `names` are, and one more follows that has only the header.
    """

    def open(self) -> None:
        super().open()
        self._waiting = self._cleanup.enter_context(TemporaryFile(dir=self._step.run.spill))  # noqa: SIM115
        self._offsets: dict[str, list[int]] = {}

    def write(self, batch: Batch) -> Iterable[Batch]:
        step, target = self._step, self._target
        self._count += len(batch)
        for piece in batch.split(_ROWS_AT_ONCE):
            by_value: dict[str, list[Sequence[Cell]]] = {}
            cells = as_text(piece[target.file_per], step.line.zone).to_pylist()
            for cell, row in zip(cells, self._content.rows(piece), strict=True):
                for value in dict.fromkeys(filter(None, cell if isinstance(cell, list) else [cell])) or [""]:
                    by_value.setdefault(value, []).append(row)
            for value, rows in by_value.items():
                self._offsets.setdefault(value, []).append(self._waiting.tell())
                pickle.dump(rows, self._waiting)
            if len(self._offsets) > target.most_files:
                message = f'"{target.file_per}" has more than {counted(target.most_files, "value")}.'
                raise step.error(f"{message} Choose another attribute, or raise this.", "most_files")
        return [batch]

    def flush(self) -> Iterable[Batch]:
        names = {value: self._name.replace("*", name) for value, name in sorted(names_for(self._offsets).items())}
        staged = self._step.run.new_path("output", ".zip")
        with staged.open("wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                for number, (value, name) in enumerate(names.items()):
                    with self._explained(name):
                        self._claim(name)
                        self._pack(archive, number, self._offsets[value])
                with self._explained(self._name):
                    self._pack(archive, len(names), [])
            file.flush()
            os.fsync(file.fileno())
        label = f"{self._label} ({counted(len(names), 'file')})"
        self._queue(label, staged, names=list(names.values()), when_empty=self._target.when_empty)
        if self._target.when_empty == "nothing":
            self._note_old_files(set(names.values()))
        return []

    def skip(self) -> None:
        if self._target.when_empty == "nothing":
            self._note_old_files(set())
        else:
            self.flush()

    def _pack(self, archive: zipfile.ZipFile, number: int, offsets: list[int]) -> None:
        with NamedTemporaryFile(dir=self._step.run.spill) as file, ExitStack() as cleanup:
            writer = self._content.open(cast(BinaryIO, file))
            cleanup.callback(writer.abort)
            for offset in offsets:
                self._waiting.seek(offset)
                writer.write(pickle.load(self._waiting))
            writer.close()
            file.flush()
            archive.write(file.name, str(number))

    def _note_old_files(self, written: set[str]) -> None:
        try:
            found = self._folder.find(self._name)
        except (AccessError, FileError):
            return  # There is none, or the delivery will say what is wrong.
        places = {self._folder.resolve(name) for name in written}
        if old := [file.name for file in found if file.place not in places]:
            self._step.run.note(
                f'No record came to "{self._step.path}" for {listed(old, 5)}, left from before. '
                "If such a file could be taken for a new one, set when_empty to remove or header."
            )
