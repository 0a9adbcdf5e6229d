"""Changing one sheet of a workbook, and keeping all the rest."""

import io
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import xlsxwriter

from connections.drivers.rewriting import Merge, replacing
from connections.drivers.workbook.attachments import Attachments
from connections.drivers.workbook.cells import Grid
from connections.drivers.workbook.moves import RowMoves
from connections.drivers.workbook.parts import Parts, named
from connections.drivers.workbook.survey import check_sheet, clear_unused_strings, survey_sheets
from connections.errors import AccessError
from connections.files import InputFile
from connections.formats.excel import ExcelReader
from connections.formats.excel_writer import MAX_ROWS
from connections.formats.headers import heading_key
from connections.formats.records import MAX_COLUMNS, Opener, UnreadableCell
from connections.formats.text import Cell
from connections.formats.workbooks.opening import open_workbook
from connections.formats.workbooks.package import open_package
from connections.formats.workbooks.sheets import Area, SheetRow, area_named, cell_name
from connections.formats.workbooks.values import ShownNumber
from connections.formats.workbooks.xlsx import XlsxWorkbook
from connections.tables import Change

_WRITABLE = (".xlsx", ".xlsm")
_ONLY_XLSX = "Only .xlsx and .xlsm workbooks can be written. Save it as .xlsx, and change the connection's path."


def check_workbook_writable(path: Path) -> None:
    if path.suffix.lower() not in _WRITABLE:
        raise AccessError(f"{path.name} can be read but not written. {_ONLY_XLSX}")


def write_sheet(path: Path, name: str, header_row: int | None, change: Change) -> None:
    may_create = change.operation in ("upsert", "replace")
    if not may_create and not (path.exists() and _has_sheet(InputFile.at(path), name)):
        return
    with replacing(path) as output:
        file = InputFile.at(path) if path.exists() else None
        opener = _existing_workbook(file, name) if file else _new_workbook(path, name)
        with open_package(opener) as package:
            parts = Parts(package)
            _change_workbook(parts, opener, path.name, name, header_row, change)
            parts.save(output)
        if file:
            file.check_unchanged()


def _has_sheet(file: InputFile, name: str) -> bool:
    return any(sheet.name.casefold() == name.casefold() for sheet in open_workbook(file.open).sheets)


def _existing_workbook(file: InputFile, name: str) -> Opener:
    workbook = open_workbook(file.open)
    if not isinstance(workbook, XlsxWorkbook):
        raise AccessError(f"{file.name} is in another format than its name says. {_ONLY_XLSX}")
    if any(sheet.name != name and sheet.name.casefold() == name.casefold() for sheet in workbook.sheets):
        raise AccessError(f'A sheet differs from "{name}" only in letter case. Name the table as the sheet is.')
    return file.open


def _new_workbook(path: Path, name: str) -> Opener:
    if path.suffix.lower() == ".xlsm":
        raise AccessError(f"There is no {path.name}, and a new workbook has no macros. End the path with .xlsx.")
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        workbook.add_worksheet(name)
    return lambda: io.BytesIO(file.getvalue())


def _change_workbook(
    parts: Parts, opener: Opener, file_name: str, name: str, header_row: int | None, change: Change
) -> None:
    others = survey_sheets(parts, file_name)
    own = others.pop(name, None)
    if own is None:
        parts.add_sheet(name)
    sheets = parts.sheets()
    reader = None
    if own and own.has_values:
        reader = ExcelReader(opener, sheet=name, header_row=header_row, trim=False)
    referring = [sheets[other] for other, survey in others.items() if survey.has_references]
    _change_sheet(parts, name, reader, reader.header_row if reader else header_row or 1, change, referring)
    clear_unused_strings(parts, sheets[name], others.values())


def _change_sheet(
    parts: Parts, name: str, reader: ExcelReader | None, header: int, change: Change, referring_sheets: list[str]
) -> None:
    sheet = parts.edit(parts.sheets()[name])
    stored = reader.positions if reader else []
    merge = Merge(list(reader.columns) if reader else [], change)
    merged = (area_named(each.get("ref", "")) for each in named(sheet, "mergeCell"))
    edge = max([-1, *stored, *(area.right for area in merged if area.bottom >= header)]) + 1
    new_headings = dict(enumerate(merge.headings[len(stored) :], edge))
    positions = [*stored, *new_headings]
    if max(positions, default=0) >= MAX_COLUMNS:
        raise AccessError(f"A sheet with more than {MAX_COLUMNS:,} columns could not be read again. Write fewer.")
    headings = dict(zip(positions, merge.headings, strict=True))
    key_names = set(map(heading_key, change.keys))
    keys = {position for position in stored if heading_key(headings[position]) in key_names}

    grid = Grid(parts, sheet)
    grid.write(header, dict(new_headings), headings)
    numbers, removed = [], []
    overwritten: dict[str, str] = {}
    for row in reader.table_rows() if reader else ():
        numbers.append(row.number)
        if (outcome := _outcome(merge, row, stored, keys)) is None:
            removed.append(row.number)
        elif cells := {positions[at]: cell for at, cell in outcome.items() if not _holds(row, positions[at], cell)}:
            grid.write(row.number, cells, headings)
            overwritten |= {cell_name(position, row.number): row.cells.get(position, "") for position in cells}
    grid.copy_usual_styles(numbers)

    old_last = max(numbers, default=header)
    last = old_last - len(removed)
    grid.move(RowMoves(header, old_last, removed, last))
    for addition in merge.additions():
        last += 1
        if last > MAX_ROWS:
            raise AccessError(f"An Excel sheet holds at most {MAX_ROWS:,} rows. Write to a CSV connection instead.")
        grid.write(last, {positions[at]: cell for at, cell in addition.items()}, headings)
    grid.finish(Area(header, 0, last, max(positions, default=0)))

    moves = RowMoves(header, old_last, removed, last)
    check_sheet(parts, name, moves)
    attachments = Attachments(parts, name, moves)
    attachments.move_links(overwritten)
    attachments.follow_rows(new_headings, referring_sheets)


def _outcome(merge: Merge, row: SheetRow, positions: Sequence[int], keys: set[int]) -> dict[int, Cell] | None:
    """A key of 42, as a line that declares it a Number has it, also finds the cell that shows 00042."""
    cells = {position: row.cells.get(position, "") for position in positions}
    numbers = {position: cell for position in keys if isinstance(cell := cells[position], ShownNumber)}
    for spellings in product(*(dict.fromkeys([str(cell), cell.plain, cell.exact]) for cell in numbers.values())):
        respelt = cells | dict(zip(numbers, spellings, strict=True))
        if (outcome := merge.outcome(list(respelt.values()))) != {}:
            return outcome
    return {}


def _holds(row: SheetRow, position: int, value: Cell) -> bool:
    """Whether a cell already reads as a text, so that it can stay the number, date or styled text that it is."""
    old = row.cells.get(position, "")
    return not isinstance(old, UnreadableCell) and type(value) in (str, type(None)) and old == (value or "")
