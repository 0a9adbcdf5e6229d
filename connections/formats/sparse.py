"""What the readers of LDIF, XML and JSON share: their limits, and turning records into `Rows`."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from connections.formats.records import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_NESTING,
    BadRecord,
    FormatError,
    Rows,
)
from connections.formats.tables import composed

MAX_RECORD_CHARACTERS = 50_000_000
MAX_RECORD_VALUES = 2_000_000
MAX_NAME_CHARACTERS = 1_000

BATCH_RECORDS = 8_192
BATCH_CHARACTERS = 8_000_000

_LIST = pa.list_(pa.string())


class Record(NamedTuple):
    number: int
    values: Mapping[str, str | list[str]]
    """The attributes that are not empty."""
    size: int
    """About how many characters the values hold."""
    native: Collection[str] = ()
    """The attributes that the file held as real numbers."""


def in_batches(columns: Mapping[str, bool], records: Iterable[Record | BadRecord]) -> Iterator[Rows | BadRecord]:
    """Gathers consecutive good records, and leaves the bad ones in their place."""
    batch: list[Record] = []
    size = 0
    for record in records:
        if isinstance(record, Record):
            batch.append(record)
            size += record.size + len(columns)
        if batch and (isinstance(record, BadRecord) or len(batch) >= BATCH_RECORDS or size >= BATCH_CHARACTERS):
            yield _rows(columns, batch)
            batch, size = [], 0
        if isinstance(record, BadRecord):
            yield record
    if batch:
        yield _rows(columns, batch)


def in_nfc(batches: Iterable[Rows | BadRecord]) -> Iterator[Rows | BadRecord]:
    for found in batches:
        if isinstance(found, Rows):
            found = replace(found, columns={name: composed(column) for name, column in found.columns.items()})
        yield found


def _rows(columns: Mapping[str, bool], batch: list[Record]) -> Rows:
    cells: dict[str, list[str | list[str] | None]] = {name: [None] * len(batch) for name in columns}
    for index, record in enumerate(batch):
        for name, value in record.values.items():
            holds_lists = columns.get(name)
            if holds_lists is None or (not holds_lists and isinstance(value, list)):
                raise file_changed()
            cells[name][index] = [value] if holds_lists and isinstance(value, str) else value
    native = {name for record in batch for name in record.native}
    return Rows(
        columns={name: pa.array(cells[name], _LIST if lists else pa.string()) for name, lists in columns.items()},
        numbers=pa.array([record.number for record in batch], pa.int64()),
        native={name: pa.array([name in record.native for record in batch], pa.bool_()) for name in native},
    )


def some_of(names: Collection[str]) -> str:
    """Names for a message."""
    shown = [name[:200] for name in list(names)[:12]]
    return ", ".join(shown) + (" and more" if len(names) > len(shown) else "")


def file_changed() -> FormatError:
    return FormatError("The file changed while it was being read. Run again once it is complete.")


def too_many_names(number: int | None = None) -> FormatError:
    return FormatError(f"The records have more than {MAX_COLUMNS:,} different attributes. Export fewer.", number)


def value_too_long(name: str, number: int | None = None) -> FormatError:
    return FormatError(
        f'A value of "{name}" is longer than {MAX_CELL_CHARACTERS:,} characters. Leave it out of the export.', number
    )


def record_too_large(number: int | None = None) -> FormatError:
    return FormatError(
        f"One record holds more than {MAX_RECORD_CHARACTERS:,} characters or {MAX_RECORD_VALUES:,} values. "
        "Check that it is one record and not many, or export less of it.",
        number,
    )


def nested_too_deeply(number: int | None = None) -> FormatError:
    return FormatError(f"The data is nested more than {MAX_NESTING} levels deep. Export it in a flatter form.", number)
