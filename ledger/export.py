"""A listing as a file that stands as evidence by itself. A reference and an origin take several columns."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.http import FileResponse
from django.utils import timezone

from collectorweb.declarations.wording import counted
from ledger.concepts import Concept
from ledger.listing import Listing
from ledger.models import OwnerEntry
from ledger.reading import Ledger
from ledger.sql_views import describe_loads
from ledger.trust import Doubt
from lines.views.reports.downloads import download

_ORIGIN = ("at", "first_load", "run", "approved_by", "signed_off_by", "signed_off_at", "flags")


def exported(
    name: str,
    form: str,
    listing: Listing,
    question: str,
    days: Sequence[Ledger],
    user: User,
    warnings: Sequence[Doubt],
) -> FileResponse:
    """`days` are those that answered the question: one, or the earlier and the later."""
    about = {
        "Question": [question],
        "Day": [_day(day) for day in days],
        "Exported": [f"by {user.username} at {_moment(timezone.now())}, {counted(len(listing), 'row')}"],
        "Loads": list(dict.fromkeys(item for day in days for item in (*_loads(day), *_owners(day)))) or ["none"],
        "Warnings": [warning.message for warning in warnings] or ["none"],
    }
    headings = [heading for column in listing.names for heading in _headings(listing, column)]
    rows = ([cell for column in listing.names for cell in _cells(listing, column, row[column])] for row in listing)
    dates = "-to-".join(str(timezone.localdate(day.moment)) for day in days)
    return download(f"{name}-{dates}", form, headings, rows, about)


def _day(day: Ledger) -> str:
    return f"the end of {day.date} ({timezone.get_current_timezone_name()})" if day.date else _moment(day.moment)


def _loads(day: Ledger) -> Iterator[str]:
    for load in describe_loads(day):
        if load["concept"] in day.used:
            scope, run = f" ({load['scope']})" if load["scope"] else "", f", run {load['run']}" if load["run"] else ""
            yield (
                f"ledger/{load['concept']} of {load['line']}{scope}{run}, loaded at {_moment(load['loaded_at'])}, "
                f"{counted(load['records'], 'record')}, SHA-256 {load['checksum']}"
            )


def _owners(day: Ledger) -> Iterator[str]:
    """The rules and decisions that count, if the answer may rest on them."""
    if Concept.ACCOUNT not in day.used:
        return
    for silo, entry in day.rule_entries.items():
        yield f"matching rules of {silo}, saved by {entry.author_name} at {_moment(entry.at)}: {entry.rule_set}"
    if last := day.owner_log.exclude(kind=OwnerEntry.Kind.RULES).defer("accounts").last():
        yield f"decisions on owners up to number {last.number}, by {last.author_name} at {_moment(last.at)}"


def _moment(at: datetime) -> str:
    return timezone.localtime(at).isoformat(timespec="seconds")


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
    if type(value) is int:
        return float(value) if abs(value) < 2**53 else str(value)
    return value
