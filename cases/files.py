"""Lines and their cases in a folder."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cases.declaration import CaseFile
from cases.documents import SUFFIX, parse_cases
from collectorweb.errors import Refused
from lines.components.document import MAX_DOCUMENT_BYTES, LineFile, content_hash, data_of
from lines.engine.definition import LineDefinition
from lines.engine.errors import InvalidLine, LineError

SET_UP_MARKER = "collectorweb.yaml"
"""Tells the top of a whole set-up from any other folder."""
_FOLDER = "cases"
_ENDINGS = (".yaml", ".yml")
_CASES_ENDINGS = (SUFFIX, ".cases.yml")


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


def holds_cases(path: Path) -> bool:
    return path.name.endswith(_CASES_ENDINGS)


def case_files_in(folder: Path) -> list[Path]:
    return [path for path in _yaml_files(folder, "**/*") if holds_cases(path)]


def cases_of(line_file: Path) -> Path:
    """The file beside it, or the one in the folder `cases`."""
    places = (line_file.parent, line_file.parent / _FOLDER)
    for path in (place / f"{line_file.stem}{ending}" for place in places for ending in _CASES_ENDINGS):
        if path.exists():
            return path
    name = f"{line_file.stem}{SUFFIX}"
    raise Refused(f"{line_file} has no cases: there is no {name} beside it, or in a folder {_FOLDER} beside it.")


def line_of(cases_file: Path, line_id: str) -> Path:
    """The file of the same name, or else the one with that id."""
    stem, folder = Path(cases_file.stem).stem, cases_file.parent
    places = [folder, folder.absolute().parent] if folder.absolute().name == _FOLDER else [folder]
    for path in (place / f"{stem}{ending}" for place in places for ending in _ENDINGS):
        if path.exists():
            return path
    if found := LinesBeside(folder).paths.get(line_id):
        return found
    raise Refused(f"{cases_file} has no line: there is no {stem}.yaml beside it.")


class LinesBeside(Mapping[str, LineDefinition]):
    """The lines of a folder by their ids. They are read only if a line is called.

    In an exported set-up they are all of its lines, with its pinned revisions as `ID@HASH`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __getitem__(self, name: str) -> LineDefinition:
        """A file that is named for the line must be sound, or the published line would be tested in its place."""
        try:
            return read_line(self.paths[name])
        except Refused as error:
            raise LineError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def paths(self) -> dict[str, Path]:
        files, pinned = _yaml_files(self._folder, "*"), []
        if set_up := _set_up_around(self._folder):
            files = [*_yaml_files(set_up, "archived/**/*"), *_yaml_files(set_up, "lines/**/*"), *files]
            pinned = _yaml_files(set_up, "revisions/**/*")
        return {_id_in(path): path for path in files} | {_id_and_hash_in(path): path for path in pinned}


def _set_up_around(folder: Path) -> Path | None:
    """The top of the set-up in whose `lines` a folder is."""
    whole = folder.resolve()
    tops = (place.parent for place in (whole, *whole.parents) if place.name == "lines")
    return next((top for top in tops if (top / SET_UP_MARKER).is_file()), None)


def _yaml_files(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for ending in _ENDINGS for path in folder.glob(f"{pattern}{ending}"))


def _id_in(path: Path) -> str:
    with suppress(InvalidLine, Refused):
        data = LineFile.parse(_content(path)).data
        return str(data.get("id")) if "components" in data else ""
    return path.stem


def _id_and_hash_in(path: Path) -> str:
    with suppress(Refused):
        definition = read_line(path)
        return f"{definition.id}@{content_hash(data_of(definition))}"
    return path.stem


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}. Check the name.") from None
