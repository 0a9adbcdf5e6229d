"""CSV files as people save them, and as programs print them."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, islice, pairwise
from weakref import WeakKeyDictionary

import pyarrow as pa

from collectorweb.overlap import in_parallel
from connections.formats import directory
from connections.formats.artefacts import (
    ERROR_CELLS,
    FORMULA_CELLS,
    FORMULA_HEADINGS,
    HEXADECIMAL_CELLS,
    TYPE_NAMES,
    formula_text,
    plain_rows,
)
from connections.formats.csv_syntax import Dialect, Record, Scanner
from connections.formats.decoding import BLOCK_BYTES, Block, text_blocks, without_seams
from connections.formats.headers import (
    TOP_ROWS,
    Cells,
    Header,
    count_expected,
    find_header,
    fits,
    is_blank,
    title_error,
)
from connections.formats.listings import NO_RECORDS, SEPARATOR_LINE, TYPE_LINE, Listing, is_framed, is_rule
from connections.formats.records import BadRecord, FormatError, Opener, Rows
from connections.formats.signatures import refuse_all_but_text
from connections.formats.tables import Row, records_from_columns, records_from_rows

_SEPARATORS = ",;\t|"
_TOP_BYTES = 2**16
_Split = tuple[list[pa.Array] | None, list[Rows] | None]
"""The columns of a block and its records, as far as it is regular enough to be read whole."""


class CsvReader:
    """Reads a CSV file. `columns` names those of a file with no header; `expected` helps to find a header.

    The caller will leave out the first `skip` rows, so a rule among them is given like a record. With `verbatim`, every
    row, column and cell is given as it is written.
    """

    unit = "line"
    header_line = 0

    def __init__(
        self,
        opener: Opener,
        *,
        encoding: str = "utf-8",
        separator: str = "",
        quote: str = '"',
        skip_lines: int = 0,
        columns: Sequence[str] = (),
        expected: Sequence[str] = (),
        trim: bool = True,
        skip: int = 0,
        verbatim: bool = False,
        block_bytes: int = BLOCK_BYTES,
    ) -> None:
        refuse_all_but_text(opener)
        self._opener = opener
        self._encoding = encoding
        self._block_bytes = block_bytes
        self._skip = skip
        self._verbatim = verbatim
        self.corrections: set[str] = set()
        self._skip_lines = 0
        start = next(self._blocks(_TOP_BYTES), None)
        lines = start.lines() if start else []
        stated, preamble = _preamble(lines)
        self._skip_lines = max(skip_lines, preamble)
        separator = separator or stated
        _check_marks(separator, quote)
        self.is_framed = not columns and separator in ("", "|") and is_framed(lines[self._skip_lines :][:TOP_ROWS])
        dialects = [Dialect(mark, quote, trim) for mark in separator or _SEPARATORS if mark != quote]
        if columns:
            self._header = Header(columns, origin="`columns`")
            if not self._header.width:
                raise FormatError("No column has a name. Give the names in `columns`.")
            self._dialect = _dialect_without_header({dialect: self._top(dialect) for dialect in dialects}, columns)
            self._header_cells = _replaced_header(lines[preamble:skip_lines], self._dialect, len(columns))
        else:
            if self.is_framed:
                self._dialect = Dialect("|", "", trim=False)
                record = _framed_header(self._top(self._dialect), expected)
            else:
                self._dialect, record = _dialect_and_header({each: self._top(each) for each in dialects}, expected)
            self._header_cells = record.cells
            headings = [cell if verbatim else formula_text(cell) for cell in record.cells]
            if headings != record.cells:
                self.corrections.add(FORMULA_HEADINGS)
            self._header = Header(headings, record.first)
            self._skip_lines = record.last
            self.header_line = record.first
        self._trim = trim
        self.separator = self._dialect.separator

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        header, trim = self._header, self._trim
        kinds = [FORMULA_CELLS, TYPE_NAMES, ERROR_CELLS, *[HEXADECIMAL_CELLS] * directory.is_export(header.columns)]
        kinds = [] if self._verbatim else kinds
        kept = sys.maxsize if self._verbatim else self._skip
        listing = Listing(self._header_cells, self.separator, framed=self.is_framed, kept=kept)
        split_ahead: WeakKeyDictionary[Block, _Split] = WeakKeyDictionary()

        def split(block: Block) -> Block:
            split_ahead[block] = self._split(block)
            return block

        scanner = Scanner(in_parallel(split, self._blocks(self._block_bytes)), self._dialect, header.width)
        for block in scanner.blocks():
            if block.has_seams:
                self.corrections.add(NO_RECORDS)
            arrays, rows = split_ahead.pop(block) if block in split_ahead else self._split(block)
            if arrays and rows is not None and listing.are_all_records(arrays):
                yield from plain_rows(rows, kinds, self.corrections, trim=trim)
            else:
                batches = records_from_rows(header, self._rows(scanner.records(block), listing), trim=trim)
                yield from plain_rows(batches, kinds, self.corrections, trim=trim)

    def _split(self, block: Block) -> _Split:
        arrays = self._dialect.columns(block)
        return arrays, records_from_columns(self._header, arrays, block.number, trim=self._trim) if arrays else None

    def _blocks(self, size: int) -> Iterator[Block]:
        return text_blocks(self._opener, self._encoding, skip_lines=self._skip_lines, size=size)

    def _top(self, dialect: Dialect) -> list[Record]:
        scanner = Scanner(self._blocks(_TOP_BYTES), dialect)
        records = (record for block in scanner.blocks() for record in scanner.records(block))
        return list(islice((record for record in records if not is_blank(record.cells)), TOP_ROWS))

    def _rows(self, records: Iterable[Record], listing: Listing) -> Iterator[Row | BadRecord]:
        for first, last, cells, fault in records:
            if self.is_framed:
                cells = _between_bars(cells, self._header_cells)
            if not fault and not listing.is_record(cells, first):
                self.corrections.add(NO_RECORDS)
            elif reason := fault or self._header.surplus(cells):
                yield BadRecord(first, reason if first == last else f"{reason[:-1]} (lines {first} to {last}).")
            else:
                yield first, cells, ()


def _preamble(lines: Sequence[str]) -> tuple[str, int]:
    """The separator that the file states, if any, and how many of its first lines only describe it."""
    stated, count = "", 0
    for line in (without_seams(line).rstrip("\r\n") for line in lines[:2]):
        if match := SEPARATOR_LINE.fullmatch(line):
            stated = match[1]
        elif not TYPE_LINE.fullmatch(line):
            break
        count += 1
    return stated, count


def _replaced_header(skipped: Sequence[str], dialect: Dialect, width: int) -> Cells:
    """The header among the skipped lines, which `columns` stands in for, and which may come again."""
    scanner = Scanner(iter([Block.of_lines(1, skipped)] if skipped else []), dialect)
    rows = (record.cells for block in scanner.blocks() for record in scanner.records(block))
    return next((cells for cells in rows if len(cells) == width and all(map(str.strip, cells))), ())


def _framed_header(top: Sequence[Record], expected: Sequence[str]) -> Record:
    framed = [record for record in top if len(record.cells) > 2 and not is_rule("|".join(record.cells))]
    return framed[find_header([record.cells for record in framed], expected)]


def _between_bars(cells: list[str], header: Cells) -> list[str]:
    """Nothing in a frame is quoted, so only its position tells a column's bar from one in a value."""
    if len(cells) <= len(header):
        return cells
    line = "|".join(cells)
    bars = [end - 1 for end in accumulate(len(cell) + 1 for cell in header[:-1])]
    if any(line[at : at + 1] != "|" for at in bars):
        return cells
    return [line[start + 1 : end] for start, end in pairwise([-1, *bars, len(line)])]


