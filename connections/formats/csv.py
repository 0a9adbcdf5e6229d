"""CSV files as people save them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from connections.formats.csv_syntax import Dialect, Record, Scanner
from connections.formats.decoding import BLOCK_BYTES, Block, text_blocks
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
from connections.formats.records import BadRecord, FormatError, Opener, Rows
from connections.formats.tables import Row, records_from_columns, records_from_rows

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?:[\r\n]|$)', re.IGNORECASE)
_TOP_BYTES = 2**16


class CsvReader:
    """Reads a CSV file. `columns` names those of a file with no header; `expected` helps to find a header."""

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
        block_bytes: int = BLOCK_BYTES,
    ) -> None:
        self._opener = opener
        self._encoding = encoding
        self._block_bytes = block_bytes
        self._skip_lines = 0
        start = next(self._blocks(_TOP_BYTES), None)
        stated = _SEPARATOR_LINE.match(start.text) if start else None
        self._skip_lines = max(skip_lines, 1 if stated else 0)
        separator = separator or (stated[1] if stated else "")
        _check_marks(separator, quote)
        dialects = [Dialect(mark, quote, trim) for mark in separator or _SEPARATORS if mark != quote]
        tops = {dialect: self._top(dialect) for dialect in dialects}
        if columns:
            self._header = Header(columns, origin="`columns`")
            if not self._header.width:
                raise FormatError("No column has a name. Give the names in `columns`.")
            self._dialect = _dialect_without_header(tops, columns)
        else:
            self._dialect, record = _dialect_and_header(tops, expected)
            self._header = Header(record.cells, record.first)
            self._skip_lines = record.last
            self.header_line = record.first
        self.separator = self._dialect.separator

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        header, trim = self._header, self._dialect.trim
        scanner = Scanner(self._blocks(self._block_bytes), self._dialect, header.width)
        for block in scanner.blocks():
            arrays = self._dialect.columns(block)
            if arrays and (rows := records_from_columns(header, arrays, block.number, trim=trim)) is not None:
                yield from rows
            else:
                yield from records_from_rows(header, map(self._row, scanner.records(block)), trim=trim)

    def _blocks(self, size: int) -> Iterator[Block]:
        return text_blocks(self._opener, self._encoding, skip_lines=self._skip_lines, size=size)

    def _top(self, dialect: Dialect) -> list[Record]:
        scanner = Scanner(self._blocks(_TOP_BYTES), dialect)
        records = (record for block in scanner.blocks() for record in scanner.records(block))
        return list(islice((record for record in records if not is_blank(record.cells)), TOP_ROWS))

    def _row(self, record: Record) -> Row | BadRecord:
        first, last, cells, fault = record
        if reason := fault or self._header.surplus(cells):
            return BadRecord(first, reason if first == last else f"{reason[:-1]} (lines {first} to {last}).")
        return first, cells, ()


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
