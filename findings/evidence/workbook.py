"""A workbook of several sheets, of any length."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain, count, islice
from typing import Any, BinaryIO

from django.utils import timezone

from connections.formats import excel_writer
from connections.formats.text import Cell

_CUT = " … (cut, as a cell holds no more)"
_LONGEST = excel_writer.MAX_CHARACTERS // 2
"""In characters, of which Excel counts some twice."""


@dataclass(frozen=True)
class Sheet:
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write_workbook(file: BinaryIO, sheets: Sequence[Sheet]) -> None:
    """Rows that a sheet cannot hold go on in another, such as "History 2"."""
    writer = None
    try:
        for sheet in sheets:
            rows = ([_cell(value) for value in row] for row in sheet.rows)
            for number in count(1):
                name, first = sheet.name if number == 1 else f"{sheet.name} {number}", list(islice(rows, 1))
                if number > 1 and not first:
                    break
                if writer:
                    writer.start_sheet(sheet.headings, name)
                else:
                    writer = excel_writer.ExcelWriter(file, sheet.headings, name)
                writer.write(chain(first, islice(rows, excel_writer.MAX_ROWS - 2)))
        assert writer
        writer.close()
    finally:
        if writer:
            writer.abort()


def _cell(value: Any) -> Cell:
    if isinstance(value, datetime):
        return timezone.localtime(value)
    if isinstance(value, date):
        return datetime.combine(value, time.min)
    if value is None or isinstance(value, bool | int | float):
        return value
    text = str(value)
    return text if len(text) <= _LONGEST else text[: _LONGEST - len(_CUT)] + _CUT
