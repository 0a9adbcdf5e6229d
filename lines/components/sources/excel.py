from typing import ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.wording import listed
from connections.formats.excel import ExcelReader
from connections.formats.records import Opener, Reader
from lines.components.sources.file import FileSource


class ExcelSource(FileSource, title="Excel workbook"):
    """Reads a record from each row of a sheet in an .xlsx, .xlsm, .xlsb, .xls or .ods file.

    An undeclared date arrives as ISO 8601 text, and a number with the zeros that its format shows. A merged cell counts
    for each cell that it covers, and an error such as `#N/A` is a `conversion error`.

    A row of totals or units is a record like any other. Leave it out with `query` or `skip`.
    """

    type: Literal["excel_source"]
    sheet: str = ""
    """The sheet's name. The default is the first visible sheet."""
    header_row: int | None = Field(None, ge=1)
    """The number of a row that has the headings. Without one, it is the row with the declared columns."""
    trim: bool = True
    """Remove the spaces around each value, and write accents in one way (NFC)."""

    tabs: ClassVar = {"File": [], "Format": ["sheet", "header_row", "trim"]}
    icon: ClassVar = "file-earmark-spreadsheet"
    unit: ClassVar = "row"

    def reader(self, opener: Opener) -> Reader:
        return ExcelReader(
            opener,
            sheet=self.sheet,
            header_row=self.header_row,
            expected=self.expected_columns(),
            typed=self.typed_columns(),
            skip=self.skip,
            trim=self.trim,
        )

    def caveat(self, name: str, reader: Reader) -> str:
        assert isinstance(reader, ExcelReader)
        first, *others = (f'"{sheet}"' for sheet in reader.sheets)
        if self.sheet or not others:
            return ""
        return f"Only the first sheet of {name}, {first}, is read. Set `sheet` to that one, or to {listed(others)}."
