"""A database's values as exact text, and cells as the parameters that store the same values again."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from connections.formats.text import Cell, cell_text, instant_text
from connections.tables import DateText

ColumnType = sa.types.TypeEngine[Any]
Converter = Callable[[Cell], object]
"""It raises `ValueError`, with what follows the column's name in a sentence."""

BINARY = (sa.LargeBinary, sa.BINARY, sa.VARBINARY)
_YEAR_ONE, _ALL_YEARS, _HOUR = datetime.min.replace(tzinfo=UTC), datetime.max - datetime.min, timedelta(hours=1)
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]|$)")
_NATIVE = (int, float, Decimal, date, datetime)


class TextColumn(NamedTuple):
    texts: pa.Array
    native: pa.Array | None
    """A mask of the real numbers and dates, if there are any."""


def text_column(values: Sequence[object]) -> TextColumn:
    texts = pa.array([(each if type(each) is str else text_of(each)) or None for each in values], "string")
    if set(map(type, values)).isdisjoint(_NATIVE):
        return TextColumn(texts, None)
    return TextColumn(texts, pa.array([type(each) in _NATIVE for each in values], pa.bool_()))


def text_of(value: object) -> str:
    if value is None or isinstance(value, bool | float):
        return cell_text(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime):
        # The session's zone is a server setting, and changing it must not change the data.
        offset = value.utcoffset()
        in_utc = value if offset is None else moment_at(value.replace(tzinfo=None) - datetime.min - offset)
        return instant_text(in_utc)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return json.dumps(value, ensure_ascii=False, default=text_of) if isinstance(value, list | dict) else str(value)


def moment_at(since_year_one: timedelta) -> datetime:
    """In UTC, or just outside the years 1 to 9999 at the nearest whole hour from it. Else it raises `ValueError`."""
    if timedelta() <= since_year_one <= _ALL_YEARS:
        return _YEAR_ONE + since_year_one
    outside = since_year_one if since_year_one < timedelta() else _ALL_YEARS - since_year_one
    offset = outside // _HOUR * (-_HOUR if since_year_one < timedelta() else _HOUR)
    return (datetime.min + (since_year_one + offset)).replace(tzinfo=timezone(offset))


def as_text(cell: Cell) -> str:
    """The database converts text or refuses it, where it would round a float silently."""
    return str(cell_text(cell))


def as_bytes(cell: Cell) -> bytes:
    try:
        return base64.b64decode(as_text(cell), validate=True)
    except ValueError:
        raise ValueError("is binary, and a value for it is not base64") from None


def as_number(cell: Cell) -> Decimal:
    text = as_text(cell).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    if not _NUMBER.fullmatch(text):
        raise ValueError(f'holds numbers, and "{text[:100]}" is none')
    return Decimal(text)


def as_whole_number(cell: Cell) -> int:
    number = as_number(cell)
    if number != int(number):
        raise ValueError(f"holds whole numbers, and {number} is none")
    return int(number)


def real_date(cell: Cell) -> datetime | None:
    moment = cell.moment if isinstance(cell, DateText) else cell
    return moment if isinstance(moment, datetime) else None


def date_in(cell: Cell) -> datetime | None:
    """Also reads ISO 8601, for the databases that do not."""
    if type(cell) is str and _ISO_DATE.match(cell):
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    return real_date(cell)


def as_date(cell: Cell, kind: sa.Date | sa.DateTime) -> object:
    """A column with no time zone gets the time on the line's clock."""
    if not (moment := real_date(cell)):
        return as_text(cell)
    if isinstance(kind, sa.Date):
        return moment.date()
    return moment if kind.timezone else moment.replace(tzinfo=None)
