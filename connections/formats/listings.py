"""The lines that programs print around a table's records: rules, frames, counts and headers that come again."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.artefacts import formula_text
from connections.formats.headers import Cells, heading_key, is_blank
from connections.formats.records import FormatError
from connections.formats.tables import joined_bytes

NO_RECORDS = "rows that are no records"

TYPE_LINE = re.compile(r'"?#TYPE [\w:]+[.+][^\s,;]*"?(?:[,;\t ]*|(?<=[\w\]]), .*\]\])')
"""What Windows PowerShell's Export-Csv writes above the header."""
SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*', re.IGNORECASE)
_COUNT_LINE = re.compile(r"\(\d+ rows?(?:\(s\))?(?: affected)?\)|\d+ rows? selected\.")
_RULE = re.compile(r"[-=+|: \t]*")
_MAY_BE_NO_RECORD = r"^\s*(?:[+|:]?(?:--|==)|#TYPE |sep=|\(\d+ row|\d+ rows? selected)"
_may_be_no_record = re.compile(_MAY_BE_NO_RECORD).match
_HEADINGS_WATCHED = 30
_HEADING_CHARACTERS = 40


def is_rule(line: str) -> bool:
    return ("---" in line or "===" in line) and bool(_RULE.fullmatch(line.strip()))


def is_count(line: str) -> bool:
    """Whether it is the line with which sqlcmd, psql or SQL*Plus ends a result."""
    return bool(_COUNT_LINE.fullmatch(line.strip()))


def is_framed(lines: Sequence[str]) -> bool:
    """Whether these first lines draw a table with bars and rules, as SAP and the mysql client do."""
    lines = [line.strip() for line in lines if line.strip()]
    at = next((at for at, line in enumerate(lines) if line.count("|") > 1 and not is_rule(line)), None)
    if at is None or not lines[at][0] == lines[at][-1] == "|":
        return False
    return any(map(is_rule, lines[max(at - 1, 0) : at + 2]))


class Listing:
    """Follows the rows under a header, and tells those that are no records.

    The first `kept` rows are all records, because the caller is going to leave out that many by their count.
    """

    def __init__(self, header: Cells, separator: str, *, framed: bool = False, kept: int = 0) -> None:
        self._header = [cell.strip() for cell in header]
        self._keys = _keys(header)
        self._named = [at for at, key in enumerate(self._keys) if key]
        self._headings = set(self._keys) - {""}
        self._any_heading = _any_of([self._header[at] for at in self._named[:_HEADINGS_WATCHED]])
        self._separator = separator
        self._framed = framed
        self._kept = kept
        self._is_under_header = bool(header)
        self._is_outside_frame = False

    def are_all_records(self, columns: Sequence[pa.Array]) -> bool:
        """A quick look at many rows, given as columns. If it says no, they must be shown to `is_record`."""
        if self._framed or len(columns) <= max(self._named[:2], default=0):
            return False
        if self._is_under_header and (columns[0][0].as_py() or "-").strip() in ("", "-", "--", "=", "=="):
            return False
        first_bytes = joined_bytes(columns[0])
        if any(mark in first_bytes for mark in b"-=#( ") and _has(columns[0], _MAY_BE_NO_RECORD):
            return False
        if self._named and all(_has(columns[at], self._any_heading) for at in self._named[:2]):
            return False
        self._kept = max(0, self._kept - len(columns[0]))
        self._is_under_header = False
        return True

    def is_record(self, cells: Cells, number: int) -> bool:
        """Raises `FormatError` at a header with other columns, whose records would be read under the wrong names."""
        if is_blank(cells):
            return True
        if self._kept:
            self._kept -= 1
            self._is_under_header = False
            return True
        was_under_header, self._is_under_header = self._is_under_header, self._is_header(cells, number)
        if self._is_under_header:
            self._is_outside_frame = False
            return False
        if self._framed:
            return self._is_in_frame(cells)
        if was_under_header and self._underlines(cells):
            return False
        if not _may_be_no_record(cells[0]):
            return True
        line = self._separator.join(cells).strip()
        return not (
            (len(cells) + len(self._named) > 2 and is_rule("".join(cells)))
            or (is_count(cells[0]) and is_blank(cells[1:]))
            or TYPE_LINE.fullmatch(line)
            or SEPARATOR_LINE.fullmatch(line)
        )

    def _is_header(self, cells: Cells, number: int) -> bool:
        if len(self._named) < 2:
            # In a lone column, another letter case may well be a value.
            return [cell.strip() for cell in cells] == self._header
        first, second = self._named[:2]
        if len(cells) <= second or not all(_key(cells[at]) in self._headings for at in (first, second)):
            return False
        keys = _keys(cells)
        if keys == self._keys:
            return True
        named = [key for key in keys if key]
        if len(set(named)) == len(named) and 2 * len(self._headings.intersection(named)) > len(self._named):
            raise FormatError(
                "This line is a second header, with other columns or another order. "
                "Keep the exports as separate files, and read them together with `files: all`.",
                number,
            )
        return False

    def _underlines(self, cells: Cells) -> bool:
        rule = "".join(cells).strip()
        as_long_as_headings = [len(cell.strip()) for cell in cells] == [len(cell) for cell in self._header]
        if not _RULE.fullmatch(rule) or not rule.startswith(("-", "=")):
            return False
        return as_long_as_headings or any(map(is_rule, cells))

    def _is_in_frame(self, cells: Cells) -> bool:
        """Between the rule that closes one page and the frame of the next stand only titles."""
        line = "|".join(cells).strip()
        if is_rule(line):
            self._is_outside_frame = not line.startswith("|")
            return False
        if line.startswith("|"):
            self._is_outside_frame = False
        return len(cells) > 2 or not (self._is_outside_frame or is_count(line))


def _key(cell: str) -> str:
    return heading_key(formula_text(cell.strip()))


def _keys(cells: Cells) -> list[str]:
    keys = list(map(_key, cells))
    while keys and not keys[-1]:
        keys.pop()
    return keys


def _any_of(headings: Sequence[str]) -> str:
    """A regular expression for these headings in any letter case and spacing."""
    spaces = r"[\s\pZ]*"
    forms = []
    for heading in headings:
        letters = [rf"\x{{{ord(letter):x}}}" for letter in formula_text(heading) if not letter.isspace()]
        ending = '"?$' if len(letters) <= _HEADING_CHARACTERS else ""
        forms.append(spaces.join([*letters[:_HEADING_CHARACTERS], ending]))
    return f'^(?:=")?{spaces}(?i:{"|".join(forms)})'


def _has(column: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, pattern)).as_py())
