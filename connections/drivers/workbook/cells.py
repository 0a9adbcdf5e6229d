"""The rows and cells of a sheet that is changed."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from copy import deepcopy
from datetime import datetime, time, timedelta

from connections.drivers.workbook.moves import RowMoves
from connections.drivers.workbook.parts import Element, Parts, append, children, named, remove, required
from connections.formats.excel_writer import FIRST_DATE, LAST_DATE, check_cell_text
from connections.formats.text import Cell, cell_text
from connections.formats.workbooks.number_formats import Shown, format_numbered
from connections.formats.workbooks.sheets import Area, area_name, cell_name, column_position
from connections.formats.workbooks.values import stored_string
from connections.tables import DateText

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_FIRST_OWN_FORMAT = 164


class Styles:
    """Finds or adds the style that differs from another only in its number format."""

    def __init__(self, parts: Parts) -> None:
        found = parts.related(parts.main, "styles")
        self._root = parts.edit(found[0]) if found else _plain_styles(parts)
        self._styles = required(self._root, "cellXfs")
        formats = self._root.iterfind("{*}numFmts/{*}numFmt")
        self._codes = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in formats}
        self._suited: dict[tuple[str, str], str] = {}

    def suited(self, style: str, code: str) -> str:
        """The style itself if it shows the same kind of value as `code`, which is "General" or a date's."""
        if (style, code) not in self._suited:
            old = self._styles[int(style)]
            shown = format_numbered(int(old.get("numFmtId", 0)), self._codes).shown
            suits = shown is (Shown.NUMBER if code == "General" else Shown.DATE)
            self._suited[style, code] = style if suits else self._with_format(old, code)
        return self._suited[style, code]

    def _with_format(self, old: Element, code: str) -> str:
        new = deepcopy(old)
        new.set("numFmtId", "0" if code == "General" else str(self._format_number(code)))
        new.set("applyNumberFormat", "1")
        for index, style in enumerate(self._styles):
            if _content(style) == _content(new):
                return str(index)
        self._styles.append(new)
        self._styles.set("count", str(len(self._styles)))
        return str(len(self._styles) - 1)

    def _format_number(self, code: str) -> int:
        if code not in self._codes.values():
            formats = next(children(self._root, "numFmts"), None)
            if formats is None:
                self._root.insert(0, formats := append(self._root, "numFmts"))
            used = (int(each.get("numFmtId", 0)) for each in named(self._root, "numFmt"))
            number = max([_FIRST_OWN_FORMAT - 1, *used]) + 1
            append(formats, "numFmt", numFmtId=str(number), formatCode=code)
            formats.set("count", str(len(formats)))
            self._codes[number] = code
        return next(number for number, known in self._codes.items() if known == code)


