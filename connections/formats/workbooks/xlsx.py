"""The sheets of an .xlsx or .xlsm workbook, as streams of the cells that hold something.

python-calamine gives error cells as empty and holds a dense grid. openpyxl cannot tell an empty cell from a formula
with no stored value in one pass.

The handlers here read any XML. Pieces in the usual forms are read at once by `xlsx_cells`, which is far quicker.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import pyarrow as pa

from connections.formats.records import Opener
from connections.formats.workbooks.number_formats import NumberFormat, format_numbered
from connections.formats.workbooks.package import (
    MAX_PART_BYTES,
    MAX_SHEET_BYTES,
    MAX_STRINGS_BYTES,
    Handler,
    Package,
    Parser,
    open_package,
)
from connections.formats.workbooks.plain_xml import NOT_PLAIN, ROWS, STRINGS, Indexes, Tags, unescaped
from connections.formats.workbooks.sheets import Area, Sheet, SheetRow, area_named, column_position
from connections.formats.workbooks.values import Value, string_text
from connections.formats.workbooks.xlsx_cells import TRUE, Lookups, PlainCells, row_numbers

_SEARCHED_BYTES = 2**20
_LONGEST_TAG = 100
_END_OF_CELLS = re.compile(rb"</(?:\w+:)?sheetData>")
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^<>]*?\bref\s*=\s*["']([^"'<>]*)""")


@dataclass(frozen=True)
class PlainRows:
    """Consecutive rows that were read at once."""

    numbers: Indexes
    cells: PlainCells
    xml: bytes
    lookups: Lookups

    def one_by_one(self) -> list[SheetRow]:
        handler = _SheetHandler(self.lookups)
        parser = Parser(handler)
        parser.feed(b"<sheetData>" + self.xml + b"</sheetData>")
        parser.finish()
        return handler.rows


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
        self._lookups = Lookups(
            styles=_styles(package, parts["styles"]) if "styles" in parts else {},
            strings=_strings(package, parts["sharedStrings"])
            if "sharedStrings" in parts
            else pa.array([], pa.string()),
            from_1904=options.get("date1904") in TRUE,
            never_calculated=options.get("fullCalcOnLoad") in TRUE,
        )

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        handler = _SheetHandler(self._lookups)
        with open_package(self._opener) as package:
            for _ in package.parse(sheet.part, handler, MAX_SHEET_BYTES):
                yield from handler.rows
                handler.rows.clear()

    def rows_in_bulk(
        self, sheet: Sheet, typed: Sequence[int], allowed: Callable[[int, int], bool]
    ) -> Iterator[SheetRow | PlainRows]:
        """The same rows, but many at once where they are plain and that is `allowed` from their first to their last.

        For `typed`, see `PlainCells`.
        """
        handler = _SheetHandler(self._lookups)

        def at_once(xml: bytes) -> PlainRows | None:
            with suppress(*NOT_PLAIN):
                tags = Tags(xml, ROWS)
                numbers = row_numbers(tags)
                if allowed(int(numbers[0]), int(numbers[-1])):
                    return PlainRows(numbers, PlainCells(tags, self._lookups, typed), xml, self._lookups)
            return None

        with open_package(self._opener) as package:
            for plain in package.skim(sheet.part, handler, MAX_SHEET_BYTES, b"row", 2, at_once):
                if plain:
                    handler.pass_over(plain)
                    yield plain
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


def _strings(package: Package, part: str) -> pa.Array:
    handler, pieces = _StringsHandler(), []
    for plain in package.skim(part, handler, MAX_STRINGS_BYTES, b"si", 1, _plain_strings):
        pieces.append(pa.array(handler.strings, pa.string()) if plain is None else plain)
        handler.strings.clear()
    return pa.concat_arrays(pieces)


def _plain_strings(xml: bytes) -> pa.Array | None:
    try:
        tags = Tags(xml, STRINGS)
        return unescaped(tags.texts(tags.named("t")))
    except NOT_PLAIN:
        return None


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

    def __init__(self, lookups: Lookups) -> None:
        super().__init__()
        self.rows: list[SheetRow] = []
        self._lookups = lookups
        self._row = SheetRow(0)
        self._position = -1
        self._cell: dict[str, str] = {}
        self._stored: str | None = None
        self._formula = False

    def pass_over(self, rows: PlainRows) -> None:
        """Takes note of rows that were read in another way."""
        self._row.following(int(rows.numbers[0]))
        self._row = SheetRow(int(rows.numbers[-1]))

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
        if self._runs or not self._lookups.is_uncalculated(self._cell.get("t", "n"), self._stored):
            return self._value()
        self._row.uncalculated = self._position
        return "=", False

    def _value(self) -> Value:
        if len(self._runs) == 1:
            return string_text(self._runs.pop()), False
        if self._runs:
            return self._take_text(), False
        if not self._stored:
            return "", False
        return self._lookups.value(self._cell.get("t", "n"), self._lookups.style(self._cell), self._stored)
