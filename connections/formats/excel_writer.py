"""Writing records as an .xlsx workbook."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time
from tempfile import TemporaryDirectory
from typing import BinaryIO

import xlsxwriter

from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text
from connections.formats.workbooks.values import stored_string

MAX_ROWS = 1_048_576
MAX_SHEET_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
# Excel's calendar is wrong before March 1900, and it rounds the last second of 9999 out of range.
FIRST_DATE = datetime(1900, 3, 1)
LAST_DATE = datetime(9999, 12, 31, 23, 59, 59)
_WIDTH_OF_A_DATE = 20
_ADVICE = "Write a .csv or .jsonl file instead."


class _Exact(float):
    """XlsxWriter formats numbers to 16 digits, and a double may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0").upper()


class _Sheet(xlsxwriter.worksheet.Worksheet):  # type: ignore[misc]
    """XlsxWriter escapes only the first of two sequences that share an underscore, as in `_x0041_x0042_`."""

    @staticmethod
    def _escape_control_characters(data: object) -> object:
        return stored_string(data) if isinstance(data, str) else data


class ExcelWriter:
    """Writes in constant memory. The same content gives the same bytes."""

    def __init__(self, file: BinaryIO, headings: Sequence[str], name: str | None = None) -> None:
        if len(headings) > MAX_SHEET_COLUMNS:
            raise FormatError(f"An Excel sheet holds at most {MAX_SHEET_COLUMNS:,} columns. {_ADVICE}")
        self._folder = TemporaryDirectory(prefix="collectorweb-")
        self._book = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": self._folder.name, "use_zip64": True}
        )
        self._book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        self._date = self._book.add_format({"num_format": "yyyy-mm-dd"})
        self._date_and_time = self._book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.start_sheet(headings, name)

    def start_sheet(self, headings: Sequence[str], name: str | None = None) -> None:
        """What is written from now on goes to a new sheet."""
        self._headings = headings
        self._sheet = self._book.add_worksheet(name, worksheet_class=_Sheet)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, max(len(headings) - 1, 0), _WIDTH_OF_A_DATE)
        self._row = 0
        try:
            self.write([headings])
        except FormatError:
            self.abort()
            raise

    def write(self, rows: Iterable[Sequence[Cell]]) -> None:
        for row in rows:
            if self._row >= MAX_ROWS:
                raise FormatError(f"An Excel sheet holds at most {MAX_ROWS:,} rows, with the header. {_ADVICE}")
            for column, cell in enumerate(row):
                self._write_cell(column, cell)
            self._row += 1

    def close(self) -> None:
        try:
            self._book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # The OSError, as the other writers would raise it.
        finally:
            self.abort()

    def abort(self) -> None:
        for sheet in self._book.worksheets():
            sheet.row_data_fh.close()
        self._folder.cleanup()

    def _write_cell(self, column: int, cell: Cell) -> None:
        if isinstance(cell, bool):
            self._sheet.write_boolean(self._row, column, cell)
        elif isinstance(cell, float | int) and math.isfinite(cell):
            self._sheet.write_number(self._row, column, _Exact(cell))
        elif isinstance(cell, datetime) and FIRST_DATE <= (local := cell.replace(tzinfo=None)) <= LAST_DATE:
            style = self._date if local.time() == time.min else self._date_and_time
            self._sheet.write_datetime(self._row, column, local, style)
        elif text := cell_text(cell):
            check_cell_text(text, self._headings[column], self._row + 1)
            self._sheet.write_string(self._row, column, text)


def check_cell_text(text: str, heading: str, number: int) -> None:
    heading = heading[:100]
    try:
        length = len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
    except UnicodeEncodeError as error:
        code = ord(text[error.start])
        raise FormatError(f'"{heading}" holds half a character (U+{code:04X}). Change the value.', number) from None
    if length > MAX_CHARACTERS:
        raise FormatError(
            f'"{heading}" has {length:,} characters, and an Excel cell holds {MAX_CHARACTERS:,}. {_ADVICE}', number
        )
