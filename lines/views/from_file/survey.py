"""Reads an uploaded file in the sandbox: its first rows, its columns, and what its key and types could be."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from connections.files import FileError, InputFile
from connections.formats.headers import TitleError
from connections.formats.records import BadRecord, FormatError, Reader
from lines.components.document import Data, component_of
from lines.components.sources.file import FileSource
from lines.engine.conversion import Notation
from lines.engine.errors import LineError
from lines.engine.schema import Attribute
from lines.engine.zones import Zone
from lines.views.from_file.column_types import fitting_types
from lines.views.from_file.keys import Column, key_faults, propose_key

if TYPE_CHECKING:
    from lines.editor.trials.trial import Trial

SHOWN_RECORDS = 8
MOST_RECORDS = 200_000
_MOST_BYTES = 100 << 20
_SHOWN_CHARACTERS = 200
_VALUE = re.compile(r"[A-Z]{0,3}\d[\d .,:/T-]*|\S+@\S+")
"""A number, a date, a code such as E01 or a mail address, which would hardly head the first column."""


def in_sandbox(trial: "Trial", path: str, key: list[str]) -> Data:
    return survey(Path(path), trial.document, key)


def survey(path: Path, settings: Data, key: list[str]) -> Data:
    """Reads a file with a source's `settings`, past any title. Raises `LineError`.

    It judges `key`, the columns' numbers as a form sends them, or else the one that it proposes.
    """
    source = component_of({"id": "source", "path": "upload", **settings})
    assert isinstance(source, FileSource)
    try:
        table, whole = _read(source.reader(InputFile.at(path).open), path.name)
    except FileError as error:
        raise LineError(str(error)) from None
    except FormatError as error:
        if isinstance(error, TitleError) and not settings.keys() & {"header_row", "skip_lines"}:
            row = error.header_number
            past_title = {"header_row": row} if source.unit == "row" else {"skip_lines": row - 1}
            return survey(path, settings | past_title, key)
        place = f"{path.name}, {source.unit} {error.number}" if error.number else path.name
        raise LineError(f"{place}: {error}") from None
    proposed = propose_key(table)
    chosen = [column for at, column in enumerate(table) if str(at) in key and not column.is_list] or proposed
    missing, repeated = key_faults(chosen) if chosen else (0, 0)
    notation = Notation(Zone("UTC"), "", source.decimal_mark, source.thousands_mark)
    return {
        "source": settings,
        "records": len(table[0].values),
        "whole": whole,
        "headless": not source.sparse and bool(_VALUE.fullmatch(table[0].name)),
        "columns": [_described(column, notation) for column in table],
        "rows": list(zip(*(map(_shown, column.values[:SHOWN_RECORDS].to_pylist()) for column in table), strict=True)),
        "proposed_key": [column.name for column in table if column in proposed],
        "key": [column.name for column in table if column in chosen],
        "missing_keys": missing,
        "repeated_keys": repeated,
    }


def _read(reader: Reader, name: str) -> tuple[list[Column], bool]:
    """Gives the columns of the first records, and whether those are all."""
    if not reader.columns:
        raise LineError(f"{name} has no records. Check the file, and how it is read.")
    pieces = {
        column: [pa.array([], Attribute(column, multivalued=is_list).arrow_type)]
        for column, is_list in reader.columns.items()
    }
    records, size, whole = 0, 0, True
    for found in reader:
        if records >= MOST_RECORDS or size >= _MOST_BYTES:
            whole = False
            break
        if isinstance(found, BadRecord):
            raise LineError(f"{name}, {reader.unit} {found.number}: {found.reason} Fix the file, or how it is read.")
        for column, values in found.columns.items():
            pieces[column].append(values)
            size += values.nbytes
        records += len(found.numbers)
    return [Column(column, pa.concat_arrays(pieces.pop(column))) for column in reader.columns], whole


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