class Grid:
    def __init__(self, parts: Parts, sheet: Element) -> None:
        self._sheet = sheet
        self._data = required(sheet, "sheetData")
        self._styles = Styles(parts)
        from_1904 = any(each.get("date1904") in ("1", "true") for each in named(parts.edit(parts.main), "workbookPr"))
        self._day_zero = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        self._new_cell_styles = {
            position: column.get("style", "0")
            for column in sheet.iterfind("{*}cols/{*}col")
            for position in range(int(column.get("min", 1)) - 1, min(int(column.get("max", 0)), 2**14))
        }
        self._rows: dict[int, Element] = {}
        number = 0
        for row in list(children(self._data, "row")):
            number = int(row.get("r", number + 1))
            self._place(row, number)

    def copy_usual_styles(self, numbers: Sequence[int]) -> None:
        """From now on, a new cell gets the style that most cells of its column have in these rows."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for number in numbers:
            for position, cell in _cells(self._rows[number]).items():
                counts[position][cell.get("s", "0")] += 1
        for position, styles in counts.items():
            [(style, times)] = styles.most_common(1)
            if 2 * times > len(numbers):
                self._new_cell_styles[position] = style

    def move(self, moves: RowMoves) -> None:
        rows, self._rows = self._rows, {}
        for number, row in rows.items():
            if (new := moves.row(number)) is None:
                row.clear()  # Otherwise lxml keeps the namespaces of each cell in order, for nothing.
                remove(row)
            elif new == number:
                self._rows[number] = row
            else:
                self._place(row, new)

    def write(self, number: int, values: dict[int, Cell], headings: dict[int, str]) -> None:
        if number not in self._rows:
            self._rows[number] = append(self._data, "row", r=str(number))
        row = self._rows[number]
        row.attrib.pop("spans", "")
        cells = _cells(row)
        for position, value in values.items():
            if position not in cells:
                if value is None and position not in self._new_cell_styles:
                    continue
                cells[position] = append(row, "c", r=cell_name(position, number))
                if (style := self._new_cell_styles.get(position, "0")) != "0":
                    cells[position].set("s", style)
            self._set(cells[position], value, headings[position], number)
        if list(cells) != sorted(cells):
            for index, position in enumerate(sorted(cells)):
                row.insert(index, cells[position])

    def finish(self, table: Area) -> None:
        """Puts new rows in their places, and has the sheet's stated size include the table."""
        if list(self._rows) != sorted(self._rows):
            self._data[:] = [self._rows[number] for number in sorted(self._rows)]
        last_cells = (row[-1].get("r", "") for row in self._rows.values() if len(row))
        right = max([table.right, *(_position(name) for name in last_cells if name)])
        for dimension in children(self._sheet, "dimension"):
            dimension.set("ref", area_name(Area(1, 0, max([table.bottom, *self._rows]), right)))

    def _place(self, row: Element, number: int) -> None:
        row.set("r", str(number))
        for position, cell in _cells(row).items():
            cell.set("r", cell_name(position, number))
        self._rows[number] = row

    def _set(self, cell: Element, value: Cell, heading: str, number: int) -> None:
        del cell[:]
        for key in ("t", "vm", "cm"):
            cell.attrib.pop(key, "")
        moment = value.moment if isinstance(value, DateText) else value
        earliest = max(FIRST_DATE, self._day_zero)
        if isinstance(moment, datetime) and earliest <= (local := moment.replace(tzinfo=None)) <= LAST_DATE:
            code = "yyyy-mm-dd" if local.time() == time.min else "yyyy-mm-dd hh:mm:ss"
            self._set_number(cell, (local - self._day_zero) / timedelta(days=1), code)
        elif isinstance(value, bool):
            cell.set("t", "b")
            append(cell, "v").text = str(int(value))
        elif isinstance(value, float) and math.isfinite(value):
            self._set_number(cell, value, "General")
        elif text := str(cell_text(value)):
            check_cell_text(text, heading, number)
            cell.set("t", "inlineStr")
            held = append(append(cell, "is"), "t")
            held.text = stored_string(text)
            if text != " ".join(text.split()):
                held.set(_SPACE, "preserve")

    def _set_number(self, cell: Element, number: float, code: str) -> None:
        if (style := self._styles.suited(cell.get("s", "0"), code)) != cell.get("s", "0"):
            cell.set("s", style)
        append(cell, "v").text = repr(number).removesuffix(".0").upper()


def _cells(row: Element) -> dict[int, Element]:
    cells, position = {}, -1
    for cell in children(row, "c"):
        position = _position(name) if (name := cell.get("r")) else position + 1
        cells[position] = cell
    return cells


def _position(name: str) -> int:
    return column_position(name.rstrip("0123456789"))


def _content(style: Element) -> list[object]:
    return [(each.tag, sorted(each.items())) for each in style.iter()]


def _plain_styles(parts: Parts) -> Element:
    root, _ = parts.add_part("styles", "styles", "styleSheet")
    append(append(root, "fonts"), "font")
    append(append(root, "fills"), "fill")
    append(append(root, "borders"), "border")
    append(append(root, "cellXfs"), "xf", numFmtId="0", fontId="0", fillId="0", borderId="0")
    return root
