"""What is asked of a connection's table, and what it gives."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

import pyarrow as pa

from connections.files import InputFile
from connections.formats.records import Reader
from connections.formats.text import Cell

Operation = Literal["upsert", "update", "delete", "replace"]
WRITING_ORDER: Sequence[Operation] = ("delete", "replace", "upsert", "update")
"""Deletes go first, since the system may hold a deleted key and a new one equal, as a number does 007 and 7."""
Naming = Callable[[], AbstractContextManager[None]]
"""Surrounds the work on one of several changes, so that an error says which it is about."""


def table_key(identifier: str, table: str) -> str:
    """One spelling of a table's name, in which the connection's identifier may be in any letter case."""
    return table[: len(identifier)].lower() + table[len(identifier) :]


@dataclass(frozen=True)
class Reading:
    declared: Sequence[str] = ()
    """Columns that the reader expects. They help to find a header, and let a directory's passwords through."""
    spill: Path | None = None
    """A private folder for temporary files."""
    sample: int | None = None
    """Only about this many records are wanted, so the table may end early."""
    skip: int = 0
    """The reader drops this many rows at the start, so a rule under a file's header must be among them."""
    typed: Sequence[str] = ()
    """Columns that are not read as text, so that a workbook gives their numbers without what a format adds."""
    columns_only: bool = False
    """No record will be read, so a package that can learn the columns without setting its server to work does."""
    cancel: threading.Event = field(default_factory=threading.Event)
    """Once it is set, a package that can do so stops its server's work and raises `AccessError`."""


@dataclass(frozen=True)
class Table:
    """An open table. Its reader raises `FormatError` for a fault at a record, and `AccessError` for any other."""

    reader: Reader
    sparse: bool = False
    """Its columns are those that happen to occur, in lower case, as in a directory."""
    file: InputFile | None = None
    close: Callable[[], None] = lambda: None
    notes: Sequence[str] = ()
    """What a run or a test that reads it should say, such as that a part was left out."""
    nested: bool = False
    """Though it is sparse, its columns keep their letter case and are lists only where the data has lists."""
    aligned: Mapping[str, str] = field(default_factory=dict)
    """For columns of lists, a tag that those whose items stand side by side share."""
    partial: bool = False
    """It is a sample that ends early, even if it has fewer records than were wanted."""


class DateText(str):
    """A date written in a pattern. A column that holds real dates takes the moment instead."""

    moment: datetime

    def __new__(cls, text: str, moment: datetime) -> Self:
        made = super().__new__(cls, text)
        made.moment = moment
        return made


class ColumnarRows(ABC):
    """Rows that a package may also take as whole columns, which spares it a Python object for each cell."""

    @abstractmethod
    def batches(self) -> Iterator[pa.RecordBatch]:
        """In a column of strings, each is its own cell."""

    @abstractmethod
    def cells(self, position: int, values: pa.Array) -> list[Cell]:
        """The cells for some values of the column at this position."""

    def __iter__(self) -> Iterator[tuple[Cell, ...]]:
        for batch in self.batches():
            yield from zip(*(self.cells(at, column) for at, column in enumerate(batch.columns)), strict=True)


@dataclass(frozen=True)
class Change:
    """Rows to write. Applying it twice leaves a table as applying it once does."""

    operation: Operation
    headings: Sequence[str]
    keys: Sequence[str]
    """The headings whose values find a row. Of several rows with one key, the last counts."""
    rows: Iterable[Sequence[Cell]]
    """They may be gone through more than once."""
    key_forms: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """For a key that has several spellings, as a date does, what gives the one to compare."""
