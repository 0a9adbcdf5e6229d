"""The sheets of an .xlsx or .xlsm workbook, as streams of the cells that hold something.

python-calamine gives error cells as empty and holds a dense grid. openpyxl cannot tell an empty cell from a formula
with no stored value in one pass.
"""

import re
from collections.abc import Iterator
from typing import IO

from connections.formats.records import Opener
from connections.formats.workbooks.number_formats import GENERAL, NumberFormat, format_numbered
from connections.formats.workbooks.package import (
    MAX_PART_BYTES,
    MAX_SHEET_BYTES,
    MAX_STRINGS_BYTES,
    Handler,
    Package,
    open_package,
)
from connections.formats.workbooks.sheets import Area, Sheet, SheetRow, area_named, column_position
from connections.formats.workbooks.values import (
    Value,
    boolean_value,
    error_value,
    iso_value,
    number_value,
    string_text,
)

_TRUE = ("1", "true")
_SEARCHED_BYTES = 2**20
_LONGEST_TAG = 100
_END_OF_CELLS = re.compile(rb"</(?:\w+:)?sheetData>")
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?\bref\s*=\s*["']([^"'<>]*)""")


class XlsxWorkbook:
    def __init__(self, opener: Opener, package: Package) -> None:
        self._opener = opener
        main = package.main_part()
        relations = package.relations(main)
        elements = package.elements(main, "sheet", "workbookPr", "calcPr")
        options = {key: value for name, found in elements if name != "sheet" for key, value in found.items()}
        parts = dict(relations.values())
        self.sheets = [
            Sheet(string_text(found["name"]), found.get("state", "visible") == "visible", relation.part)
            for name, found in elements
            if name == "sheet" and (relation := relations.get(found["id"])) and relation.kind == "worksheet"
        ]
        if not relations:
            raise ValueError("the workbook has no parts")
        self.from_1904 = options.get("date1904") in _TRUE
        self.never_calculated = options.get("fullCalcOnLoad") in _TRUE
        self.styles = _styles(package, parts["styles"]) if "styles" in parts else {}
        self.strings = _strings(package, parts["sharedStrings"]) if "sharedStrings" in parts else []

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        handler = _SheetHandler(self)
        with open_package(self._opener) as package:
            for _ in package.parse(sheet.part, handler, MAX_SHEET_BYTES):
                yield from handler.rows
                handler.rows.clear()

    def merges(self, sheet: Sheet) -> list[Area]:
        # They are listed after the cells, and searching for that place is far quicker than parsing up to it.
        with open_package(self._opener) as package:
            with package.open(sheet.part, MAX_SHEET_BYTES) as file:
                rest = _after_cells(file)
            if rest is not None:
                return [area_named(name.decode()) for name in _MERGE.findall(rest)]
            found = package.elements(sheet.part, "mergeCell", limit=MAX_SHEET_BYTES)
            return [area_named(attributes["ref"]) for _, attributes in found]


def _after_cells(file: IO[bytes]) -> bytes | None:
    """What follows a sheet's cells, or None if only parsing can tell."""
    window = b""
    while data := file.read(_SEARCHED_BYTES):
        window = window[-_LONGEST_TAG:] + data
        last = window.rfind(b"sheetData>")
        if last >= 0 and (end := _END_OF_CELLS.search(window, max(last - _LONGEST_TAG, 0))):
            rest = window[end.end() :] + file.read(MAX_PART_BYTES)
            return None if file.read(1) or b"sheetData" in rest or b"<!--" in rest else rest
    return None


def _styles(package: Package, part: str) -> dict[str, NumberFormat]:
    """The format of each cell style, by its index as cells write it."""
    codes: dict[int, str] = {}
    styles: dict[str, NumberFormat] = {}
    section = ""
    for name, found in package.elements(part, "numFmts", "cellStyleXfs", "cellXfs", "dxfs", "numFmt", "xf"):
        if name not in ("numFmt", "xf"):
            section = name
        elif section == "numFmts":
            codes[int(found["numFmtId"])] = found["formatCode"]
        elif section == "cellXfs":
            styles[str(len(styles))] = format_numbered(int(found.get("numFmtId", 0)), codes)
    return styles


def _strings(package: Package, part: str) -> list[str]:
    handler = _StringsHandler()
    package.parse_whole(part, handler, MAX_STRINGS_BYTES)
    return handler.strings


class _TextHandler(Handler):
    """Gathers the runs of a string, without its phonetic guides."""

    def __init__(self) -> None:
        self._runs: list[str] = []

    def end(self, name: str, text: str) -> None:
        if name == "t":
            self._runs.append(text)
        elif name == "rPh":
            self._runs.pop()

    def _take_text(self) -> str:
        text = string_text("".join(self._runs))
        self._runs.clear()
        return text


class _StringsHandler(_TextHandler):
    plain = frozenset(["si", "t"])

    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def end(self, name: str, text: str) -> None:
        if name == "si":
            self.strings.append(self._take_text())
        elif name == "t":
            self._runs.append(text)
        else:
            super().end(name, text)


class _SheetHandler(_TextHandler):
    plain = frozenset(["v", "is", "t", "f"])

    def __init__(self, workbook: XlsxWorkbook) -> None:
        super().__init__()
        self.rows: list[SheetRow] = []
        self._workbook = workbook
        self._row = SheetRow(0)
        self._position = -1
        self._cell: dict[str, str] = {}
        self._stored: str | None = None
        self._formula = False

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if name == "c":
            self._cell, self._stored, self._formula = attributes, None, False
            reference = attributes.get("r")
            self._position = column_position(reference.rstrip("0123456789")) if reference else self._position + 1
        elif name == "row":
            self._row, self._position = self._row.following(int(attributes.get("r", self._row.number + 1))), -1

    def end(self, name: str, text: str) -> None:
        if name == "v":
            self._stored = text
        elif name == "c":
            text, native = self._formula_result() if self._formula else self._value()
            self._row.add(self._position, text, native)
        elif name == "t":
            self._runs.append(text)
        elif name == "f":
            self._formula = True
        elif name == "row":
            if not self._row.is_blank():
                self.rows.append(self._row)
        elif name == "rPh":
            super().end(name, text)

    def _formula_result(self) -> Value:
        if not self._is_uncalculated(self._cell.get("t", "n")):
            return self._value()
        self._row.uncalculated = self._position
        return "=", False

    def _is_uncalculated(self, kind: str) -> bool:
        if self._runs or (kind == "str" and self._stored is not None):
            return False
        # Some libraries store 0 for every formula, and ask Excel to calculate on opening.
        return not self._stored or (self._stored == "0" and kind == "n" and self._workbook.never_calculated)

    def _value(self) -> Value:
        kind, stored, workbook = self._cell.get("t", "n"), self._stored, self._workbook
        if len(self._runs) == 1:
            return string_text(self._runs.pop()), False
        if self._runs:
            return self._take_text(), False
        if not stored:
            return "", False
        if kind == "s":
            if "-" in stored:
                raise ValueError("a cell refers to no string")
            return workbook.strings[int(stored)], False
        if kind == "n":
            return number_value(stored, workbook.styles.get(self._cell.get("s", "0"), GENERAL), workbook.from_1904)
        if kind == "b":
            return boolean_value(stored in _TRUE)
        if kind == "e":
            return error_value(stored)
        return iso_value(stored) if kind == "d" else (string_text(stored), False)