def _check_marks(separator: str, quote: str) -> None:
    for setting, mark in (("separator", separator), ("quote", quote)):
        if len(mark) > 1 or mark in ("\r", "\n", "\0"):
            raise FormatError(f"{mark!r} cannot be the {setting}. Set `{setting}` to one character.")
    if separator and separator == quote:
        raise FormatError("The separator and the quote are the same. Change `separator` or `quote`.")


def _dialect_and_header(tops: Mapping[Dialect, list[Record]], expected: Sequence[str]) -> tuple[Dialect, Record]:
    if not all(tops.values()):
        raise FormatError("There is no header: the file is empty, or `skip_lines` skips all of it. Check the file.")
    tables = {dialect: top[find_header([record.cells for record in top], expected) :] for dialect, top in tops.items()}
    scores = {
        dialect: (
            count_expected(table[0].cells, expected),
            *_agreement(table, table[0].cells),
            not (dialect.quote and dialect.quote in "".join(table[0].cells)),
        )
        for dialect, table in tables.items()
    }
    dialect = max(scores, key=lambda each: (scores[each], len(tables[each][0].cells)))
    first, header = tops[dialect][0], tables[dialect][0]
    if first.fault and not scores[dialect][0]:
        raise FormatError(f"{first.fault} Fix the header, or set `quote` or `skip_lines`.", first.first)
    if not expected and len(header.cells) > 1 and len(tables[dialect]) > 1:
        _refuse_a_tie(scores, dialect, header.first)
    if not expected and header is not first:
        raise title_error(first.first, header.first, "line", f"set `skip_lines` to {header.first - 1}")
    return dialect, header


def _dialect_without_header(tops: Mapping[Dialect, list[Record]], columns: Cells) -> Dialect:
    scores = {dialect: _agreement(top, columns) for dialect, top in tops.items()}
    dialect = max(scores, key=scores.__getitem__)
    if scores[dialect][0]:
        _refuse_a_tie(scores, dialect, tops[dialect][0].first)
        return dialect
    # Every row has surplus values, which only the right separator brings to light.
    return max(tops, key=lambda each: sum(len(record.cells) > 1 for record in tops[each]))


def _agreement(records: Sequence[Record], headings: Cells) -> tuple[int, int]:
    """Counts the records that the separator splits into no more than the headings, and into exactly as many."""
    widths = [len(record.cells) for record in records if len(record.cells) > 1 and fits(record.cells, headings)]
    return (len(widths), widths.count(len(headings))) if len(headings) > 1 else (0, 0)


def _refuse_a_tie(scores: Mapping[Dialect, tuple[int, ...]], best: Dialect, number: int) -> None:
    marks = [repr(dialect.separator) for dialect, score in scores.items() if score == scores[best]]
    if len(marks) > 1:
        raise FormatError(f"The separator could be {' or '.join(marks)}. Set `separator`.", number)
