from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, field_validator

from collectorweb.declarations.wording import counted
from connections.errors import AccessError
from connections.files import Folder, InputFile
from connections.formats.csv import CsvReader
from connections.formats.decoding import check_encoding
from connections.formats.records import FormatError
from connections.packages.base import Package, ServerPath
from connections.packages.folder import existing_folder
from connections.tables import Change, Reading, Table


class CsvPackage(Package, title="CSV"):
    """CSV files on the server. Each is a table, named after the file."""

    path: ServerPath
    """One file, a folder of .csv files, or a pattern such as /exports/hr_*.csv."""
    separator: str = ""
    """One character, or \\t for a tab. If empty, it is taken from the header, and new files get commas."""
    encoding: str = "utf-8"
    """Such as utf-8, utf-16 or windows-1252."""
    skip_lines: Annotated[int, Field(ge=0, le=10_000)] = 0
    """How many lines stand above the header."""
    escape_formulas: bool = True
    """Written text that a spreadsheet would run as a formula gets a leading apostrophe."""

    tabs: ClassVar = {"Files": ["path"], "Format": ["separator", "encoding", "skip_lines", "escape_formulas"]}
    key: ClassVar = "csv"
    icon: ClassVar = "filetype-csv"

    @field_validator("separator")
    @classmethod
    def _one_character(cls, separator: str) -> str:
        if separator != "\\t" and (len(separator) > 1 or separator in ('"', "\r", "\n", "\0")):
            raise ValueError("Give one character other than a quote, or \\t for a tab.")
        return "\\t" if separator == "\t" else separator

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            check_encoding(encoding or "utf-8")
        except FormatError as error:
            raise ValueError(str(error)) from None
        return encoding or "utf-8"

    @property
    def mark(self) -> str:
        return self.separator.replace("\\t", "\t")

    def place(self) -> str:
        return self.path

    def reach(self) -> str:
        return f"Found {counted(len(self.datasets()), 'file')}."

    def datasets(self) -> list[str]:
        return list(self._files())

    def read(self, dataset: str, reading: Reading) -> Table:
        file = self._confined(self._files()[dataset])
        reader = CsvReader(
            file.open,
            encoding=self.encoding,
            separator=self.mark,
            skip_lines=self.skip_lines,
            expected=reading.declared,
        )
        return Table(reader, file=file)

    def check_writable(self, dataset: str) -> None:
        pattern = self._location()[1]
        if not dataset or dataset.startswith((".", "~$")) or set(dataset) & set("/\\*?\0"):
            raise AccessError(f'"{dataset}" cannot be the name of a file. Name another table.')
        if not _matches(self._file_name(dataset), pattern):
            raise AccessError(f"Its files are {pattern}, which {self._file_name(dataset)} is not. Name another table.")

    def write(self, dataset: str, change: Change) -> None:
        from connections.drivers.csv_writing import write_csv

        file = self._files().get(dataset)
        write_csv(self, self._confined(file).path if file else self._folder().resolve(self._file_name(dataset)), change)

    def _confined(self, file: InputFile) -> InputFile:
        """A symbolic link may lead out of the folder only if `path` names that very file."""
        if file.name != self._location()[1] and not file.path.is_relative_to(self._folder().root.resolve()):
            raise AccessError(f"{file.name} is a link to a file outside the folder. Put the file itself there.")
        return file

    def _location(self) -> tuple[Path, str]:
        path = Path(self.path)
        is_folder = path.is_dir() or not (path.suffix or path.exists() or set(path.name) & set("*?"))
        return (path, "*.csv") if is_folder else (path.parent, path.name)

    def _folder(self) -> Folder:
        return existing_folder(self._location()[0])

    def _file_name(self, dataset: str) -> str:
        suffix = Path(self._location()[1]).suffix
        return dataset + (".csv" if set(suffix) & set("*?") else suffix)

    def _files(self) -> dict[str, InputFile]:
        folder, pattern = self._folder(), self._location()[1]
        files: dict[str, InputFile] = {}
        for path in sorted(folder.root.iterdir()):
            if _matches(path.name, pattern) and not path.name.startswith((".", "~$")) and path.is_file():
                if path.stem in files:
                    raise AccessError(f"{files[path.stem].name} and {path.name} would be one table. Narrow `path`.")
                files[path.stem] = InputFile.at(path)
        return files


def _matches(name: str, pattern: str) -> bool:
    """Windows programs write .CSV as readily as .csv."""
    name, pattern = (Path(each).stem + Path(each).suffix.lower() for each in (name, pattern))
    return fnmatchcase(name, pattern.replace("[", "[[]"))
