"""What a workbook of any format gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol

from connections.formats.records import MAX_CELL_CHARACTERS, FormatError

SHEET_COLUMNS = 16_384
SHEET_ROWS = 2**31
DAMAGED = "The workbook is damaged or was cut short. Copy it or save it again."
PROTECTED = "The workbook is protected by a password. Save it with none."


@dataclass(frozen=True)
class Sheet:
    name: str
    visible: bool
    part: str
    """Where its format keeps it."""


class Area(NamedTuple):
    """A rectangle of cells, edges included. Rows count from 1 and positions from 0."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def positions(self) -> range:
        return range(self.left, self.right + 1)


@dataclass(slots=True)
class SheetRow:
    """The cells of a row that are not empty, by position from 0."""

    number: int
    cells: dict[int, str] = field(default_factory=dict)
    native: list[int] = field(default_factory=list)
    """The positions of the real numbers and dates."""
    uncalculated: int | None = None
    """The position of a formula whose result the file does not hold."""
    characters: int = 0

    def add(self, position: int, text: str, native: bool) -> None:
        if not text:
            return
        if position >= SHEET_COLUMNS or position in self.cells:
            raise ValueError("a cell is out of place")
        self.characters += len(text)
        if self.characters > MAX_CELL_CHARACTERS:
            raise FormatError(f"The row is longer than {MAX_CELL_CHARACTERS:,} characters. Shorten it.", self.number)
        self.cells[position] = text
        if native:
            self.native.append(position)

    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells.values()))

    def following(self, number: int) -> "SheetRow":
        """An empty row further down."""
        if not self.number < number < SHEET_ROWS:
            raise ValueError("the rows are out of order")
        return SheetRow(number)


class Workbook(Protocol):
    @property
    def sheets(self) -> Sequence[Sheet]: ...

    def rows(self, sheet: Sheet) -> Iterator[SheetRow]:
        """Reads the rows that hold more than spaces."""

    def merges(self, sheet: Sheet) -> list[Area]:
        """The merged cells."""


def column_letters(position: int) -> str:
    letters = ""
    while position >= 0:
        letters = chr(ord("A") + position % 26) + letters
        position = position // 26 - 1
    return letters


def cell_name(position: int, row: int) -> str:
    return f"{column_letters(position)}{row}"


@lru_cache(maxsize=SHEET_COLUMNS)
def column_position(letters: str) -> int:
    if not (len(letters) <= 3 and letters.isascii() and letters.isalpha()):
        raise ValueError("a cell has no valid name")
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters.upper()[::-1])) - 1


def area_named(name: str) -> Area:
    """Reads `B2:C5` or `B2`."""
    rows, positions = [], []
    for corner in name.replace("$", "").split(":"):
        letters = corner.rstrip("0123456789")
        rows.append(int(corner[len(letters) :]))
        positions.append(column_position(letters))
    return Area(min(rows), min(positions), max(rows), max(positions))


def area_name(area: Area) -> str:
    first, last = cell_name(area.left, area.top), cell_name(area.right, area.bottom)
    return first if first == last else f"{first}:{last}"
