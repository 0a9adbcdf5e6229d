"""What the sources that read files share."""

import codecs
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import ConnectionId, Filled, LineMacro, NewAttributeName
from collectorweb.declarations.wording import counted, listed
from connections.files import FileError, InputFile
from connections.formats.records import Opener, Reader
from lines.components.sources.base import Input
from lines.components.sources.text import Part, TextInput, TextSource, explained
from lines.engine.macros import expand
from lines.engine.step import Step

_HOUR = 3600
_LARGE_BYTES = 4 << 20
_MOST_BLANK_BYTES = 64
_BLANK = codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n"


class FileSource(TextSource):
    path: Annotated[LineMacro, Filled]
    """The file's name in its folder. `*` and `?` are wildcards. An empty file fails the run, or holds its deletions."""
    connection: ConnectionId = ""
    """The Folder connection that has the file. Without one, it is among the line's own files."""
    files: Literal["one", "newest", "all"] = "one"
    """What to do when a wildcard matches several files: fail, read the last one modified, or read all in name order."""
    min_files: int = Field(1, ge=1)
    """The run fails if fewer files match."""
    file_attribute: NewAttributeName = ""
    """An attribute that receives the name of each record's file."""
    min_size_kb: float | None = Field(None, ge=0, allow_inf_nan=False, title="Minimum size (kB)")
    """The run fails if a file is smaller, and so probably cut short. A kB is 1,024 bytes."""
    max_age_hours: float | None = Field(None, ge=0, allow_inf_nan=False, title="Maximum age (hours)")
    """The run fails if a file was last modified longer before the run's as-of time."""

    tabs: ClassVar = {
        "File": ["path", "connection", "files", "file_attribute"],
        "Checks": ["min_files", "min_size_kb", "max_age_hours"],
    }
    reads_files: ClassVar = True
    sparse: ClassVar[bool] = False
    lists_by_default: ClassVar[bool] = False
    unit: ClassVar[str] = "line"

    @abstractmethod
    def reader(self, opener: Opener) -> Reader: ...

    def caveat(self, name: str, reader: Reader) -> str:
        """Says what the reader leaves out of a file, unless a setting asks for that."""
        return ""

    def open(self, step: Step) -> Input:
        with _file_errors(step):
            files = self._find(step)
            for file in files:
                self._check(step, file)
            return _FileInput(step, self, files)

    def _find(self, step: Step) -> list[InputFile]:
        pattern = expand(step.line, self.path, step.path, "path")
        found = step.run.host.folder(self.connection, writing=False).find(pattern)
        names = listed(file.name for file in found)
        if len(found) < self.min_files:
            message = (
                f"{pattern} matches {counted(len(found), 'file')} ({names}), but {self.min_files} files are needed."
            )
            raise step.error(message, "min_files")
        if self.files == "one" and len(found) > 1:
            message = f"{pattern} matches {len(found)} files: {names}. Name one, or set files to newest or all."
            raise step.error(message, "path")
        return [max(reversed(found), key=lambda file: file.modified_ns)] if self.files == "newest" else found

    def _check(self, step: Step, file: InputFile) -> None:
        if writer := step.run.written.get(file.path):
            raise step.error(f'"{writer}" writes {file.name} in this run. Give one of them another path.', "path")
        if step.run.checking:
            return
        if self.min_size_kb is not None and file.size < self.min_size_kb * 1024:
            message = f"{file.name} has a size of {counted(file.size, 'byte')}, less than {self.min_size_kb:g} kB."
            raise step.error(f"{message} Check that the export is complete.", "min_size_kb")
        hours = (step.run.as_of.timestamp() - file.modified_ns / 1e9) / _HOUR
        if self.max_age_hours is not None and hours > self.max_age_hours:
            message = f"{file.name} has an age of {hours:,.1f} hours, more than {self.max_age_hours:g}."
            raise step.error(f"{message} Check that the export still runs.", "max_age_hours")


class EncodedFileSource(FileSource):
    encoding: str = "utf-8"
    """The encoding that the file was saved in, such as `cp1252` or `utf-16`. A byte-order mark is ignored."""

    tabs: ClassVar = {"File": ["encoding"]}


class _FileInput(TextInput):
    def __init__(self, step: Step, source: FileSource, files: list[InputFile]) -> None:
        self._files = {file.name: file for file in files}
        self.trims = getattr(source, "trim", False)
        self.lists_by_default = source.lists_by_default
        parts = []
        for file in files:
            with explained(step, file.name, source.unit):
                reader = source.reader(file.open)
            caveat = source.caveat(file.name, reader)
            parts.append(Part(file.name, reader, large=file.size > _LARGE_BYTES, caveat=caveat))
            if caveat:
                step.run.note(caveat)
            if _is_blank(file):
                # A format with no header cannot tell an export of nothing from one that failed.
                step.run.note(f"{file.name} is empty. Check that its export worked.")
                step.run.lose(f"an empty file was read ({file.name})")
            if not step.run.checking and file not in step.run.inputs:
                step.run.inputs[file] = file.checksum()
        super().__init__(step, source, parts, source.sparse, source.file_attribute)

    @contextmanager
    def reading(self, part: Part) -> Iterator[None]:
        with _file_errors(self._step):
            try:
                yield
            finally:
                self._files[part.name].check_unchanged()


def _is_blank(file: InputFile) -> bool:
    if file.size > _MOST_BLANK_BYTES:
        return False
    with file.open() as opened:
        return not opened.read().strip(_BLANK)


@contextmanager
def _file_errors(step: Step) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise step.error(str(error), "path") from error
