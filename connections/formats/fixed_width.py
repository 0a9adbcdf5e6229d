"""Text files whose columns are at fixed positions."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from connections.formats.artefacts import ERROR_CELLS, TYPE_NAMES, plain_rows
from connections.formats.decoding import check_encoding, text_blocks, without_seams
from connections.formats.headers import TOP_ROWS, Header
from connections.formats.listings import NO_RECORDS, is_count, is_rule
from connections.formats.records import BadRecord, FormatError, Opener, Rows
from connections.formats.signatures import refuse_all_but_text
from connections.formats.tables import Row, records_from_rows


class FixedWidthReader:
    """Reads columns given as (name, start from 1, width), in characters. Text between them is filler.

    Rules, counts of rows, and skipped lines that come again are no records, unless they are among the first `skip`,
    which the caller will leave out.
    """

    unit = "line"

    def __init__(
        self,
        opener: Opener,
        *,
        columns: Sequence[tuple[str, int, int]],
        encoding: str = "utf-8",
        skip_lines: int = 0,
        trim: bool = True,
        skip: int = 0,
    ) -> None:
        if not columns or any(not name.strip() or start < 1 or width < 1 for name, start, width in columns):
            raise FormatError("Each of the `columns` needs a name, a `start` from 1 and a `width` of 1 or more.")
        check_encoding(encoding)
        refuse_all_but_text(opener)
        ordered = sorted(columns, key=lambda column: column[1])
        self._header = Header([name for name, _, _ in ordered], origin="`columns`")
        self._spans = [(start - 1, start - 1 + width) for _, start, width in ordered]
        self._end = max(end for _, end in self._spans)
        self._opener = opener
        self._encoding = encoding
        self._skip_lines = skip_lines
        self._trim = trim
        self._skip = skip
        self.corrections: set[str] = set()

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        batches = records_from_rows(self._header, self._rows(), trim=self._trim)
        return plain_rows(batches, [TYPE_NAMES, ERROR_CELLS], self.corrections)

    def _rows(self) -> Iterator[Row | BadRecord]:
        heading_lines: set[str] = set()
        kept = self._skip
        for block in text_blocks(self._opener, self._encoding):
            if block.has_seams:
                self.corrections.add(NO_RECORDS)
            for number, line in enumerate(map(without_seams, block.lines()), block.number):
                if not (text := line.strip()):
                    continue
                if number <= self._skip_lines:
                    if number <= TOP_ROWS:
                        heading_lines.add(text)
                elif not kept and (text in heading_lines or is_rule(text) or is_count(text)):
                    self.corrections.add(NO_RECORDS)
                else:
                    kept = max(0, kept - 1)
                    yield self._row(number, line.rstrip("\r\n"))

    def _row(self, number: int, line: str) -> Row | BadRecord:
        # Only the length of a line shows whether its writer counted a tab or a separate accent as one position.
        if len(line) != self._end:
            if "\t" in line.rstrip():
                return BadRecord(number, "A tab makes the positions of the columns uncertain.")
            composed = unicodedata.normalize("NFC", line)
            if len(composed) == self._end:
                line = composed
            elif composed != line and self._values(composed) != self._values(line):
                return BadRecord(number, "An accent stored apart from its letter makes the positions uncertain.")
        if line[self._end :].strip():
            return BadRecord(number, f"{len(line.rstrip())} characters, but the last column ends at {self._end}.")
        return number, [line[start:end] for start, end in self._spans if start < len(line)], ()

    def _values(self, line: str) -> list[str]:
        return [unicodedata.normalize("NFC", line[start:end].strip()) for start, end in self._spans]
