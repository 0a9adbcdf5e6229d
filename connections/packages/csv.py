from fnmatch import fnmatchcase
from pathlib import Path
from typing import ClassVar

from collectorweb.declarations.wording import counted
from connections.errors import AccessError
from connections.files import Folder, InputFile
from connections.formats.csv import CsvReader
from connections.formats.packed import only_content
from connections.packages.folder import existing_folder
from connections.packages.rewritten import RewritingPackage
from connections.settings.csv import CsvSettings
from connections.tables import Change, Reading, Table

_PACKED = (".gz", ".zip")


class CsvPackage(CsvSettings, RewritingPackage, title="CSV"):
    """CSV files on the server. Each is a table, named after the file."""

    key: ClassVar = "csv"
    icon: ClassVar = "filetype-csv"

    def place(self) -> str:
        return self.path

    def reach(self) -> str:
        return f"Found {counted(len(self.datasets()), 'file')}."

    def datasets(self) -> list[str]:
        return list(self._files())

    def read(self, dataset: str, reading: Reading) -> Table:
        file = self._confined(self._files()[dataset])
        reader = CsvReader(
            only_content(file.name, file.open, self.member).open,
            encoding=self.encoding,
            separator=self.mark,
            skip_lines=self.skip_lines,
            expected=reading.declared,
            skip=reading.skip,
        )
        return Table(reader, file=file)

    def check_readable(self, dataset: str) -> None:
        pattern = self._location()[1]
        names = [self._file_name(dataset), *(f"{dataset}{inner}{end}" for inner in ("", ".csv") for end in _PACKED)]
        # A wildcard in the ending may stand for any kind of file.
        if not set(Path(pattern).suffix) & set("*?") and not any(_matches(name, pattern) for name in names):
            raise AccessError(f"Its files are {pattern}, which {names[0]} is not. Name another table.")

    def check_writable(self, dataset: str) -> None:
        pattern = self._location()[1]
        if not dataset or dataset.startswith((".", "~$")) or set(dataset) & set("/\\*?\0"):
            raise AccessError(f'"{dataset}" cannot be the name of a file. Name another table.')
        if self._file_name(dataset).lower().endswith(_PACKED):
            raise AccessError("Packed files are only read. Write to a connection of plain .csv files.")
        if not _matches(self._file_name(dataset), pattern):
            raise AccessError(f"Its files are {pattern}, which {self._file_name(dataset)} is not. Name another table.")

    def file_of(self, dataset: str) -> Path:
        file = self._files().get(dataset)
        return self._confined(file).path if file else self._folder().resolve(self._file_name(dataset))

    def write_file(self, path: Path, dataset: str, change: Change) -> None:
        from connections.drivers.csv_writing import write_csv

        if change.operation != "update" or path.exists():
            write_csv(self, path, change)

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
                name = path.stem
                if path.suffix.lower() in _PACKED and name.lower().endswith(".csv") and Path(name).stem not in files:
                    name = Path(name).stem
                if name in files:
                    raise AccessError(f"{files[name].name} and {path.name} would be one table. Narrow `path`.")
                files[name] = InputFile.at(path)
        return files


def _matches(name: str, pattern: str) -> bool:
    """Windows programs write .CSV as readily as .csv."""
    name, pattern = (Path(each).stem + Path(each).suffix.lower() for each in (name, pattern))
    return fnmatchcase(name, pattern.replace("[", "[[]"))
