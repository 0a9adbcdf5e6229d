"""What every file reader takes and gives."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import BinaryIO, Protocol, Self

import pyarrow as pa

MAX_COLUMNS = 2_000
MAX_CELL_CHARACTERS = 10_000_000
MAX_NESTING = 100

Opener = Callable[[], AbstractContextManager[BinaryIO]]
"""Opens the file at its start, seekable. A reader may call it several times."""

Unreadable = Mapping[str, Mapping[int, str]]
"""By column, and then by a record's index, why a cell cannot be read."""


class FormatError(Exception):
    """A file cannot be read or written. The message says why and what to do; the caller adds the file's name."""

    def __init__(self, message: str, number: int | None = None) -> None:
        super().__init__(message)
        self.number = number
        """The line, row or record at fault, if there is one."""


@dataclass(frozen=True)
class Rows:
    """Consecutive records of a file, as text."""

    columns: Mapping[str, pa.Array]
    """Each of the reader's columns, as `string` or `list<string>`. An empty cell is null."""
    numbers: pa.Array
    """The line, row or record number at which each record starts, as `int64`."""
    short: Mapping[int, str] = field(default_factory=dict)
    """For each record that lacked cells and was padded, by its index here, a sentence that says so."""
    native: Mapping[str, pa.Array] = field(default_factory=dict)
    """Per column, a mask of the cells that the file held as real numbers or dates.

    Their text is a plain number or ISO 8601, whatever marks or date pattern the text cells use.
    """
    unreadable: Unreadable = field(default_factory=dict)
    """The cells that hold a sign of failure in place of a value, such as `#N/A`. They are null in `columns`."""


class UnreadableCell(str):
    """A cell, as the file shows it, that stands for a value which the file does not have."""

    reason: str
    """Sentences for the record's event, such as "The cell holds the error #N/A."."""

    def __new__(cls, text: str, reason: str) -> Self:
        cell = super().__new__(cls, text)
        cell.reason = reason
        return cell


def unreadable_between(unreadable: Unreadable, start: int, end: int) -> Unreadable:
    """The unreadable cells of the records from `start` up to `end`, indexed from `start`."""
    return {
        name: within
        for name, reasons in unreadable.items()
        if (within := {row - start: reason for row, reason in reasons.items() if start <= row < end})
    }


@dataclass(frozen=True)
class BadRecord:
    """A record that cannot be read, in a file whose later records can."""

    number: int
    reason: str
    """One sentence with no advice, such as "9 cells, but the header has 8."."""


class Reader(Protocol):
    """A file whose columns are known. Making one reads a table's header, or scans a sparse file for its names."""

    @property
    def unit(self) -> str:
        """What this format's numbers count: "line", "row" or "record"."""

    @property
    def columns(self) -> Mapping[str, bool]:
        """The column names in the file's order and spelling, each with whether it holds lists."""

    def __iter__(self) -> Iterator[Rows | BadRecord]:
        """Reads the records, good and bad, in file order. Raises `FormatError` where reading cannot go on."""
