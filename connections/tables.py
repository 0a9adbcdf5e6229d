"""What is asked of a connection's table, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from connections.files import InputFile
from connections.formats.records import Reader
from connections.formats.text import Cell

Operation = Literal["upsert", "delete", "replace"]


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


@dataclass(frozen=True)
class Table:
    """An open table. Its reader raises `FormatError` for a fault at a record, and `AccessError` for any other."""

    reader: Reader
    sparse: bool = False
    """Its columns are those that happen to occur, in lower case, as in a directory."""
    file: InputFile | None = None
    close: Callable[[], None] = lambda: None


class DateText(str):
    """A date written in a pattern. A column that holds real dates takes the moment instead."""

    moment: datetime

    def __new__(cls, text: str, moment: datetime) -> Self:
        made = super().__new__(cls, text)
        made.moment = moment
        return made


@dataclass(frozen=True)
class Change:
    """Rows to write. Applying it twice leaves a table as applying it once does."""

    operation: Operation
    headings: Sequence[str]
    keys: Sequence[str]
    """The headings whose values find a row. Of several rows with one key, the last counts."""
    rows: Iterable[Sequence[Cell]]
    key_forms: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """For a key that has several spellings, as a date does, what gives the one to compare."""
