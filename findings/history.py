"""The one way in which findings change: each change comes with an event, from which any past day can be read."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, models

from findings.models import CheckRevision, Event, Finding, State, Waiver

REMEMBERED = frozenset(
    "silo record_id identity_silo identity severity sentence facts opened_at reopened due_on closed_at not_checked "
    "owner_name".split()
)
"""The fields of a finding whose new values its events keep."""

Row = dict[str, Any]


class Changes:
    """Gathers the changes of one moment, to write them in few statements. The caller has locked their checks."""

    def __init__(self, at: datetime, author: User | None = None, revision: CheckRevision | None = None) -> None:
        self.at = at
        self._common = {"author_id": author and author.pk, "revision_id": revision and revision.pk}
        self._updates: dict[int, Row] = defaultdict(dict)
        self._events: list[Row] = []

    def update(self, finding: int, **values: Any) -> None:
        """For fields that are not `REMEMBERED`."""
        self._updates[finding] |= values

    def change(self, finding: int, kind: Event.Kind, values: Row, text: str = "", **details: Any) -> None:
        """`details` are further fields of the event."""
        if values:
            self.update(finding, **values)
        self.note(finding, kind, values, text, **details)

    def note(self, finding: int, kind: Event.Kind, values: Row, text: str = "", **details: Any) -> None:
        """Only the event, for a finding that has these values already."""
        self._events.append(
            {
                "finding_id": finding,
                "kind": kind,
                "at": self.at,
                "state": values.get("state", ""),
                "text": text,
                "run_id": None,
                "waiver_id": values.get("waiver_id"),
                "values": {name: value for name, value in values.items() if name in REMEMBERED},
                **self._common,
                **details,
            }
        )

    def close(self, finding: int, kind: Event.Kind, text: str, run: int | None = None, **values: Any) -> None:
        """`kind` is `FIXED` or `WITHDRAWN`. A fix ends the waiver."""
        values |= {"state": State(kind.value), "closed_at": self.at, "not_checked": "", "shown_through": None}
        if kind == Event.Kind.FIXED:
            values |= {"fixed_by_id": run, "waiver_id": None, "waived_facts": None}
        self.change(finding, kind, values, text, run_id=run)

    def end_waiver(self, finding: int, text: str, **details: Any) -> None:
        values = {"state": State.OPEN, "waiver_id": None, "waived_facts": None}
        self.change(finding, Event.Kind.WAIVER_ENDED, values, text, **details)

    def waive(self, finding: int, waiver: Waiver, facts: Row) -> None:
        values = {"state": State.WAIVED, "waiver_id": waiver.pk, "waived_facts": facts}
        self.change(finding, Event.Kind.WAIVED, values, waiver.reason)

    def write(self) -> None:
        alike: dict[tuple[str, ...], list[Row]] = defaultdict(list)
        for number, values in self._updates.items():
            alike[tuple(values)].append(values | {"id": number})
        for names, rows in alike.items():
            settings = ", ".join(f"{_quoted(name)} = %s" for name in names)
            _execute(Finding, f"UPDATE {_table(Finding)} SET {settings} WHERE id = %s", [*names, "id"], rows)
        insert(Event, self._events)
        self._updates.clear()
        self._events.clear()


def insert(model: type[models.Model], rows: Sequence[Row]) -> None:
    """All rows have the same keys. `bulk_create` is far slower, and meanwhile SQLite lets nobody else write."""
    if rows:
        names = list(rows[0])
        columns, places = ", ".join(map(_quoted, names)), ", ".join(["%s"] * len(names))
        _execute(model, f"INSERT INTO {_table(model)} ({columns}) VALUES ({places})", names, rows)


def _execute(model: type[models.Model], statement: str, names: list[str], rows: Iterable[Mapping[str, Any]]) -> None:
    adapters = [(name, _adapter(model._meta.get_field(name))) for name in names]
    values = [[adapt(row[name]) if adapt else row[name] for name, adapt in adapters] for row in rows]
    with connection.cursor() as cursor:
        cursor.executemany(statement, values)


def _adapter(field: object) -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else _encode(value)
    if isinstance(field, models.DateField):
        return cache(lambda value: field.get_db_prep_save(value, connection))
    if isinstance(field, models.CharField):
        return str
    return None


def _iso(value: date) -> str:
    return value.isoformat()


_encode = json.JSONEncoder(default=_iso, ensure_ascii=False).encode


def _table(model: type[models.Model]) -> str:
    return _quoted(model._meta.db_table)


def _quoted(name: str) -> str:
    return connection.ops.quote_name(name)
