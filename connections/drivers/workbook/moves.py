"""Where rows end up when some of a table's are removed and others added, and what that does to references."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from connections.formats.excel_writer import MAX_ROWS

_LOST = "#REF!"
_TOKEN = re.compile(
    r"""
    "(?:[^"]|"")*"
    | (?P<sheet>'(?:[^']|'')*'!|(?:\[[^\]]*\])?[\w.]+!)?
      (?P<cells>\$?[A-Za-z]{1,3}\$?[0-9]+(?::\$?[A-Za-z]{1,3}\$?[0-9]+)?|\$?[0-9]+:\$?[0-9]+)(?![\w.(!\[])
    | '(?:[^']|'')*' | \[[^\]]*\] | [\w.]+
    """,
    re.VERBOSE,
)
_ROW = re.compile(r"(\$?)([0-9]+)")


@dataclass(frozen=True)
class RowMoves:
    """The rows of a table close up over those that go, and new ones follow. Rows under the table stay."""

    header: int
    old_last: int
    """The table's last row with a value, which may be the header."""
    removed: list[int]
    """In order."""
    new_last: int

    def row(self, number: int) -> int | None:
        """None for one that is removed."""
        if number > self.old_last:
            return number
        before = bisect_left(self.removed, number)
        return None if self.removed[before : before + 1] == [number] else number - before

    def span(self, top: int, bottom: int) -> tuple[int, int] | None:
        """Where a range of rows ends up. One that held all the table's rows still does, and keeps at least one."""
        if top <= self.header + 1 and bottom >= max(self.old_last, self.header + 1):
            beyond = bottom if bottom > self.old_last else 0
            return top, max(self.new_last, self.header + 1, beyond)
        if top <= self.old_last:
            top -= bisect_left(self.removed, top)
        if bottom <= self.old_last:
            bottom -= bisect_right(self.removed, bottom)
        return (top, bottom) if top <= bottom else None

    def cells(self, name: str, *, grow: bool = True) -> str | None:
        """Where `B2`, `$A$2:$C$9` or `2:9` ends up, or None if all its rows go.

        With `grow`, a single cell stands for its column if the table has only that row.
        """
        rows = rows_of(name)
        if not rows:
            return name
        if len(rows) == 1 and not grow:
            new = self.row(rows[0])
            return None if new is None else _with_rows(name, [new])
        if not (span := self.span(min(rows), max(rows))):
            return None
        return _with_rows(f"{name}:{name}" if len(rows) == 1 and span[0] != span[1] else name, list(span))

    def formula(self, text: str, sheet: str, *, is_on_sheet: bool, origin_moved: int = 0) -> str:
        """A rule's or a name's formula, with its references to `sheet` following their rows.

        A reference with no `$` before its row counts from the first cell of the rule, and moves as that has.
        """

        def follow(match: re.Match[str]) -> str:
            cells, prefix = match["cells"], match["sheet"] or ""
            if not cells:
                return match[0]
            is_ours = _sheet_name(prefix).casefold() == sheet.casefold() if prefix else is_on_sheet
            if all(fixed for fixed, _ in _ROW.findall(cells)):
                return prefix + (self.cells(cells, grow=False) or _LOST) if is_ours else match[0]
            return prefix + _ROW.sub(lambda row: self._moved_end(row, is_ours, origin_moved), cells)

        return _TOKEN.sub(follow, text)

    def place(self, text: str, sheet: str, *, is_on_sheet: bool) -> str:
        """Where a link to a place, such as `People!A5`, leads afterwards."""
        prefix, mark, cells = text.rpartition("!")
        is_ours = _sheet_name(prefix + mark).casefold() == sheet.casefold() if mark else is_on_sheet
        found = _TOKEN.fullmatch(cells)
        return (
            prefix + mark + (self.cells(cells, grow=False) or _LOST) if is_ours and found and found["cells"] else text
        )

    def _moved_end(self, row: re.Match[str], is_ours: bool, origin_moved: int) -> str:
        number = int(row[2])
        if not row[1]:
            return str((number + origin_moved - 1) % MAX_ROWS + 1)
        moved = number - bisect_left(self.removed, number) if is_ours and number <= self.old_last else number
        return f"${moved}"


def rows_of(name: str) -> list[int]:
    return [int(number) for _, number in _ROW.findall(name)]


def _with_rows(name: str, rows: list[int]) -> str:
    numbers = iter(rows)
    return _ROW.sub(lambda row: f"{row[1]}{next(numbers)}", name)


def _sheet_name(prefix: str) -> str:
    name = prefix.removesuffix("!")
    return name[1:-1].replace("''", "'") if name.startswith("'") else name
