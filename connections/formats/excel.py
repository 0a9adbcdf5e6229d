"""A sheet of an .xlsx workbook as a table."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from connections.formats.excel_package import open_package
from connections.formats.excel_workbook import Sheet, SheetRow, Workbook, cell_name
from connections.formats.headers import TOP_ROWS, Header, find_header, title_error
from connections.formats.records import MAX_COLUMNS, BadRecord, FormatError, Opener, Rows
from connections.formats.tables import Row, records_from_rows


class ExcelReader:
    """Reads a sheet, by default the first visible one. `expected` helps to find the header."""

    unit = "row"

    def __init__(
        self,
        opener: Opener,
        *,
        sheet: str = "",
        header_row: int | None = None,
        expected: Sequence[str] = (),
        trim: bool = True,
    ) -> None:
        self._opener = opener
        self._trim = trim
        with open_package(opener) as package:
            self._workbook = Workbook(package)
        self._sheet = _choose(self._workbook.sheets, sheet)
        row = self._find_header(expected) if header_row is None else self._header_at(header_row)
        _check_calculated(row)
        self._header = Header(_cells(row), row.number)
        self.header_row = row.number
        self.positions = list(self._header.positions.values())
        self._named = set(self.positions)

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    @property
    def sheets(self) -> list[str]:
        """The sheet that is read, and then the other visible ones."""
        others = (sheet for sheet in self._workbook.sheets if sheet.visible and sheet is not self._sheet)
        return [sheet.name for sheet in (self._sheet, *others)]

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        rows = (self._row(row) for row in self._rows(self.header_row + 1))
        return records_from_rows(self._header, rows, trim=self._trim)

    def _rows(self, first: int = 1) -> Iterator[SheetRow]:
        with open_package(self._opener) as package:
            yield from (row for row in self._workbook.rows(package, self._sheet) if row.number >= first)

    def _header_at(self, number: int) -> SheetRow:
        row = next(self._rows(number), None)
        if row is None or row.number != number:
            raise FormatError(f'This row of "{self._sheet.name}" is empty. Set `header_row` to the header\'s.', number)
        return row

    def _find_header(self, expected: Sequence[str]) -> SheetRow:
        top = list(islice(self._rows(), TOP_ROWS))
        if not top:
            names = _names(self._workbook.sheets)
            raise FormatError(f'The sheet "{self._sheet.name}" is empty. Check the file, or set `sheet`. {names}')
        row = top[find_header([_cells(row)[:MAX_COLUMNS] for row in top], expected)]
        if not expected and row is not top[0]:
            raise title_error(top[0].number, row.number, "row", f"set `header_row` to {row.number}")
        return row

    def _row(self, row: SheetRow) -> Row | BadRecord:
        _check_calculated(row)
        if surplus := [position for position in row.cells.keys() - self._named if row.cells[position].strip()]:
            return BadRecord(row.number, f"Cell {cell_name(min(surplus), row.number)} has a value but no heading.")
        return row.number, [row.cells.get(position, "") for position in range(self._header.width)], row.native


def sheet_names(opener: Opener) -> list[str]:
    """The names of a workbook's visible sheets, in order."""
    with open_package(opener) as package:
        return [sheet.name for sheet in Workbook(package).sheets if sheet.visible]


def _choose(sheets: Sequence[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name.strip().casefold() == name.strip().casefold() if name else sheet.visible:
            return next((exact for exact in sheets if exact.name == name), sheet)
    missing = f'sheet "{name}"' if name else "visible sheet"
    raise FormatError(f"There is no {missing}. Check the file, or set `sheet`. {_names(sheets)}")


def _names(sheets: Sequence[Sheet]) -> str:
    return "Sheets found: " + (", ".join(f'"{sheet.name}"' for sheet in sheets) or "none") + "."


def _cells(row: SheetRow) -> list[str]:
    return [row.cells.get(position, "") for position in range(max(row.cells) + 1)]


def _check_calculated(row: SheetRow) -> None:
    if row.uncalculated is not None:
        raise FormatError(
            f"Cell {cell_name(row.uncalculated, row.number)} has a formula with no stored result. "
            "Open the workbook in Excel and save it, so that its formulas are calculated.",
            row.number,
        )
