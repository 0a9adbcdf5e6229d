"""Lines and their cases in a folder."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cases.declaration import CaseFile
from cases.documents import SUFFIX, parse_cases
from collectorweb.errors import Refused
from lines.components.document import MAX_DOCUMENT_BYTES, LineFile
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine, LineError

_FOLDER = "cases"


def read_cases(path: Path) -> CaseFile:
    """Raises `Refused`, as the others here do."""
    try:
        return parse_cases(_content(path))
    except InvalidLine as error:
        raise Refused(f"{path}: {error}") from None


def read_line(path: Path) -> LineDefinition:
    try:
        return LineFile.parse(_content(path)).definition()
    except InvalidLine as error:
        raise Refused(f"{path}: {error}") from None


def cases_of(line_file: Path) -> Path:
    """The file beside it, or the one in the folder `cases`."""
    name = f"{line_file.stem}{SUFFIX}"
    for path in (line_file.with_name(name), line_file.parent / _FOLDER / name):
        if path.exists():
            return path
    raise Refused(f"{line_file} has no cases: there is no {name} beside it, or in a folder {_FOLDER} beside it.")


def line_of(cases_file: Path) -> Path:
    stem, folder = cases_file.name.removesuffix(SUFFIX), cases_file.parent
    places = [folder, folder.absolute().parent] if folder.absolute().name == _FOLDER else [folder]
    for path in (place / f"{stem}{suffix}" for place in places for suffix in (".yaml", ".yml")):
        if path.exists():
            return path
    raise Refused(f"{cases_file} has no line: there is no {stem}.yaml beside it.")


class LinesBeside(Mapping[str, LineDefinition]):
    """The lines of a folder by their ids. They are read only if a line is called."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, line_id: str) -> LineDefinition:
        """A file that is named for the line must be sound, or the published line would be tested in its place."""
        try:
            return read_line(self._paths[line_id])
        except Refused as error:
            raise LineError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    @cached_property
    def _paths(self) -> dict[str, Path]:
        found = {}
        for path in sorted([*self._folder.glob("*.yaml"), *self._folder.glob("*.yml")]):
            line_id = path.stem
            with suppress(InvalidLine, Refused):
                data = LineFile.parse(_content(path)).data
                line_id = str(data.get("id")) if "components" in data else ""
            found[line_id] = path
        return found


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}. Check the name.") from None
