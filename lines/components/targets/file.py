import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Annotated, ClassVar, Literal

from collectorweb.declarations.fields import ConnectionId, Filled, LineMacro
from connections.errors import AccessError
from connections.files import FileError, Folder
from connections.formats.records import FormatError
from connections.formats.writers import open_writer
from lines.components.targets.columns import TargetColumn, chosen_columns, column_problems, rows_of
from lines.engine.batch import Batch
from lines.engine.component import Processor, Target
from lines.engine.context import Output
from lines.engine.errors import Problem
from lines.engine.macros import expand
from lines.engine.step import Step

SUFFIXES = (".csv", ".xlsx", ".jsonl")


class FileTarget(Target, title="File target"):
    """Writes the records to a CSV, Excel or JSON Lines file, which replaces any old one after the run commits."""

    type: Literal["file_target"]
    path: Annotated[LineMacro, Filled]
    """The file's name in its folder. It ends with `.csv`, `.xlsx` or `.jsonl`."""
    connection: ConnectionId = ""
    """The Folder, SFTP or S3 connection to write to. Without one, the file goes among the line's own files."""
    when_empty: Literal["nothing", "header", "remove"] = "nothing"
    """When a data filter does not run this path: leave any old file as it is, write only the header, or remove it."""
    columns: list[TargetColumn] = []
    """The columns to write. The default is every attribute. In CSV and Excel, a list's values are joined with `|`."""
    separator: str = ","
    """The character between the cells of a CSV file."""
    encoding: str = "utf-8"
    """The encoding of a CSV or JSON Lines file. `utf-8-sig` adds the byte-order mark that Excel looks for."""
    escape_formulas: bool = True
    """In a CSV file, put `'` before text that a spreadsheet would run as a formula."""

    tabs: ClassVar = {
        "File": ["path", "connection", "when_empty"],
        "Columns": ["columns"],
        "Format": ["separator", "encoding", "escape_formulas"],
    }
    icon: ClassVar = "file-earmark-arrow-down"

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from column_problems(self.columns, step.incoming)
        name = expand(step.line, self.path, step.path, "path")
        if PurePosixPath(name).suffix.lower() not in SUFFIXES:
            # While a line is only checked, a variable may not have its real value.
            unsure = step.run.checking and name != self.path
            yield Problem(f'"{name}" must end with .csv, .xlsx or .jsonl.', ("path",), warning=unsure)

    def start(self, step: Step) -> Processor:
        return _FileWriter(self, step)


class _FileWriter(Processor):
    def __init__(self, target: FileTarget, step: Step) -> None:
        self._target = target
        self._step = step
        self._name = expand(step.line, target.path, step.path, "path")
        self._columns = chosen_columns(target.columns, step.incoming)
        self._count = 0
        self._cleanup = ExitStack()

    def open(self) -> None:
        run, target = self._step.run, self._target
        with self._explained():
            self._folder = run.host.folder(target.connection, writing=True)
            destination = self._folder.resolve(self._name)
            if any(file.place == destination for file in run.inputs):
                raise FileError(f"This run also reads {self._name}. Write to another file.")
            if destination in run.written:
                raise FileError(
                    f'"{run.written[destination]}" also writes {self._name} in this run. Choose another name.'
                )
            run.written[destination] = self._step.path
            suffix = PurePosixPath(self._name).suffix.lower()
            self._staged = run.new_path("output", suffix)
            self._file = self._cleanup.enter_context(self._staged.open("wb"))
            self._writer = open_writer(
                suffix,
                self._file,
                [column.heading for column in self._columns],
                separator="\t" if target.separator == r"\t" else target.separator,
                encoding=target.encoding or "utf-8",
                escape_formulas=target.escape_formulas,
            )
            self._cleanup.callback(self._writer.abort)

    def write(self, batch: Batch) -> Iterable[Batch]:
        self._count += len(batch)
        with self._explained():
            for piece in batch.split(10_000):
                self._writer.write(rows_of(piece, self._columns, self._step))
        return [batch]

    def flush(self) -> Iterable[Batch]:
        with self._explained():
            self._writer.close()
        self._file.flush()
        os.fsync(self._file.fileno())
        self._queue(self._staged)
        return []

    def skip(self) -> None:
        if self._target.when_empty == "header":
            self.flush()
            return
        self._staged.unlink()
        if self._target.when_empty == "remove":
            self._queue(None)
        else:
            self._note_old_file()

    def dispose(self) -> None:
        self._cleanup.close()

    @property
    def _label(self) -> str:
        return f"{self._target.connection}: {self._name}" if self._target.connection else self._name

    def _queue(self, staged: Path | None) -> None:
        """With no file to put there, the delivery removes the old one."""
        details = {"connection": self._target.connection, "name": self._name}
        if isinstance(self._folder, Folder):
            details["folder"] = str(self._folder.root)
        label = self._label if staged else f"{self._label} (remove)"
        output = Output(self._step.path, "file", label, self._count, {**details, "remove": not staged}, staged)
        self._step.run.outputs.append(output)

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

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileError as error:
            raise self._step.error(str(error), "path") from error
        except FormatError as error:
            place = f"{self._name}, row {error.number}" if error.number else self._name
            raise self._step.error(f"{place}: {error}") from error
