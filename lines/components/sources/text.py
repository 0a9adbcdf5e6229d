"""Sources whose records arrive as text from a `Reader`."""

from collections import Counter
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeVar

import numpy as np
import pyarrow as pa

from collectorweb.declarations.wording import listed
from collectorweb.overlap import read_ahead
from connections.formats.directory import PASSWORDS, secret_columns
from connections.formats.headers import heading_finder, heading_key
from connections.formats.records import BadRecord, FormatError, Reader, Rows
from lines.components.sources.attributes import Piece, no_column
from lines.components.sources.base import Input, RecordSource
from lines.components.sources.mentions import LineText
from lines.components.sources.spelling import attribute_names, lower_heading
from lines.engine.batch import POSITION, Batch
from lines.engine.conversion import Notation
from lines.engine.errors import Problem
from lines.engine.schema import Attribute, Schema, Type
from lines.engine.step import Step

_BAD_RECORDS_AT_ONCE = 10_000
_Value = TypeVar("_Value")


class TextSource(RecordSource):
    required_columns: list[str] = []
    """The run fails if one of these columns is missing."""
    ignored_columns: list[str] = []
    """Columns to leave out, such as one whose unreadable cells would damage every record."""
    on_bad_record: Literal["fail", "skip"] = "fail"
    """Whether a record that cannot be read fails the run, or is left out with the event `bad record`."""
    decimal_mark: Literal[".", ","] = "."
    """What stands before the decimals of a Number."""
    thousands_mark: Literal["", ",", ".", " ", "'"] = ""
    """What stands between the thousands of a Number, if anything."""

    tabs: ClassVar = {
        "Checks": ["required_columns", "on_bad_record"],
        "Attributes": ["ignored_columns", "decimal_mark", "thousands_mark"],
    }

    def expected_columns(self) -> list[str]:
        return [*(item.column or item.name for item in self.attributes), *self.required_columns]

    def typed_columns(self) -> list[str]:
        """The columns that are declared, and never as a String."""
        as_text = {heading_key(item.column or item.name) for item in self.attributes if item.type is Type.STRING}
        declared = (item.column or item.name for item in self.attributes)
        return [column for column in declared if heading_key(column) not in as_text]

    def notation(self, step: Step) -> Notation:
        return Notation(step.line.zone, "", self.decimal_mark, self.thousands_mark)

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        if self.decimal_mark == self.thousands_mark:
            yield Problem("It is the same as decimal_mark. Change one of them.", ("thousands_mark",))
        declared = {heading_key(item.column or item.name) for item in self.attributes}
        for index, name in enumerate(self.ignored_columns):
            if heading_key(name) in declared:
                yield Problem(f'An attribute is read from "{name}". Remove one of the two.', ("ignored_columns", index))


