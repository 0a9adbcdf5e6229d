"""The sheets of an .xlsb workbook, from the records that pyxlsb finds in its parts.

pyxlsb's own sheets have no formats or merged cells, and pass over some kinds of cell without a word.
"""

import io
import struct
from collections.abc import Iterator

from pyxlsb import biff12
from pyxlsb.reader import BIFF12Reader, RecordReader

from connections.formats.records import MAX_CELL_CHARACTERS, Opener
from connections.formats.workbooks.number_formats import GENERAL, NumberFormat, format_numbered
from connections.formats.workbooks.package import (
    MAX_PART_BYTES,
    MAX_SHEET_BYTES,
    MAX_STRINGS_BYTES,
    Package,
    open_package,
)
from connections.formats.workbooks.sheets import Area, Sheet, SheetRow
from connections.formats.workbooks.values import Value, boolean_value, error_value, number_value

# Kinds of record that pyxlsb has no name for, numbered as it does: by their bytes in the file.
_NUMBER_FORMAT, _INLINE_STRING, _RICH_STRING, _MERGE = 0x2C, 0x06, 0x3E, 0x01B0
_SHORT_CELLS = {kind + 11: kind for kind in range(biff12.BLANK, biff12.STRING + 1)}
"""Cells that leave out their column, which is the next one, and the kinds that they stand for."""
_CELLS = {*range(biff12.BLANK, biff12.FORMULA_BOOLERR + 1), _RICH_STRING}
_NO_STRING = 0xFFFFFFFF


class XlsbWorkbook:
    def __init__(self, opener: Opener, package: Package) -> None:
        self._opener = opener
        main = package.main_part()
        relations = package.relations(main)
        self.sheets: list[Sheet] = []
        self._from_1904 = False
        for kind, data in _records(package, main, MAX_PART_BYTES, biff12.SHEETS_END):
            if kind == biff12.WORKBOOKPR:
                self._from_1904 = bool(data[0] & 1)
            elif kind == biff12.SHEET and _integer(data, 8) != _NO_STRING:
                relation = relations[_string(data, 8)]
                if relation.kind == "worksheet":
                    name = _string(data, 12 + 2 * _integer(data, 8))
                    self.sheets.append(Sheet(name, _integer(data, 0) == 0, relation.part))
        parts = dict(relations.values())
        self._styles = _styles(package, parts["styles"]) if "styles" in parts else {}
        self._strings = _strings(package, parts["sharedStrings"]) if "sharedStrings" in parts else []

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        row, position = SheetRow(0), -1
        with open_package(self._opener) as package:
            for kind, data in _records(package, sheet.part, MAX_SHEET_BYTES, biff12.SHEETDATA_END):
                if kind in _CELLS:
                    position = _integer(data, 0)
                    row.add(position, *self._value(kind, data[4:]))
                elif kind in _SHORT_CELLS:
                    position += 1
                    row.add(position, *self._value(_SHORT_CELLS[kind], data))
                elif kind == biff12.ROW and (number := _integer(data, 0) + 1) != row.number:
                    if not row.is_blank():
                        yield row
                    row, position = row.following(number), -1
        if not row.is_blank():
            yield row

    def merges(self, sheet: Sheet) -> list[Area]:
        with open_package(self._opener) as package:
            records = _records(package, sheet.part, MAX_SHEET_BYTES, biff12.WORKSHEET_END)
            edges = (struct.unpack_from("<4I", data) for kind, data in records if kind == _MERGE)
            return [Area(top + 1, left, bottom + 1, right) for top, bottom, left, right in edges]

    def _value(self, kind: int, data: bytes) -> Value:
        """`data` has the cell's style in three bytes, a byte of flags, and the value."""
        if kind == biff12.STRING:
            return self._strings[_integer(data, 4)], False
        if kind in (biff12.NUM, biff12.FLOAT, biff12.FORMULA_FLOAT):
            reader = RecordReader(data[4:])
            number = reader.read_float() if kind == biff12.NUM else reader.read_double()
            if number is None:
                raise ValueError("a number is cut short")
            return number_value(number, self._styles.get(_integer(data, 0) & 0xFFFFFF, GENERAL), self._from_1904)
        if kind in (biff12.BOOL, biff12.FORMULA_BOOL):
            return boolean_value(data[4])
        if kind in (biff12.BOOLERR, biff12.FORMULA_BOOLERR):
            return error_value(data[4])
        if kind in (_INLINE_STRING, biff12.FORMULA_STRING):
            return _string(data, 4), False
        return _string(data, 5) if kind == _RICH_STRING else "", False


def _records(package: Package, part: str, limit: int, last_kind: int) -> Iterator[tuple[int, bytes]]:
    """The kind and content of each record of a part, up to one that must be there."""
    with io.BufferedReader(package.open(part, limit)) as file:  # type: ignore[type-var]
        reader = BIFF12Reader(file)
        while (kind := reader.read_id()) != last_kind:
            size = reader.read_len()
            if size is None or size > MAX_CELL_CHARACTERS or len(data := file.read(size)) < size:
                raise ValueError("a record is cut short")
            yield kind, data


def _styles(package: Package, part: str) -> dict[int, NumberFormat]:
    codes: dict[int, str] = {}
    styles: dict[int, NumberFormat] = {}
    for_cells = False
    for kind, data in _records(package, part, MAX_PART_BYTES, biff12.CELLXFS_END):
        if kind == _NUMBER_FORMAT:
            codes[struct.unpack_from("<H", data)[0]] = _string(data, 2)
        elif kind == biff12.CELLXFS:
            for_cells = True
        elif kind == biff12.XF and for_cells:
            styles[len(styles)] = format_numbered(struct.unpack_from("<H", data, 2)[0], codes)
    return styles


def _strings(package: Package, part: str) -> list[str]:
    records = _records(package, part, MAX_STRINGS_BYTES, biff12.SST_END)
    return [_string(data, 1) for kind, data in records if kind == biff12.SI]


def _integer(data: bytes, start: int) -> int:
    number: int = struct.unpack_from("<I", data, start)[0]
    return number


def _string(data: bytes, start: int) -> str:
    end = start + 4 + 2 * _integer(data, start)
    if end > len(data):
        raise ValueError("a string is cut short")
    return data[start + 4 : end].decode("utf-16-le", "replace")
