"""What the sources that read files share."""

import codecs
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.fields import ConnectionId, Filled, LineMacro, NewAttributeName
from collectorweb.declarations.wording import counted, listed
from connections.drivers.openpgp import decrypted
from connections.errors import AccessError
from connections.files import FileError, FileStore, FoundFile, InputFile
from connections.formats.packed import Content, contents
from connections.formats.records import FormatError, Opener, Reader
from lines.components.sources.base import Input
from lines.components.sources.remembered import remembered_input
from lines.components.sources.text import Part, TextInput, TextSource, explained
from lines.engine.macros import expand
from lines.engine.step import Step

_HOUR = 3600
_LARGE_BYTES = 4 << 20
_MOST_BLANK_BYTES = 64
_BLANK = codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n\x1a"


class FileSource(TextSource):
    path: Annotated[LineMacro, Filled]
    """The file's name in its folder. `*` and `?` are wildcards. An empty file fails the run, or holds its deletions."""
    member: LineMacro = ""
    """The file to read in a .zip archive that has several. With wildcards, `files` chooses among those that match."""
    connection: ConnectionId = ""
    """The Folder, SFTP or S3 connection that has the file. Without one, it is among the line's own files."""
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
        "File": ["path", "member", "connection", "files", "file_attribute"],
        "Checks": ["min_files", "min_size_kb", "max_age_hours"],
    }
    reads_files: ClassVar = True
    kept_as: ClassVar = "asked"
    sparse: ClassVar[bool] = False
    lists_by_default: ClassVar[bool] = False
    unit: ClassVar[str] = "line"

    @abstractmethod
    def reader(self, opener: Opener) -> Reader: ...

    def reader_in_run(self, opener: Opener, spill: Path) -> Reader:
        """The same, for a reader that keeps what it has parsed in the run's spill folder."""
        return self.reader(opener)

    def caveat(self, name: str, reader: Reader) -> str:
        """Says what the reader leaves out of a file, unless a setting asks for that."""
        return ""

    def aligned(self, reader: Reader) -> Mapping[str, str]:
        """For the reader's columns of lists, a tag that those whose items stand side by side share."""
        return {}

    def combine(self, readers: Mapping[str, Reader]) -> None:
        """Prepares files, given by name, to be read as one. Its `FormatError` names the file at fault."""

    def open(self, step: Step) -> Input:
        with _file_errors(step, self.connection):
            folder = step.run.intake.folder(step, self.connection)
            files = {file: self._plain(step, folder, chosen, file) for chosen, file in self._fetch(step, folder)}
            member = expand(step.line, self.member, step.path, "member")
            return remembered_input(step, (*files.items(), member), lambda: self._input(step, files, member))

    def _input(self, step: Step, files: Mapping[InputFile, InputFile], member: str) -> Input:
        """`files` gives each file's decrypted content."""
        found = [(file, content) for file, plain in files.items() for content in self._contents(step, plain, member)]
        if self._counts_members:
            self._check_count(step, self.member, [content.name for _, content in found])
        return _FileInput(step, self, found)

    @property
    def _counts_members(self) -> bool:
        return self.files == "all" and bool(self.member)

    def _fetch(self, step: Step, folder: FileStore) -> list[tuple[FoundFile, InputFile]]:
        with folder.session():
            chosen = self._find(step, folder)
            for file in chosen:
                self._check(step, file)
            files = []
            for file in chosen:
                step.run.check_cancelled()
                files.append((file, file.fetch(step.run.spill)))
            return files

    def _plain(self, step: Step, folder: FileStore, chosen: FoundFile, file: InputFile) -> InputFile:
        run, plain = step.run, decrypted(file, folder.pgp, step.run.spill)
        if not run.checking and file not in run.inputs:
            run.inputs[file] = file.checksum()
        run.intake.file_opened(step, self.connection, chosen, plain)
        return plain

    def _find(self, step: Step, folder: FileStore) -> list[FoundFile]:
        pattern = expand(step.line, self.path, step.path, "path")
        found = folder.find(pattern)
        step.run.intake.files_found(step, self.connection, pattern, found)
        names = listed(file.name for file in found)
        if not self._counts_members:
            self._check_count(step, pattern, [file.name for file in found])
        if self.files == "one" and len(found) > 1:
            message = f"{pattern} matches {len(found)} files: {names}. Name one, or set files to newest or all."
            raise step.error(message, "path")
        return [max(reversed(found), key=lambda file: file.modified_ns)] if self.files == "newest" else found

    def _contents(self, step: Step, file: InputFile, member: str) -> list[Content]:
        with explained(step, file.name, self.unit):
            found = contents(file.name, file.open, member)
        if len(found) > 1 and self.files != "all" and not (self.member and self.files == "newest"):
            names = listed(content.member for content in found)
            advice = "Name one in member, or set files to all."
            raise step.error(f"{file.name} has {len(found)} files to choose from: {names}. {advice}", "member")
        return [max(reversed(found), key=lambda content: content.modified)] if self.files == "newest" else found

    def _check_count(self, step: Step, pattern: str, names: list[str]) -> None:
        if len(names) < self.min_files:
            message = f"{pattern} matches {counted(len(names), 'file')} ({listed(names)})"
            raise step.error(f"{message}, but {self.min_files} files are needed.", "min_files")

    def _check(self, step: Step, file: FoundFile) -> None:
        if writer := step.run.written.get(file.place):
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
    """The encoding that the file was saved in, such as `cp1252`. A byte-order mark of UTF-8 or UTF-16 overrules it."""

    tabs: ClassVar = {"File": ["encoding"]}


class _FileInput(TextInput):
    def __init__(self, step: Step, source: FileSource, found: list[tuple[InputFile, Content]]) -> None:
        self._files = {content.name: file for file, content in found}
        self.trims = getattr(source, "trim", False)
        self.lists_by_default = source.lists_by_default
        readers = []
        for _, content in found:
            with explained(step, content.name, source.unit):
                readers.append((content, source.reader_in_run(content.open, step.run.spill)))
                if _is_blank(content):
                    # A format with no header cannot tell an export of nothing from one that failed.
                    step.run.note(f"{content.name} is empty. Check that its export worked.")
                    step.run.lose(f"an empty file was read ({content.name})")
        try:
            source.combine({content.name: reader for content, reader in readers})
        except FormatError as error:
            raise step.error(str(error)) from error
        parts = []
        for content, reader in readers:
            if caveat := source.caveat(content.name, reader):
                step.run.note(caveat)
            parts.append(Part(content.name, reader, content.size > _LARGE_BYTES, caveat, source.aligned(reader)))
        super().__init__(step, source, parts, source.sparse, source.file_attribute)

    @contextmanager
    def reading(self, part: Part) -> Iterator[None]:
        with _file_errors(self._step):
            try:
                yield
            finally:
                self._files[part.name].check_unchanged()


def _is_blank(content: Content) -> bool:
    with content.open() as opened:
        start = opened.read(_MOST_BLANK_BYTES + 1)
    return len(start) <= _MOST_BLANK_BYTES and not start.strip(_BLANK)


@contextmanager
def _file_errors(step: Step, connection: str = "") -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise step.error(str(error), "path") from error
    except AccessError as error:
        raise step.error(f'The connection "{connection}": {error}', "connection") from None
