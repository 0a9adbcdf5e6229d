"""The sheets of an .xls workbook, through xlrd, which holds the file and one sheet in memory."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import xlrd

from connections.formats.records import FormatError, Opener
from connections.formats.workbooks.number_formats import format_numbered
from connections.formats.workbooks.sheets import DAMAGED, PROTECTED, Area, Sheet, SheetRow
from connections.formats.workbooks.values import Value, boolean_value, error_value, number_value

MAX_XLS_BYTES = 128 * 2**20
# Office wraps an encrypted .xlsx or .xlsb in the same container, as a stream of this name.
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")


class XlsWorkbook:
    def __init__(self, opener: Opener) -> None:
        with opener() as file:
            data = file.read(MAX_XLS_BYTES + 1)
        if len(data) > MAX_XLS_BYTES:
            raise FormatError(f"An .xls workbook may have up to {MAX_XLS_BYTES // 2**20} MB. Save it as .xlsx.")
        with _explained(data):
            self._book = xlrd.open_workbook(
                file_contents=data, logfile=io.StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
            )
        # The public flag is on a sheet, which would have to be loaded for it.
        hidden = self._book._sheet_visibility  # type: ignore[attr-defined]
        self.sheets = [Sheet(name, not hidden[at], str(at)) for at, name in enumerate(self._book.sheet_names())]
        codes = {each.format_key: each.format_str for each in self._book.format_list}
        self._styles = [format_numbered(style.format_key, codes) for style in self._book.xf_list]

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        loaded = self._loaded(sheet)
        with _explained():
            for index in range(loaded.nrows):
                row = SheetRow(index + 1)
                for position, stored in enumerate(loaded.row_values(index)):
                    if stored != "":
                        row.add(position, *self._value(loaded, index, position))
                if not row.is_blank():
                    yield row

    def merges(self, sheet: Sheet) -> list[Area]:
        return [Area(top + 1, left, below, past - 1) for top, below, left, past in self._loaded(sheet).merged_cells]

    def _loaded(self, sheet: Sheet) -> xlrd.sheet.Sheet:
        with _explained():
            return self._book.sheet_by_index(int(sheet.part))

    def _value(self, sheet: xlrd.sheet.Sheet, index: int, position: int) -> Value:
        kind, stored = sheet.cell_type(index, position), sheet.cell_value(index, position)
        if isinstance(stored, str):
            return stored, False
        if kind == xlrd.XL_CELL_BOOLEAN:
            return boolean_value(stored)
        if kind == xlrd.XL_CELL_ERROR:
            return error_value(int(stored))
        return number_value(stored, self._styles[sheet.cell_xf_index(index, position)], bool(self._book.datemode))


@contextmanager
def _explained(data: bytes = b"") -> Iterator[None]:
    try:
        yield
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # xlrd meets damage with errors of every type.
        if "encrypted" in str(error) or _ENCRYPTED_STREAM in data:
            raise FormatError(PROTECTED) from error
        if "Can't find workbook" in str(error):
            raise FormatError("This is an Office document, but not a workbook. Check the file.") from error
        raise FormatError(DAMAGED) from error
