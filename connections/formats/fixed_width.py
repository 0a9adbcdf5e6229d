"""Text files whose columns are at fixed positions."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from connections.formats.decoding import check_encoding, text_blocks
from connections.formats.headers import Header
from connections.formats.records import BadRecord, FormatError, Opener, Rows
from connections.formats.tables import Row, records_from_rows


class FixedWidthReader:
    """Reads columns given as (name, start from 1, width), in characters. Text between them is filler."""

    unit = "line"

    def __init__(
        self,
        opener: Opener,
        *,
        columns: Sequence[tuple[str, int, int]],
        encoding: str = "utf-8",
        skip_lines: int = 0,
        trim: bool = True,
    ) -> None:
        if not columns or any(not name.strip() or start < 1 or width < 1 for name, start, width in columns):
            raise FormatError("Each of the `columns` needs a name, a `start` from 1 and a `width` of 1 or more.")
        check_encoding(encoding)
        ordered = sorted(columns, key=lambda column: column[1])
        self._header = Header([name for name, _, _ in ordered], origin="`columns`")
        self._spans = [(start - 1, start - 1 + width) for _, start, width in ordered]
        self._end = max(end for _, end in self._spans)
        self._opener = opener
        self._encoding = encoding
        self._skip_lines = skip_lines
        self._trim = trim

    @property
    def columns(self) -> Mapping[str, bool]:
        return self._header.columns

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        rows = (
            self._row(number, line.rstrip("\r\n"))
            for block in text_blocks(self._opener, self._encoding, skip_lines=self._skip_lines)
            for number, line in enumerate(block.lines(), block.number)
            if not line.isspace()
        )
        return records_from_rows(self._header, rows, trim=self._trim)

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
