"""Writing records as CSV, JSON Lines or Excel."""

import codecs
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from typing import BinaryIO, Protocol

from connections.formats.decoding import check_encoding
from connections.formats.excel_writer import ExcelWriter
from connections.formats.records import FormatError
from connections.formats.text import Cell, cell_text, instant_text, number_text

__all__ = ["Cell", "CsvWriter", "Writer", "open_writer", "without_formula"]

_LINES_AT_ONCE = 1_000
# A lone sign or a signed number is no formula, and an apostrophe would spoil it for other programs.
_FORMULA = re.compile(r"[\t\r\n]|\s*(?:[=@＝＠]|[-+－＋](?!(?:[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?)?\Z))")
_json_string = json.JSONEncoder(ensure_ascii=False).encode


class Writer(Protocol):
    def write(self, rows: Iterable[Sequence[Cell]]) -> None:
        """Adds records, with a cell for each heading. Dates are aware, and already in the wanted zone."""

    def close(self) -> None:
        """Finishes the content and leaves the file open."""

    def abort(self) -> None:
        """Frees temporary files. It is safe after `close` and after any failure."""


def open_writer(
    suffix: str,
    file: BinaryIO,
    headings: Sequence[str],
    *,
    separator: str = ",",
    encoding: str = "utf-8",
    escape_formulas: bool = True,
) -> Writer:
    """Starts a file in the format that its suffix names."""
    if repeated := [name for name, count in Counter(headings).items() if count > 1]:
        raise FormatError(f'The heading "{repeated[0]}" is repeated. Give each of the `columns` a name of its own.')
    match suffix.lower():
        case ".csv":
            return CsvWriter(file, encoding, headings, separator, escape_formulas)
        case ".jsonl":
            return _JsonLinesWriter(file, encoding, headings)
        case ".xlsx":
            return ExcelWriter(file, headings)
    raise FormatError(f'A "{suffix}" file cannot be written. End `path` with .csv, .xlsx or .jsonl.')


def without_formula(text: str) -> str:
    """The text, with a leading apostrophe if a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) else text


class _TextWriter:
    def __init__(self, file: BinaryIO, encoding: str) -> None:
        check_encoding(encoding)
        self._file = file
        self._encoding = encoding
        self._encoder = codecs.getincrementalencoder(encoding)()
        self._lines = 0

    def close(self) -> None:
        self._file.write(self._encoder.encode("", final=True))
        self._file.flush()

    def abort(self) -> None:
        pass

    def _write_lines(self, lines: Iterable[str]) -> None:
        lines = iter(lines)
        while text := "".join(islice(lines, _LINES_AT_ONCE)):
            try:
                self._file.write(self._encoder.encode(text))
            except UnicodeEncodeError as error:
                character = error.object[error.start]
                raise FormatError(
                    f"The encoding {self._encoding} has no {character!r} (U+{ord(character):04X}). "
                    "Change the value, or set `encoding` to one that has it.",
                    self._lines + error.object.count("\n", 0, error.start) + 1,
                ) from None
            self._lines += text.count("\n")


class CsvWriter(_TextWriter):
    """Writes `top` as it is, and then the header."""

    def __init__(
        self,
        file: BinaryIO,
        encoding: str,
        headings: Sequence[str],
        separator: str,
        escape: bool,
        top: str = "",
        line_end: str = "\n",
    ) -> None:
        if len(separator) != 1 or separator in '"\r\n':
            raise FormatError(f"{separator!r} cannot be the separator. Set `separator` to one character.")
        super().__init__(file, encoding)
        self._separator = separator
        self._escape = escape
        # Python's csv module leaves a CR unquoted when lines end in LF.
        self._needs_quotes = re.compile(f'["\r\n{re.escape(separator)}]').search
        self._line_end = line_end
        self._write_lines([top])
        self.write([headings])

    def write(self, rows: Iterable[Sequence[Cell]]) -> None:
        self._write_lines((self._separator.join(map(self._cell, row)) or '""') + self._line_end for row in rows)

    def _cell(self, cell: Cell) -> str:
        text = cell if isinstance(cell, str) else cell_text(cell)
        if self._escape and not isinstance(cell, float):
            text = without_formula(text)
        return '"' + text.replace('"', '""') + '"' if self._needs_quotes(text) else text


class _JsonLinesWriter(_TextWriter):
    def __init__(self, file: BinaryIO, encoding: str, headings: Sequence[str]) -> None:
        super().__init__(file, encoding)
        self._keys = [_json_string(heading) for heading in headings]

    def write(self, rows: Iterable[Sequence[Cell]]) -> None:
        self._write_lines(map(self._line, rows))

    def _line(self, row: Sequence[Cell]) -> str:
        members = [f"{key}: {_json(cell)}" for key, cell in zip(self._keys, row, strict=True) if not _is_empty(cell)]
        return "{" + ", ".join(members) + "}\n"


def _is_empty(cell: Cell) -> bool:
    return all(map(_is_empty, cell)) if isinstance(cell, list) else cell is None or cell == ""


def _json(cell: Cell) -> str:
    if isinstance(cell, list):
        return f"[{', '.join(map(_json, cell))}]"
    if isinstance(cell, datetime):
        return f'"{instant_text(cell)}"'
    if isinstance(cell, float):
        return number_text(cell) if math.isfinite(cell) else f'"{number_text(cell)}"'
    return _json_string(cell)
