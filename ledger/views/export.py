"""A listing as a sheet, in which a reference and an origin take several columns."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.http import FileResponse
from django.utils import timezone

from ledger.listing import Listing
from lines.views.reports.downloads import download

_ORIGIN = ("at", "first_load", "run", "approved_by", "signed_off_by", "signed_off_at", "flags")


def exported(name: str, form: str, listing: Listing) -> FileResponse:
    headings = [heading for column in listing.names for heading in _headings(listing, column)]
    rows = ([cell for column in listing.names for cell in _cells(listing, column, row[column])] for row in listing)
    return download(name, form, headings, rows)


def _headings(listing: Listing, column: str) -> list[str]:
    if column in listing.references:
        return [column, f"{column}_id"]
    return [column, *_ORIGIN[1:]] if column == listing.origin else [column]


def _cells(listing: Listing, column: str, value: Any) -> Iterator[Any]:
    if column in listing.references:
        yield from (value and value[part] for part in ("name", "id"))
    elif column == listing.origin:
        parts = (value and value[part] for part in _ORIGIN)
        yield from (timezone.localtime(part) if isinstance(part, datetime) else _cell(part) for part in parts)
    else:
        yield _cell(value)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return " → ".join(map(_cell, value))
    if isinstance(value, dict):
        return value["name"]
    return float(value) if type(value) is int else value
