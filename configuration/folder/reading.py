"""Reads the files of a folder, and finds all that is wrong with each by itself."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from collectorweb.declarations.wording import listed
from collectorweb.errors import Explained, Problem, Refused
from configuration.documents import Data, Document, Invalid, invalid, validated
from configuration.folder.naming import ENDINGS, MARKER, kind_at
from configuration.kinds import KINDS
from configuration.kinds.base import Kind
from lines.components.document import MAX_DOCUMENT_BYTES, LineFile, unstorable_text
from lines.engine.errors import InvalidLine

MAX_FILES = 10_000

_REWORDED = {
    " for a line.": ".",
    r"found character '\t' that cannot start any token. Text with {, [ or : in it needs quotes.": "indent with spaces.",
    "Save the line": "Save it",
    "but found another document. Text with {, [ or : in it needs quotes.": "it holds several documents. Keep one.",
}


@dataclass
class SetUpFile:
    path: Path
    kind: Kind
    name: str
    document: Data
    parsed: LineFile

    @property
    def wanted(self) -> Data | None:
        """None if it says that there is to be nothing."""
        return None if self.kind.is_blank(self.document) else self.document

    def counterpart(self, described: Collection[str]) -> Data | None:
        """What is stored. It equals `wanted` if nothing has to change."""
        stored = self.kind.present(self.name)
        return stored and self.kind.compared(stored, self.document, described)

    def faults(self, error: Explained) -> list[str]:
        return _faults(self.path, self.parsed, error)


@dataclass
class SetUp:
    files: dict[str, SetUpFile] = field(default_factory=dict)
    """By their `Kind.key_of`."""
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_set_up(folders: Sequence[Path]) -> SetUp:
    """A file of a later folder takes the place of an earlier one's for the same thing."""
    whole = SetUp()
    for folder in folders:
        part = _read_folder(folder)
        whole.files |= part.files
        whole.faults += part.faults
        whole.warnings += part.warnings
    return whole


def read_file(path: Path, kind: Kind) -> SetUpFile:
    """Raises `Refused`, with a line for each fault."""
    parsed = LineFile()
    try:
        parsed = parse(_content(path))
        document = _document(kind, parsed.data)
    except Explained as error:
        raise Refused("\n".join(_faults(path, parsed, error))) from None
    return SetUpFile(path, kind, kind.name_of(document), document, parsed)


def parse(content: bytes) -> LineFile:
    try:
        parsed = LineFile.parse(content, "a set-up file, which starts with format: 1")
    except InvalidLine as error:
        raise Invalid(replace(each, message=_reworded(each.message)) for each in error.problems) from None
    if problems := list(unstorable_text(parsed.data, ())):
        raise Invalid(map(parsed.locate, problems))
    return parsed


def yaml_files(folder: Path) -> Iterator[str]:
    """The paths within a folder: all below a kind's folder, and others as far as a misplaced file is likely to lie."""

    def refuse(error: OSError) -> None:
        raise Refused(f"{error.filename} cannot be read: {error.strerror}.")

    own, count = {kind.folder for kind in KINDS}, 0
    for top, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        parts = Path(top).relative_to(folder).parts
        goes_deeper = not parts or (parts[0] in own and len(parts) < 10)
        folders[:] = sorted(name for name in folders if goes_deeper and not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(ENDINGS) and not name.startswith("."):
                if (count := count + 1) > MAX_FILES:
                    raise Refused(f"{folder} has more than the limit of {MAX_FILES:,} YAML files.")
                yield "/".join([*parts, name])


def _read_folder(folder: Path) -> SetUp:
    if not folder.is_dir():
        raise Refused(f"{folder} is not a folder. Name the one that export_all wrote.")
    found = SetUp()
    for place in yaml_files(folder):
        path = folder / place
        try:
            if place == MARKER:
                _require_format(path)
            elif kind := kind_at(place):
                _add(found, read_file(path, kind))
            elif _looks_like_set_up(path):
                found.warnings.append(f"{path} is not read, as it is in no place for a set-up file.")
        except Refused as error:
            found.faults += str(error).splitlines()
    if not (found.files or found.faults or (folder / MARKER).is_file()):
        places = listed(dict.fromkeys(kind.folder for kind in KINDS if kind.folder))
        raise Refused(f"{folder} holds no set-up. Its files belong in the folders {places}.")
    return found


def _add(found: SetUp, file: SetUpFile) -> None:
    first = found.files.setdefault(file.kind.key_of(file.name), file)
    if first is not file:
        raise Refused(f"{file.path}: {first.path} describes {file.kind.title(file.name)} too. Remove one.")


def _document(kind: Kind, data: Data) -> Data:
    try:
        return kind.read(data)
    except Explained:
        # What is stored may be past mending here, as without its plug-in. Its export must not block all the rest.
        stored = kind.stored(kind.name_of(data))
        if stored is None or parse(kind.text(stored).encode()).data != data:
            raise
        return stored


def _require_format(path: Path) -> None:
    try:
        validated(Document, parse(_content(path)).data)
    except Explained as error:
        raise Refused("\n".join(_faults(path, LineFile(), error))) from None


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise invalid("It is not a file, or a link that leads nowhere.")
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise invalid(f"It cannot be read: {error.strerror}.") from None


def _looks_like_set_up(path: Path) -> bool:
    try:
        return bool(re.search(rb"^format:", _content(path)[:4096], re.MULTILINE))
    except Invalid:
        return False


def _faults(path: Path, parsed: LineFile, error: Explained) -> list[str]:
    problems = error.problems or [Problem(str(error))]
    return [f"{path}: {each if each.line_number else parsed.locate(each)}" for each in problems]


def _reworded(message: str) -> str:
    for of_a_line, of_any_file in _REWORDED.items():
        message = message.replace(of_a_line, of_any_file)
    return message
