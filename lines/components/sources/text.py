"""Sources whose records arrive as text from a `Reader`."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeVar

import numpy as np
import pyarrow as pa

from connections.formats.records import BadRecord, FormatError, Reader, Rows
from lines.components.sources.attributes import Piece, find_column, fold, no_column
from lines.components.sources.base import Input, RecordSource
from lines.engine.batch import POSITION, Batch
from lines.engine.conversion import Notation
from lines.engine.errors import Problem
from lines.engine.overlap import read_ahead
from lines.engine.schema import Attribute, Schema
from lines.engine.step import Step

_BAD_RECORDS_AT_ONCE = 10_000
_Value = TypeVar("_Value")


class TextSource(RecordSource):
    required_columns: list[str] = []
    """The run fails if one of these columns is missing."""
    on_bad_record: Literal["fail", "skip"] = "fail"
    """Whether a record that cannot be read fails the run, or is left out with the event `bad record`."""
    decimal_mark: Literal[".", ","] = "."
    """What stands before the decimals of a Number."""
    thousands_mark: Literal["", ",", ".", " ", "'"] = ""
    """What stands between the thousands of a Number, if anything."""

    tabs: ClassVar = {
        "Checks": ["required_columns", "on_bad_record"],
        "Attributes": ["decimal_mark", "thousands_mark"],
    }

    def expected_columns(self) -> list[str]:
        return [*(item.column or item.name for item in self.attributes), *self.required_columns]

    def notation(self, step: Step) -> Notation:
        return Notation(step.line.zone, "", self.decimal_mark, self.thousands_mark)

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        if self.decimal_mark == self.thousands_mark:
            yield Problem("It is the same as decimal_mark. Change one of them.", ("thousands_mark",))


@dataclass(frozen=True)
class Part:
    """One file or table of a source."""

    name: str
    reader: Reader
    large: bool = False
    """It is worth reading in a thread of its own, and its reader allows that."""
    caveat: str = ""
    """Sentences on what is left unread, which may be why a column is missing."""


class TextInput(Input):
    """Reads parts one after another. Their columns match by name, and `name_attribute` receives each part's name."""

    def __init__(
        self, step: Step, source: TextSource, parts: Sequence[Part], sparse: bool, name_attribute: str = ""
    ) -> None:
        self.label = parts[0].name
        self._step = step
        self._source = source
        self._parts = parts
        self._sparse = sparse
        self._name_attribute = name_attribute
        self._spellings: dict[str, str] = {}
        lists: dict[str, bool] = {}
        for part in parts:
            self._check_columns(part)
            for column, is_list in part.reader.columns.items():
                name = self._spelling(column)
                lists[name] = lists.get(name, False) or is_list
        attributes = (Attribute(name, multivalued=lists[name], heading=fold(name), inferred=sparse) for name in lists)
        self.schema = Schema(tuple(attributes), sparse=sparse, headings=frozenset(map(fold, lists)))
        if name_attribute in self.schema:
            raise step.error(f'{self.label} has a column "{name_attribute}". Choose another name.', "file_attribute")
        if name_attribute:
            self.schema = self.schema.put(Attribute(name_attribute))

    def pieces(self, most: int | None) -> Generator[Piece]:
        for part in self._parts:
            bad: list[BadRecord] = []
            with self.reading(part), explained(self._step, part.name, part.reader.unit):
                for found in read_ahead(part.reader) if part.large else part.reader:
                    if isinstance(found, BadRecord):
                        bad.append(self._skippable(part, found))
                    if bad and (isinstance(found, Rows) or len(bad) >= _BAD_RECORDS_AT_ONCE):
                        self._skip(part, bad)
                        bad = []
                    if isinstance(found, Rows):
                        yield self._piece(part, found)
            if bad:
                self._skip(part, bad)

    @contextmanager
    def reading(self, part: Part) -> Iterator[None]:
        """Surrounds the reading of one part."""
        yield

    def _spelling(self, column: str) -> str:
        return column if self._sparse else self._spellings.setdefault(fold(column), column)

    def _check_columns(self, part: Part) -> None:
        names = list(part.reader.columns)
        wanted: dict[tuple[str, int], str] = {
            ("required_columns", index): name for index, name in enumerate(self._source.required_columns)
        }
        if not self._sparse:
            wanted |= {("attributes", at): item.column or item.name for at, item in enumerate(self._source.attributes)}
        for path, name in wanted.items():
            if find_column(name, [*names, self._name_attribute]) is None:
                raise self._step.error(f"{no_column(part.name, name, names)} {part.caveat}".rstrip(), *path)

    def _piece(self, part: Part, rows: Rows) -> Piece:
        values = self._respelt(rows.columns)
        if self._name_attribute:
            values[self._name_attribute] = pa.repeat(part.name, len(rows.numbers))
        batch = Batch(values, {POSITION: self._positions(part, rows.numbers)}).conform(self.schema)
        return Piece(batch, rows.short, self._respelt(rows.native), self._respelt(rows.unreadable))

    def _respelt(self, by_column: Mapping[str, _Value]) -> dict[str, _Value]:
        return {self._spelling(column): values for column, values in by_column.items()}

    def _positions(self, part: Part, numbers: pa.Array) -> pa.Array:
        return self._step.run.places.positions(f"{part.name}, {part.reader.unit}", numbers)

    def _skippable(self, part: Part, record: BadRecord) -> BadRecord:
        place = f"{part.name}, {part.reader.unit} {record.number}"
        if self._source.on_bad_record == "fail":
            raise self._step.error(f"{place}: {record.reason} Fix the record, or set on_bad_record to skip.")
        self._step.run.lose(f"a bad record was skipped ({place})")
        return record

    def _skip(self, part: Part, records: Sequence[BadRecord]) -> None:
        positions = self._positions(part, np.array([record.number for record in records]))
        self._step.log_events(Batch({}, {POSITION: positions}), "bad record", [record.reason for record in records])


@contextmanager
def explained(step: Step, name: str, unit: str) -> Iterator[None]:
    """Gives a reader's error its component, file and line."""
    try:
        yield
    except FormatError as error:
        place = f"{name}, {unit} {error.number}" if error.number else name
        raise step.error(f"{place}: {error}") from error
