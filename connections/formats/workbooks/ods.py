"""The sheets of an OpenDocument (.ods) workbook, as streams of the cells that hold something.

python-calamine gives neither their errors, formats nor merged cells, and odfpy holds the whole document in memory.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from connections.formats.records import MAX_CELL_CHARACTERS, FormatError, Opener
from connections.formats.workbooks.number_formats import NumberFormat, Shown, number_format
from connections.formats.workbooks.ods_styles import Styles
from connections.formats.workbooks.package import (
    MAX_PART_BYTES,
    MAX_SHEET_BYTES,
    Handler,
    Package,
    open_package,
    without_prefixes,
)
from connections.formats.workbooks.sheets import PROTECTED, SHEET_COLUMNS, Area, Sheet, SheetRow
from connections.formats.workbooks.values import Value, boolean_value, error_value, iso_value, number_value

MAX_REPEATED_CELLS = 20_000_000
"""How many cells with a value a sheet may add by saying that a cell or a row is repeated."""
MAX_REPEATED_MERGES = 100_000
_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"
_CELLS = ("table-cell", "covered-table-cell")
_SPACING = {"s": " ", "tab": "\t", "line-break": "\n"}
_IN_PARAGRAPH = ("span", "a", "sheet-name", "date", "time", "title", "meta", "ruby", "ruby-base")
_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err: ?[0-9]+")
_DURATION = re.compile(r"(-?)P(?:([0-9]+)D)?T?(?:([0-9]+)H)?(?:([0-9]+)M)?(?:([0-9.]+)S)?")
_DURATION_FORMAT = number_format("[h]:mm")


class OdsWorkbook:
    def __init__(self, opener: Opener, package: Package) -> None:
        self._opener = opener
        if _MANIFEST in package and package.elements(_MANIFEST, "encryption-data"):
            raise FormatError(PROTECTED)
        self._styles = Styles()
        if _STYLES in package:
            package.parse_whole(_STYLES, self._styles, MAX_PART_BYTES)
        self._survey = _Survey(self._styles)
        package.parse_whole(_CONTENT, self._survey, MAX_SHEET_BYTES)
        self.sheets = self._survey.sheets

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        handler = _SheetHandler(int(sheet.part), self._styles, self._survey.from_1904)
        with open_package(self._opener) as package:
            for _ in package.parse(_CONTENT, handler, MAX_SHEET_BYTES):
                for row, count in handler.rows:
                    yield row
                    yield from (replace(row, number=row.number + step) for step in range(1, count))
                handler.rows.clear()
                if handler.is_past_sheet:
                    return

    def merges(self, sheet: Sheet) -> list[Area]:
        return self._survey.merges[int(sheet.part)]


class _Survey(Handler):
    """Finds the sheets and their merged cells, and shows what comes before them to `styles`."""

    def __init__(self, styles: Styles) -> None:
        self.sheets: list[Sheet] = []
        self.merges: list[list[Area]] = []
        self.from_1904 = False
        self._styles = styles
        self._depth = 0
        """How many tables and links to other files are open. Only a table that is alone is a sheet."""
        self._row = self._row_count = self._position = self._repeated_merges = 0

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if name in _CELLS and self._depth == 1:
            count = 1
            if any("number-" in key for key in attributes):
                count = self._note_merge(without_prefixes(attributes))
            self._position += count
        elif name == "table-row" and self._depth == 1:
            self._row += self._row_count
            self._row_count, self._position = _times(without_prefixes(attributes), "number-rows-repeated"), 0
        elif name in ("table", "dde-link"):
            self._depth += 1
            if name == "table" and self._depth == 1:
                self._start_sheet(without_prefixes(attributes))
        elif name == "null-date":
            self.from_1904 = without_prefixes(attributes).get("date-value", "").startswith("1904")
        elif not self.sheets:
            self._styles.start(name, attributes, text)

    def end(self, name: str, text: str) -> None:
        if name in ("table", "dde-link"):
            self._depth -= 1
        elif not self.sheets:
            self._styles.end(name, text)

    def _start_sheet(self, found: dict[str, str]) -> None:
        visible = found.get("style-name") not in self._styles.hidden_sheets and found.get("display") != "false"
        self.sheets.append(Sheet(found.get("name", f"Sheet{len(self.sheets) + 1}"), visible, str(len(self.sheets))))
        self.merges.append([])
        self._row, self._row_count = 1, 0

    def _note_merge(self, found: dict[str, str]) -> int:
        """Gives the number of times that the cell is repeated."""
        height, width = _times(found, "number-rows-spanned"), _times(found, "number-columns-spanned")
        if height * width > 1:
            tops = range(self._row, self._row + self._row_count)
            self._repeated_merges += len(tops) - 1
            if self._repeated_merges > MAX_REPEATED_MERGES:
                raise _too_many_repeats(MAX_REPEATED_MERGES, "merged cells", self._row)
            self.merges[-1] += (Area(top, self._position, top + height - 1, self._position + width - 1) for top in tops)
        return _times(found, "number-columns-repeated")


class _SheetHandler(Handler):
    """Reads one sheet, as rows that each come with the number of times that they are repeated."""

    def __init__(self, index: int, styles: Styles, from_1904: bool) -> None:
        self.rows: list[tuple[SheetRow, int]] = []
        self.is_past_sheet = False
        self._sheets_before = index
        self._styles = styles
        self._from_1904 = from_1904
        self._skipped_depth = 0
        self._column_ends: list[int] = []
        self._column_styles: list[str] = []
        self._row, self._row_count, self._row_style = SheetRow(0), 1, ""
        self._position = self._repeated = self._stored_cells = 0
        self._cell: dict[str, str] | None = None
        self._is_error = self._in_paragraph = False
        self._text: list[str] = []
        self._length = 0

    def start(self, name: str, attributes: dict[str, str], text: str) -> None:
        if self._skipped_depth:
            self._skipped_depth += 1
        elif self._cell is not None:
            self._start_in_cell(name, attributes, text)
        elif name in _CELLS:
            self._cell, self._length = without_prefixes(attributes), 0
            # LibreOffice marks an error in a second attribute of the same name.
            self._is_error = any(value == "error" and key.endswith("value-type") for key, value in attributes.items())
        elif name == "table-row":
            found = without_prefixes(attributes)
            self._row = self._row.following(self._row.number + self._row_count)
            self._row_count = _times(found, "number-rows-repeated")
            self._row_style, self._position, self._stored_cells = found.get("default-cell-style-name", ""), 0, 0
        elif name == "table-column":
            found = without_prefixes(attributes)
            self._column_ends.append(sum(self._column_ends[-1:]) + _times(found, "number-columns-repeated"))
            self._column_styles.append(found.get("default-cell-style-name", ""))
        elif name == "table" and (self._sheets_before or self.is_past_sheet):
            self._sheets_before -= 1
            self._skipped_depth = 1
        elif name in ("shapes", "dde-link", "tracked-changes"):
            self._skipped_depth = 1

    def end(self, name: str, text: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif self._in_paragraph:
            self._add_text(text)
            self._in_paragraph = name != "p"
        elif self._cell is not None:
            self._end_cell(self._cell)
        elif name == "table-row":
            self._repeated += len(self._row.cells) * self._row_count - self._stored_cells
            if self._repeated > MAX_REPEATED_CELLS:
                raise _too_many_repeats(MAX_REPEATED_CELLS, "cells", self._row.number)
            if not self._row.is_blank():
                self.rows.append((self._row, self._row_count))
        elif name == "table":
            self.is_past_sheet = True

    def _start_in_cell(self, name: str, attributes: dict[str, str], text: str) -> None:
        if self._in_paragraph:
            self._add_text(text)
        if name == "p":
            self._add_text("\n" if self._text else "")
            self._in_paragraph = True
        elif self._in_paragraph and name in _SPACING:
            self._add_text(_SPACING[name] * min(_times(without_prefixes(attributes), "c"), MAX_CELL_CHARACTERS))
        elif not (self._in_paragraph and name in _IN_PARAGRAPH):
            self._skipped_depth = 1  # A comment or a drawing.

    def _add_text(self, text: str) -> None:
        self._length += len(text)
        if self._length > MAX_CELL_CHARACTERS:
            raise FormatError(f"A cell is longer than {MAX_CELL_CHARACTERS:,} characters. Shorten it.")
        self._text.append(text)

    def _end_cell(self, cell: dict[str, str]) -> None:
        count = _times(cell, "number-columns-repeated")
        if "formula" in cell and "value-type" not in cell and not self._text:
            self._row.uncalculated = self._position
            self._row.add(self._position, "=", False)
        elif self._text or "value-type" in cell:
            shown = "".join(self._text)
            self._stored_cells += 1
            for position in range(self._position, min(self._position + count, SHEET_COLUMNS + 1)):
                self._row.add(position, *self._value(cell, shown, position))
        self._position += count
        self._cell = None
        self._text.clear()

    def _value(self, cell: dict[str, str], shown: str, position: int) -> Value:
        # Other programs store an error as 0 or as no text, and only show it.
        if self._is_error or ("formula" in cell and not cell.get("string-value") and _ERROR.fullmatch(shown)):
            return error_value(shown)
        match cell.get("value-type"):
            case "float" | "percentage" | "currency":
                return number_value(cell["value"], self._format(cell, position), self._from_1904)
            case "date":
                # It was a number of days before it was saved, so its further digits are noise.
                return iso_value(cell["date-value"], to_millisecond=True)
            case "time":
                style = self._format(cell, position)
                style = _DURATION_FORMAT if style.shown is Shown.NUMBER else style
                return number_value(_days(cell["time-value"]), style, self._from_1904)
            case "boolean":
                return boolean_value(cell["boolean-value"].lower() in ("true", "1"))
        return cell.get("string-value") or shown, False

    def _format(self, cell: dict[str, str], position: int) -> NumberFormat:
        style = cell.get("style-name") or self._row_style
        if not style and (column := bisect_right(self._column_ends, position)) < len(self._column_styles):
            style = self._column_styles[column]
        return self._styles.number_format(style)


def _times(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes[name]), 1) if name in attributes else 1


def _days(duration: str) -> float:
    if not (match := _DURATION.fullmatch(duration)):
        raise ValueError("a time is no duration")
    days, hours, minutes, seconds = (float(part or 0) for part in match.groups()[1:])
    return (-1 if match[1] else 1) * (days + (hours * 3600 + minutes * 60 + seconds) / 86_400)


def _too_many_repeats(limit: int, what: str, row: int) -> FormatError:
    return FormatError(f"The sheet repeats more than {limit:,} {what}. Clear those that are not data.", row)
