from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from collectorweb.declarations.wording import counted
from connections.errors import AccessError
from connections.files import InputFile
from connections.formats.packed import only_content
from connections.formats.records import Opener
from connections.packages.folder import existing_folder
from connections.packages.rewritten import RewritingPackage
from connections.settings.fields import ServerPath
from connections.tables import Change, Reading, Table

_MAX_SHEET_NAME = 31


class ExcelPackage(RewritingPackage, title="Excel"):
    """A workbook on the server. Each visible sheet is a table."""

    path: ServerPath
    """An .xlsx or .xlsm file is read and written. An .xlsb, .xls or .ods file, or one in .gz or .zip, is only read."""
    member: str = ""
    """The workbook to read in a .zip archive, if it has several files."""
    header_row: Annotated[int, Field(ge=1, le=10_000)] | None = None
    """The row that holds the headings in every sheet. If empty, it is the first that is not blank."""

    tabs: ClassVar = {"Workbook": ["path", "member", "header_row"]}
    key: ClassVar = "excel"
    icon: ClassVar = "file-earmark-spreadsheet"

    def place(self) -> str:
        return self.path

    def reach(self) -> str:
        return f"Found {counted(len(self.datasets()), 'sheet')}."

    def datasets(self) -> list[str]:
        from connections.formats.excel import sheet_names

        path = Path(self.path)
        existing_folder(path.parent)
        return sheet_names(self._unpacked(InputFile.at(path))) if path.exists() else []

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.formats.excel import ExcelReader

        file = InputFile.at(Path(self.path))
        reader = ExcelReader(
            self._unpacked(file),
            sheet=dataset,
            header_row=self.header_row,
            expected=reading.declared,
            typed=reading.typed,
            skip=reading.skip,
        )
        return Table(reader, file=file)

    def check_writable(self, dataset: str) -> None:
        from connections.drivers.excel_writing import check_workbook_writable

        check_workbook_writable(Path(self.path))
        if not 0 < len(dataset) <= _MAX_SHEET_NAME or set(dataset) & set("[]:*?/\\") or not dataset.isprintable():
            raise AccessError(f"A sheet's name has 1 to {_MAX_SHEET_NAME} characters, and none of []:*?/\\.")
        if dataset.startswith("'") or dataset.endswith("'"):
            raise AccessError("A sheet's name cannot start or end with an apostrophe.")

    def file_of(self, dataset: str) -> Path:
        existing_folder(Path(self.path).parent)
        return Path(self.path).resolve()

    def write_file(self, path: Path, dataset: str, change: Change) -> None:
        from connections.drivers.excel_writing import write_sheet

        write_sheet(path, dataset, self.header_row, change)

    def _unpacked(self, file: InputFile) -> Opener:
        return only_content(file.name, file.open, self.member).open