@dataclass(frozen=True)
class Part:
    """One file or table of a source."""

    name: str
    reader: Reader
    large: bool = False
    """It is worth reading in a thread of its own, and its reader allows that."""
    caveat: str = ""
    """Sentences on what is left unread, which may be why a column is missing."""
    aligned: Mapping[str, str] = field(default_factory=dict)
    """For columns of lists, a tag that those whose items stand side by side share."""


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
        for part in parts:
            self._check_columns(part)
        self._left_out = list(source.ignored_columns)
        self._names = attribute_names(step, [self._columns_to_read(part) for part in parts], source.query, sparse)
        self.schema = self._schema()
        if name_attribute in self.schema:
            raise step.error(f'{self.label} has a column "{name_attribute}". Choose another name.', "file_attribute")
        if name_attribute:
            self.schema = self.schema.put(Attribute(name_attribute))

    def pieces(self, most: int | None) -> Generator[Piece]:
        for part, names in zip(self._parts, self._names, strict=True):
            bad: list[BadRecord] = []
            with self.reading(part), explained(self._step, part.name, part.reader.unit):
                for found in read_ahead(part.reader) if part.large else part.reader:
                    if isinstance(found, BadRecord):
                        bad.append(self._skippable(part, found))
                    if bad and (isinstance(found, Rows) or len(bad) >= _BAD_RECORDS_AT_ONCE):
                        self._skip(part, bad)
                        bad = []
                    if isinstance(found, Rows):
                        self._note_corrections(part)
                        yield self._piece(part, found, names)
            self._note_corrections(part)
            if bad:
                self._skip(part, bad)

    @contextmanager
    def reading(self, part: Part) -> Iterator[None]:
        """Surrounds the reading of one part."""
        yield

    def _note_corrections(self, part: Part) -> None:
        self._step.run.corrections |= getattr(part.reader, "corrections", set())

    def _columns_to_read(self, part: Part) -> list[str]:
        ignored = set(map(heading_finder(part.reader.columns), self._source.ignored_columns))
        ignored.update(self._unwanted_secrets(part, ignored))
        return [column for column in part.reader.columns if column not in ignored]

    def _unwanted_secrets(self, part: Part, ignored: Collection[str | None]) -> list[str]:
        declared, line = set(map(heading_key, self._source.expected_columns())), LineText(self._step.line)
        secrets = [
            column
            for column in secret_columns(part.reader.columns)
            if not (column in ignored or heading_key(column) in declared or line.mentions(column))
        ]
        if secrets:
            self._left_out += secrets
            self._step.run.corrections.add(PASSWORDS)
            self._step.run.note(
                f"{part.name} has passwords, which are left out: {listed(secrets)}. Declare such a column to read it."
            )
        return secrets

    def _schema(self) -> Schema:
        lists: dict[str, bool] = {}
        tags: dict[str, str] = {}
        for part, names in zip(self._parts, self._names, strict=True):
            holds_lists = part.reader.columns
            lists |= {name: lists.get(name, False) or holds_lists[column] for column, name in names.items()}
            tags |= {names[column]: heading_key(tag) for column, tag in part.aligned.items() if column in names}
        sharing = Counter(tags.values())
        tags = {name: tag for name, tag in tags.items() if sharing[tag] > 1}
        attributes = (
            Attribute(name, Type.STRING, is_list, tags.get(name, ""), lower_heading(name), inferred=self._sparse)
            for name, is_list in lists.items()
        )
        # A column that is left out from today on has not left its header.
        headings = frozenset(map(lower_heading, [*lists, *self._left_out]))
        return Schema(tuple(attributes), sparse=self._sparse, headings=headings)

    def _check_columns(self, part: Part) -> None:
        names = list(part.reader.columns)
        wanted: dict[tuple[str, int], str] = {
            ("required_columns", index): name for index, name in enumerate(self._source.required_columns)
        }
        if not self._sparse:
            wanted |= {("attributes", at): item.column or item.name for at, item in enumerate(self._source.attributes)}
        find_column = heading_finder([*names, self._name_attribute])
        for path, name in wanted.items():
            if find_column(name) is None:
                raise self._step.error(f"{no_column(part.name, name, names)} {part.caveat}".rstrip(), *path)

    def _piece(self, part: Part, rows: Rows, names: Mapping[str, str]) -> Piece:
        values = _renamed(rows.columns, names)
        if self._name_attribute:
            values[self._name_attribute] = pa.repeat(part.name, len(rows.numbers))
        batch = Batch(values, {POSITION: self._positions(part, rows.numbers)}).conform(self.schema)
        return Piece(batch, rows.short, _renamed(rows.native, names), _renamed(rows.unreadable, names))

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


def _renamed(by_column: Mapping[str, _Value], names: Mapping[str, str]) -> dict[str, _Value]:
    return {names[column]: values for column, values in by_column.items() if column in names}


@contextmanager
def explained(step: Step, name: str, unit: str) -> Iterator[None]:
    """Gives a reader's error its component, file and line."""
    try:
        yield
    except FormatError as error:
        place = f"{name}, {unit} {error.number}" if error.number else name
        raise step.error(f"{place}: {error}") from error
