"""A sheet of a workbook as a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import groupby, islice, repeat
from typing import cast

import pyarrow as pa

from connections.formats.artefacts import TYPE_NAMES, plain_rows
from connections.formats.headers import TOP_ROWS, Header, find_header, match_headings, title_error
from connections.formats.listings import NO_RECORDS, Listing
from connections.formats.records import MAX_COLUMNS, BadRecord, FormatError, Opener, Rows
from connections.formats.tables import Row, records_from_rows
from connections.formats.workbooks.columns import as_table
from connections.formats.workbooks.headings import MAX_HEADER_ROWS, Band, bands
from connections.formats.workbooks.merges import Merges
from connections.formats.workbooks.opening import open_workbook
from connections.formats.workbooks.sheets import Sheet, SheetRow, cell_name
from connections.formats.workbooks.values import ShownNumber, corrections_of
from connections.formats.workbooks.xlsx import PlainRows, XlsxWorkbook

_PLAIN_TEXT = frozenset([str])
_BLOCK_CELLS = 20_000


class ExcelReader:
    """Reads a sheet, by default the first visible one.

    `expected` helps to find the header. In the `typed` columns, a number comes without what its format adds. The
    caller is going to `skip` that many records, so a rule or a repeated header among them counts as one.
    """

    unit = "row"

    def __init__(
        self,
        opener: Opener,
        *,
        sheet: str = "",
        header_row: int | None = None,
        expected: Sequence[str] = (),
        typed: Sequence[str] = (),
        skip: int = 0,
        trim: bool = True,
    ) -> None:
        self._skip = skip
        self._trim = trim
        self._workbook = open_workbook(opener)
        self._sheet = _choose(self._workbook.sheets, sheet)
        self._merges = Merges(self._workbook.merges(self._sheet))
        band = self._find_header(expected) if header_row is None else self._header_at(header_row)
        for row in band.rows:
            _check_calculated(row)
        self._header = Header(band.headings(expected), band.bottom)
        self.header_row = band.bottom
        """The last row, if the header has several."""
        self.positions = list(self._header.positions.values())
        self._named = set(self.positions)
        self._typed = [self._header.positions[name] for name in match_headings(typed, self.columns).values()]
        self._header_merges = band.merges
        self._header_rows = [self._cells(row) for row in Merges(band.merges).spread(band.rows, self.positions)]
        self._corrections = {"headings on several rows"} if len(band.rows) > 1 else set()

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    @property
    def sheets(self) -> list[str]:
        """The sheet that is read, and then the other visible ones."""
        others = (sheet for sheet in self._workbook.sheets if sheet.visible and sheet is not self._sheet)
        return [sheet.name for sheet in (self._sheet, *others)]

    @property
    def corrections(self) -> set[str]:
        """What has been met so far that version 0.1.0 read in another way."""
        return self._corrections | ({"merged cells"} if self._merges.have_filled else set())

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        return plain_rows(self._records(), [TYPE_NAMES], self._corrections)

    def table_rows(self) -> Iterator[SheetRow]:
        """The rows under the header, for a writer. One that cannot be read would be lost, so it is an error."""
        for row in self._merges.spread(self._rows(self.header_row + 1), self.positions):
            if isinstance(found := self._row(row), BadRecord):
                raise FormatError(f"{found.reason} Fix the file, so that it can be rewritten.", row.number)
            yield row

    def _records(self) -> Iterator[Rows | BadRecord]:
        # The lowest first, as an upper row would take it for a header with other columns.
        listings = [Listing(cells, ",", kept=self._skip) for cells in reversed(self._header_rows)]
        for in_bulk, found in groupby(self._data_in_bulk(), lambda each: isinstance(each, PlainRows)):
            if not in_bulk:
                yield from self._one_by_one(cast(Iterable[SheetRow], found), listings)
                continue
            for plain in cast(Iterable[PlainRows], found):
                if records := self._at_once(plain, listings):
                    yield records
                else:
                    yield from self._one_by_one(plain.one_by_one(), listings)

    def _data_in_bulk(self) -> Iterator[SheetRow | PlainRows]:
        """The rows under the header, many at once where they are plain and have no merged cells."""
        if not isinstance(self._workbook, XlsxWorkbook):
            return self._rows(self.header_row + 1)
        found = self._workbook.rows_in_bulk(
            self._sheet,
            self._typed,
            allowed=lambda first, last: first > self.header_row and not self._merges.reach_into(first, last),
        )
        return (each for each in found if isinstance(each, PlainRows) or each.number > self.header_row)

    def _at_once(self, plain: PlainRows, listings: list[Listing]) -> Rows | None:
        """Gives None, and leaves the listings as they were, unless each row is surely a good record or blank."""
        table = as_table(plain.numbers, plain.cells, self._header, trim=self._trim)
        moved_on = list(map(copy, listings))
        if not table or not all(listing.are_all_records(table.by_position) for listing in moved_on):
            return None
        listings[:] = moved_on
        self._corrections.update(*(values.corrections for values in plain.cells.values))
        return table.records

    def _one_by_one(self, sheet_rows: Iterable[SheetRow], listings: Sequence[Listing]) -> Iterator[Rows | BadRecord]:
        rows: Iterator[Row | BadRecord] = map(self._row, self._merges.spread(sheet_rows, self.positions))
        for listing, cells in zip(listings, reversed(self._header_rows), strict=True):
            rows = self._only_records(rows, listing, cells)
        return records_from_rows(self._header, rows, trim=self._trim)

    def _only_records(
        self, rows: Iterator[Row | BadRecord], listing: Listing, header: Sequence[str]
    ) -> Iterator[Row | BadRecord]:
        """Leaves out rules, and this row of the header where it comes again."""
        watched = range(max([at for at, cell in enumerate(header) if cell.strip()][:2], default=0) + 1)
        while block := list(islice(rows, _BLOCK_CELLS // len(header))):
            good = [row[1] for row in block if not isinstance(row, BadRecord)]
            if not good or listing.are_all_records(
                [pa.array([row[at] for row in good], pa.string()) for at in watched]
            ):
                yield from block
                continue
            for row in block:
                if isinstance(row, BadRecord) or listing.is_record(row[1], row[0]):
                    yield row
                else:
                    self._corrections.add(NO_RECORDS)

    def _cells(self, row: SheetRow) -> list[str]:
        return list(map(row.cells.get, range(self._header.width), repeat("")))

    def _rows(self, first: int = 1) -> Iterator[SheetRow]:
        return (row for row in self._workbook.rows(self._sheet) if row.number >= first)

    def _bands(self, first: int = 1) -> list[Band]:
        return list(bands(list(islice(self._rows(first), TOP_ROWS)), self._merges))

    def _header_at(self, number: int) -> Band:
        for band in self._bands(number - MAX_HEADER_ROWS + 1):
            if band.top <= number <= band.bottom:
                return band
        raise FormatError(f'This row of "{self._sheet.name}" is empty. Set `header_row` to the header\'s.', number)

    def _find_header(self, expected: Sequence[str]) -> Band:
        top = self._bands()
        if not top:
            names = _names(self._workbook.sheets)
            raise FormatError(f'The sheet "{self._sheet.name}" is empty. Check the file, or set `sheet`. {names}')
        at = find_header([band.headings(expected)[:MAX_COLUMNS] for band in top], expected)
        # Only a merged title is certain to be one.
        if not expected and (titles := [band for band in top[:at] if not band.is_merged_title]):
            raise title_error(titles[0].top, top[at].bottom, "row", f"set `header_row` to {top[at].bottom}")
        return top[at]

    def _row(self, row: SheetRow) -> Row | BadRecord:
        _check_calculated(row)
        if surplus := [position for position in row.cells.keys() - self._named if row.cells[position].strip()]:
            shares = any(min(surplus) in area.positions for area in self._header_merges)
            lack = "shares a merged heading with another column" if shares else "no heading"
            return BadRecord(row.number, f"Cell {cell_name(min(surplus), row.number)} has a value but {lack}.")
        cells, native = self._cells(row), row.native
        if not _PLAIN_TEXT.issuperset(map(type, cells)):
            for position in self._typed:
                if isinstance(cell := cells[position], ShownNumber):
                    cells[position], native = cell.unformatted(), [*native, position]
            self._corrections |= corrections_of(cells)
        return row.number, cells, native


def sheet_names(opener: Opener) -> list[str]:
    """The names of a workbook's visible sheets, in order."""
    return [sheet.name for sheet in open_workbook(opener).sheets if sheet.visible]


def _choose(sheets: Sequence[Sheet], name: str) -> Sheet:
    for sheet in sheets:
        if sheet.name.strip().casefold() == name.strip().casefold() if name else sheet.visible:
            return next((exact for exact in sheets if exact.name == name), sheet)
    missing = f'sheet "{name}"' if name else "visible sheet"
    raise FormatError(f"There is no {missing}. Check the file, or set `sheet`. {_names(sheets)}")


def _names(sheets: Sequence[Sheet]) -> str:
    return "Sheets found: " + (", ".join(f'"{sheet.name}"' for sheet in sheets) or "none") + "."


def _check_calculated(row: SheetRow) -> None:
    if row.uncalculated is not None:
        raise FormatError(
            f"Cell {cell_name(row.uncalculated, row.number)} has a formula with no stored result. "
            "Open the workbook in Excel and save it, so that its formulas are calculated.",
            row.number,
        )
