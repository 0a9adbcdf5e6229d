"""The sheets of an .xlsx workbook, as streams of the cells that hold something.

python-calamine gives error cells as empty and holds a dense grid. openpyxl cannot tell an empty cell from a formula
with no stored value in one pass.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from connections.formats.excel_package import MAX_SHEET_BYTES, MAX_STRINGS_BYTES, Handler, Package
from connections.formats.excel_values import (
    BUILT_IN_FORMATS,
    Shown,
    Value,
    iso_value,
    number_value,
    shown_by,
    string_text,
)
from connections.formats.records import MAX_CELL_CHARACTERS, FormatError

_SHEET_COLUMNS = 16_384
_SHEET_ROWS = 2**31
_TRUE = ("1", "true")


@dataclass(frozen=True)
class Sheet:
    name: str
    part: str
    visible: bool


@dataclass(slots=True)
class SheetRow:
    """The cells of a row that are not empty, by position from 0."""

    number: int
    cells: dict[int, str] = field(default_factory=dict)
    native: list[int] = field(default_factory=list)
    uncalculated: int | None = None
    """The position of a formula whose result the file does not hold."""


class Workbook:
    def __init__(self, package: Package) -> None:
        main = package.workbook()
        relations = package.relations(main)
        elements = package.elements(main, "sheet", "workbookPr", "calcPr")
        options = {key: value for name, found in elements if name != "sheet" for key, value in found.items()}
        parts = dict(relations.values())
        self.sheets = [
            Sheet(string_text(found["name"]), relation.part, found.get("state", "visible") == "visible")
            for name, found in elements
            if name == "sheet" and (relation := relations.get(found["id"])) and relation.kind == "worksheet"
        ]
        self.from_1904 = options.get("date1904") in _TRUE
        self.never_calculated = options.get("fullCalcOnLoad") in _TRUE
        self.styles = _styles(package, parts["styles"]) if "styles" in parts else {}
        self.strings = _strings(package, parts["sharedStrings"]) if "sharedStrings" in parts else []

    def rows(self, package: Package, sheet: Sheet) -> Iterator[SheetRow]:
        """Reads the rows that hold more than spaces."""
        handler = _SheetHandler(self)
        for _ in package.parse(sheet.part, handler, MAX_SHEET_BYTES):
            yield from handler.rows
            handler.rows.clear()


def cell_name(position: int, row: int) -> str:
    letters = ""
    while position >= 0:
        letters = chr(ord("A") + position % 26) + letters
        position = position // 26 - 1
    return f"{letters}{row}"


@lru_cache(maxsize=_SHEET_COLUMNS)
def _position(letters: str) -> int:
    if not (len(letters) <= 3 and letters.isascii() and letters.isalpha()):
        raise ValueError("a cell has no valid name")
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1


def _styles(package: Package, part: str) -> dict[str, Shown]:
    """What each cell style shows, by its index as cells write it."""
    formats = dict(BUILT_IN_FORMATS)
    styles: dict[str, Shown] = {}
    section = ""
    for name, found in package.elements(part, "numFmts", "cellStyleXfs", "cellXfs", "dxfs", "numFmt", "xf"):
        if name not in ("numFmt", "xf"):
            section = name
        elif section == "numFmts":
            formats[int(found["numFmtId"])] = shown_by(found["formatCode"])
        elif section == "cellXfs":
            styles[str(len(styles))] = formats.get(int(found.get("numFmtId", 0)), Shown.NUMBER)
    return styles


def _strings(package: Package, part: str) -> list[str]:
    handler = _StringsHandler()
    for _ in package.parse(part, handler, MAX_STRINGS_BYTES):
        pass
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
    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def end(self, name: str, text: str) -> None:
        if name == "si":
            self.strings.append(self._take_text())
        else:
            super().end(name, text)


class _SheetHandler(_TextHandler):
    def __init__(self, workbook: Workbook) -> None:
        super().__init__()
        self.rows: list[SheetRow] = []
        self._workbook = workbook
        self._row = SheetRow(0)
        self._characters = 0
        self._position = -1
        self._cell: dict[str, str] = {}
        self._stored: str | None = None
        self._formula = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if name == "c":
            self._cell, self._stored, self._formula = attributes, None, False
            reference = attributes.get("r")
            self._position = _position(reference.rstrip("0123456789")) if reference else self._position + 1
        elif name == "row":
            number = int(attributes.get("r", self._row.number + 1))
            if not self._row.number < number < _SHEET_ROWS:
                raise ValueError("the rows are out of order")
            self._row, self._position, self._characters = SheetRow(number), -1, 0

    def end(self, name: str, text: str) -> None:
        if name == "v":
            self._stored = text
        elif name == "c":
            self._end_cell()
        elif name == "f":
            self._formula = True
        elif name == "row":
            if any(map(str.strip, self._row.cells.values())):
                self.rows.append(self._row)
        else:
            super().end(name, text)

    def _end_cell(self) -> None:
        row, kind = self._row, self._cell.get("t", "n")
        if self._formula and self._is_uncalculated(kind):
            row.uncalculated = self._position
            text, native = "=", False
        else:
            text, native = self._value(kind)
        if not text:
            return
        if self._position >= _SHEET_COLUMNS or self._position in row.cells:
            raise ValueError("a cell is out of place")
        self._characters += len(text)
        if self._characters > MAX_CELL_CHARACTERS:
            raise FormatError(f"The row is longer than {MAX_CELL_CHARACTERS:,} characters. Shorten it.", row.number)
        row.cells[self._position] = text
        if native:
            row.native.append(self._position)

    def _is_uncalculated(self, kind: str) -> bool:
        if self._runs or (kind == "str" and self._stored is not None):
            return False
        # Some libraries store 0 for every formula, and ask Excel to calculate on opening.
        return not self._stored or (self._stored == "0" and kind == "n" and self._workbook.never_calculated)

    def _value(self, kind: str) -> Value:
        stored, workbook = self._stored, self._workbook
        if self._runs:
            return self._take_text(), False
        if not stored:
            return "", False
        if kind == "s":
            if not stored.strip().isdecimal():
                raise ValueError("a cell refers to no string")
            return workbook.strings[int(stored)], False
        if kind == "n":
            return number_value(stored, workbook.styles.get(self._cell.get("s", "0"), Shown.NUMBER), workbook.from_1904)
        if kind == "b":
            return "true" if stored in _TRUE else "false", False
        return iso_value(stored) if kind == "d" else (string_text(stored), False)
