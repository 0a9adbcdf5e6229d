"""Changing one sheet of a workbook, and keeping the others and the formatting."""

import math
import zipfile
from collections.abc import Mapping
from datetime import datetime, time
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.worksheet import Worksheet

from connections.drivers.rewriting import Merge, replacing, stored_rows
from connections.errors import AccessError
from connections.files import InputFile
from connections.formats.excel import ExcelReader, sheet_names
from connections.formats.excel_writer import FIRST_DATE, LAST_DATE, MAX_CHARACTERS, MAX_ROWS
from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text
from connections.tables import Change, DateText

_FRAGILE_PARTS = ("xl/drawings/drawing", "xl/charts/", "xl/pivot", "xl/vbaProject", "xl/slicers/")
_ADVICE = "Write to a workbook that holds only data."


def write_sheet(path: Path, name: str, header_row: int | None, change: Change) -> None:
    if change.operation == "delete" and not (path.exists() and name in sheet_names(InputFile.at(path).open)):
        return
    with replacing(path) as output:
        file = InputFile.at(path) if path.exists() else None
        book = _load(file) if file else openpyxl.Workbook()
        if not file:
            book.remove(book.worksheets[0])
        if name not in book.sheetnames and name.casefold() in map(str.casefold, book.sheetnames):
            raise AccessError(f'A sheet differs from "{name}" only in letter case. Name the table as the sheet is.')
        sheet = book[name] if name in book.sheetnames else book.create_sheet(name)
        has_cells = any(value is not None for row in sheet.values for value in row)
        reader = ExcelReader(file.open, sheet=name, header_row=header_row) if file and has_cells else None
        _apply(sheet, reader, header_row or 1, change)
        for each in book.worksheets:
            _keep_digits(each)
        book.save(output)
        if file:
            file.check_unchanged()


def _load(file: InputFile) -> openpyxl.Workbook:
    """openpyxl drops pictures, macros and the results of formulas, so a workbook with any is left alone."""
    sheet_names(file.open)
    with file.open() as stream:
        if any(part.startswith(_FRAGILE_PARTS) for part in zipfile.ZipFile(stream).namelist()):
            raise AccessError(f"{file.name} has charts, pictures or macros, which writing would lose. {_ADVICE}")
        book = openpyxl.load_workbook(stream, rich_text=True)
    for sheet in book.worksheets:
        for row in sheet.iter_rows():
            if formula := next((cell for cell in row if cell.data_type == "f"), None):
                place = f"{sheet.title}!{formula.coordinate}"
                raise AccessError(f"{file.name} has a formula in {place}, whose result writing would lose. {_ADVICE}")
    return book


def _apply(sheet: Worksheet, reader: ExcelReader | None, header_row: int, change: Change) -> None:
    columns = [position + 1 for position in reader.positions] if reader else []
    merge = Merge(list(reader.columns) if reader else [], change)
    stored, edge = len(columns), max(columns, default=0)
    columns += range(edge + 1, edge + 1 + len(merge.headings) - stored)
    last = top = reader.header_row if reader else header_row
    if any(merged.max_row > top for merged in sheet.merged_cells.ranges):
        raise AccessError(f'The sheet "{sheet.title}" has merged cells below its header. Unmerge them.')

    def put(row: int, cells: Mapping[int, Cell]) -> None:
        for at, cell in cells.items():
            _set(sheet, row, columns[at], cell)

    put(top, dict(list(enumerate(merge.headings))[stored:]))
    for number, row in stored_rows(reader) if reader else ():
        if (cells := merge.outcome(row)) is not None:
            last += 1
            if number != last:
                sheet.move_range(CellRange(None, 1, number, columns[-1], number), rows=last - number)
            put(last, cells)
    sheet.delete_rows(last + 1, max(sheet.max_row - last, 0))
    for cells in merge.additions():
        last += 1
        if last > MAX_ROWS:
            raise AccessError(f"An Excel sheet holds at most {MAX_ROWS:,} rows. Write to a CSV connection instead.")
        put(last, cells)


def _set(sheet: Worksheet, row: int, column: int, value: Cell) -> None:
    cell = sheet.cell(row, column)
    moment = value.moment if isinstance(value, DateText) else value
    if isinstance(moment, datetime) and FIRST_DATE <= (local := moment.replace(tzinfo=None)) <= LAST_DATE:
        cell.value = local.date() if local.time() == time.min else local
    elif isinstance(value, bool | float) and math.isfinite(value):
        if cell.is_date:
            cell.number_format = "General"
        cell.value = value
    elif text := str(cell_text(value)):
        if len(text) > MAX_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise FormatError("A value is too long for a cell, or holds a control character. Change it.", row)
        cell.value = text
        cell.data_type = "s"  # Text that starts with = would become a formula.
    else:
        cell.value = None


def _keep_digits(sheet: Worksheet) -> None:
    """openpyxl writes 16 digits of a number, and text as it is."""
    for row in sheet.iter_rows():
        for cell in row:
            if type(cell.value) in (int, float) and float(f"{cell.value:.16g}") != cell.value:
                cell.value = repr(cell.value)
                cell.data_type = "n"
