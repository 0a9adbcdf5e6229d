"""Reads an uploaded file in the sandbox: its first rows, its columns, and what its key and types could be."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from connections.files import FileError
from connections.formats.directory import secret_columns
from connections.formats.headers import TitleError, match_headings
from connections.formats.json import WrappedError
from connections.formats.records import BadRecord, FormatError, Reader, Rows
from lines.components.document import Data, component_of
from lines.components.sources.file import FileSource
from lines.engine.batch import POSITION, Batch
from lines.engine.conversion import Notation
from lines.engine.errors import LineError
from lines.engine.schema import Attribute, Schema
from lines.engine.zones import Zone
from lines.views.from_file.column_types import fitting_types
from lines.views.from_file.first_look import contents_of, first_guess, member_choices
from lines.views.from_file.keys import Column, key_faults, propose_key

if TYPE_CHECKING:
    from lines.editor.trials.trial import Trial

SHOWN_RECORDS = 8
MOST_RECORDS = 200_000
_MOST_BYTES = 100 << 20
_SHOWN_CHARACTERS = 200
_VALUE = re.compile(r"[A-Z]{0,3}\d[\d .,:/T-]*|\S+@\S+")
"""A number, a date, a code such as E01 or a mail address, which would hardly head the first column."""

Examination = Callable[[list[Column], Data], Data]
"""Takes the columns and the source's settings, and gives more entries for the survey."""


def in_sandbox(trial: "Trial", path: str, key: list[str], examine: Examination | None = None) -> Data:
    """Gives the settings that were tried also when it refuses the file, so that a person can change them."""
    upload = Path(path)
    tried: Data = {"source": {"type": "csv_source", **trial.document}, "members": []}
    try:
        with explained(upload.name):
            tried["members"] = member_choices(upload)
            tried["source"] = first_guess(upload, trial.document)
        return tried | survey(upload, tried["source"], key, examine)
    except LineError as error:
        return tried | {"refused": str(error)}


def survey(path: Path, settings: Data, key: list[str], examine: Examination | None = None) -> Data:
    """Reads a file with a source's `settings`, past any title and into any wrapping. Raises `LineError`.

    It judges `key`, the columns' numbers as a form sends them, or else the one that it proposes.
    """
    source = component_of({"id": "source", "path": "upload", **settings})
    assert isinstance(source, FileSource)
    try:
        readers = _readers(source, path, settings)
    except LineError as error:
        if (remedy := _remedy(error.__cause__, source)) and not settings.keys() & remedy.keys():
            return survey(path, settings | remedy, key, examine)
        raise
    table, unreadable, whole = _read(readers)
    secrets = secret_columns([column.name for column in table])
    table = [column for column in table if column.name not in secrets]
    if not table:
        raise LineError(f"{path.name} has no records. Check the file, and how it is read.")
    proposed = propose_key(table)
    chosen = [column for at, column in enumerate(table) if str(at) in key and not column.is_list] or proposed
    missing, repeated = key_faults(chosen) if chosen else (0, 0)
    notation = Notation(Zone("UTC"), "", source.decimal_mark, source.thousands_mark)
    return {
        "source": settings,
        "records": len(table[0].values),
        "whole": whole,
        "secrets": secrets,
        "headless": not source.sparse and bool(_VALUE.fullmatch(table[0].name)),
        "columns": [_described(column, notation) | unreadable.get(column.name, {}) for column in table],
        "rows": list(zip(*(map(_shown, column.values[:SHOWN_RECORDS].to_pylist()) for column in table), strict=True)),
        "proposed_key": [column.name for column in table if column in proposed],
        "key": [column.name for column in table if column in chosen],
        "missing_keys": missing,
        "repeated_keys": repeated,
        **(examine(table, settings) if examine else {}),
    }


def first_records(path: Path, settings: Data) -> Rows:
    """Shows that a source with these settings can read the file at all. Raises `LineError`."""
    source = component_of({"id": "source", "path": "upload", **settings})
    assert isinstance(source, FileSource)
    for _, rows in _rows(_readers(source, path, settings)):
        return rows
    raise LineError(f"{path.name} has no records. Check that its export worked.")


def _readers(source: FileSource, path: Path, settings: Data) -> dict[str, Reader]:
    readers = {}
    with explained(path.name):
        found = contents_of(path, settings)
    for content in found:
        with explained(content.name, source.unit):
            readers[content.name] = source.reader(content.open)
    try:
        source.combine(readers)
    except FormatError as error:
        raise LineError(f"{error} This page takes them together in a .zip archive.") from None
    return readers


def _remedy(error: BaseException | None, source: FileSource) -> Data:
    """The setting that an error calls for, if it leaves no choice."""
    if isinstance(error, TitleError):
        row = error.header_number
        return {"header_row": row} if source.unit == "row" else {"skip_lines": row - 1}
    if isinstance(error, WrappedError) and len(error.paths) == 1:
        return {"record_path": error.paths[0]}
    return {}


def _read(readers: Mapping[str, Reader]) -> tuple[list[Column], dict[str, Data], bool]:
    """Gives the columns of the first records, what cannot be read in each, and whether those records are all."""
    holds_lists: dict[str, bool] = {}
    names = {}
    for file, reader in readers.items():
        known = match_headings(reader.columns, holds_lists)
        names[file] = {column: known.get(column, column) for column in reader.columns}
        holds_lists |= {name: holds_lists.get(name) or reader.columns[column] for column, name in names[file].items()}
    schema = Schema(tuple(Attribute(name, multivalued=is_list) for name, is_list in holds_lists.items()))
    pieces = {item.name: [pa.array([], item.arrow_type)] for item in schema}
    unreadable: dict[str, Data] = {}
    records, size, whole = 0, 0, True
    for file, rows in _rows(readers):
        if records >= MOST_RECORDS or size >= _MOST_BYTES:
            whole = False
            break
        values = {names[file][column]: cells for column, cells in rows.columns.items()}
        for name, cells in Batch(values, {POSITION: rows.numbers}).conform(schema).columns.items():
            pieces[name].append(cells)
            size += cells.nbytes
        for column, reasons in rows.unreadable.items():
            for reason in reasons.values():
                unreadable.setdefault(names[file][column], {"unreadable": 0, "reason": reason})["unreadable"] += 1
        records += len(rows.numbers)
    return [Column(name, pa.concat_arrays(pieces.pop(name))) for name in schema.names], unreadable, whole


def _rows(readers: Mapping[str, Reader]) -> Iterator[tuple[str, Rows]]:
    for file, reader in readers.items():
        with explained(file, reader.unit):
            for found in reader:
                if isinstance(found, BadRecord):
                    raise FormatError(f"{found.reason} Fix the file, or how it is read.", found.number)
                yield file, found


@contextmanager
def explained(name: str, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise LineError(str(error)) from None
    except FormatError as error:
        place = f"{name}, {unit} {error.number}" if error.number else name
        raise LineError(f"{place}: {error}") from error


def _described(column: Column, notation: Notation) -> Data:
    return {
        "name": column.name,
        "is_list": column.is_list,
        "filled": int((~column.empty).sum()),
        "distinct": len(column.texts),
        "example": _shown(column.texts[:1].to_pylist()),
        "types": list(fitting_types(column.texts, notation)),
    }


def _shown(value: str | list[str] | None) -> str:
    text = " · ".join(filter(None, value)) if isinstance(value, list) else value or ""
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
