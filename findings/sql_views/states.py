"""The view `findings`. Today's comes from the findings, and another day's from their events."""

import json
from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from typing import Any

import pyarrow as pa
from django.db.models import F, Max, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from collectorweb.declarations.wording import listed
from findings.history import REMEMBERED
from findings.models import Check, CheckRevision, Evaluation, Event, Finding, Severity, State
from findings.models.findings import UNRESOLVED
from ledger.added_views import AddedView
from ledger.reading import Ledger
from ledger.sql_views import Column

Row = dict[str, Any]

_MOMENT = pa.timestamp("us", "UTC")
_TYPES = {
    "VARCHAR": pa.string(),
    "JSON": pa.string(),
    "BIGINT": pa.int64(),
    "TIMESTAMPTZ": _MOMENT,
    "DATE": pa.date32(),
}
_ROWS_AT_ONCE = 10_000


def _column(name: str, field: str, about: str = "", type: str = "VARCHAR") -> tuple[str, Column]:
    return field, Column(name, f"nullif({field}, '')" if type == "VARCHAR" else f"{field}::{type}", about, type)


_COLUMNS = dict(
    [
        _column("check_id", "of_check_id"),
        _column("silo", "silo"),
        _column("id", "record_id", "That of the record which it is about"),
        _column("state", "state", "open, waived, fixed or withdrawn"),
        _column("finding", "number", "Its number", "BIGINT"),
        _column("severity", "severity", "low, medium, high or critical"),
        _column("sentence", "sentence", "What is wrong"),
        _column("identity_silo", "identity_silo"),
        _column("identity", "identity", "The person behind it"),
        _column("owner", "owner_name"),
        _column("opened_at", "opened_at", "When it opened, or last came back after a fix", "TIMESTAMPTZ"),
        _column("reopened", "reopened", "How often it has come back after a fix", "BIGINT"),
        _column("due_on", "due_on", type="DATE"),
        _column("waived_until", "waived_until", "The waiver's last day", "DATE"),
        _column("closed_at", "closed_at", "When it was fixed or withdrawn", "TIMESTAMPTZ"),
        _column("fixed_by_run", "fixed_by_id", type="BIGINT"),
        _column("not_checked", "not_checked", "Why it is not known whether it still holds"),
        _column("facts", "facts_text", "The row of the check's query", "JSON"),
    ]
)
_SCHEMA = pa.schema({field: _TYPES[column.type] for field, column in _COLUMNS.items()})


def _table(ledger: Ledger) -> pa.Table:
    today, doubts = timezone.localdate(ledger.moment if ledger.date else None), ledger.made_once(_doubts)
    parts, rows = [], []
    for row in _as_they_were(ledger.moment) if ledger.date else _as_they_are():
        # A waiver ends at midnight, whether or not anything has run since.
        if row["state"] == State.WAIVED and row["waived_until"] < today:
            row["state"] = State.OPEN.value
        if row["state"] != State.WAIVED:
            row["waived_until"] = None
        if row["state"] in UNRESOLVED and not row["not_checked"]:
            row["not_checked"] = doubts.get(row["of_check_id"])
        rows.append(row | {"severity": Severity(row["severity"]).label})
        if len(rows) == _ROWS_AT_ONCE:
            parts.append(pa.Table.from_pylist(rows, _SCHEMA))
            rows = []
    return pa.concat_tables([*parts, pa.Table.from_pylist(rows, _SCHEMA)])


def _as_they_are() -> Iterator[Row]:
    fields = ["of_check_id", "state", "fixed_by_id", *REMEMBERED - {"facts"}]
    others = {"number": F("pk"), "waived_until": F("waiver__until"), "facts_text": Cast("facts", TextField())}
    yield from Finding.objects.order_by("pk").values(*fields, **others).iterator()


def _as_they_were(moment: datetime) -> Iterator[Row]:
    events = Event.objects.filter(at__lte=moment).exclude(kind__in=[Event.Kind.COMMENT, Event.Kind.HANDED])
    fields = ["finding", "finding__of_check", "state", "run", "waiver__until", "values"]
    for (number, check), own in groupby(
        events.order_by("finding", "pk").values_list(*fields).iterator(), lambda e: e[:2]
    ):
        row: Row = {"number": number, "of_check_id": check}
        for *_, state, run, until, values in own:
            row |= values
            if state:
                row |= {"state": state, "waived_until": until, "fixed_by_id": run if state == State.FIXED else None}
        if "facts" in row and "opened_at" in row:
            moments = {name: row.get(name) and datetime.fromisoformat(row[name]) for name in ("opened_at", "closed_at")}
            facts = json.dumps(row["facts"], ensure_ascii=False)
            yield row | moments | {"due_on": date.fromisoformat(row["due_on"]), "facts_text": facts}


def _doubts(ledger: Ledger) -> dict[str, str]:
    """Why each check that was on was not checked, if it was not."""
    if not ledger.date:
        last_move = ledger.log.aggregate(last=Max("pk"))["last"] or 0
        behind = "It has not been evaluated since the last load."
        checks = Check.objects.filter(enabled=True).select_related("evaluation")
        found = {check.pk: check.not_checked or behind * (check.seen_through < last_move) for check in checks}
        return {name: doubt for name, doubt in found.items() if doubt}
    revisions = CheckRevision.objects.filter(created_at__lte=ledger.moment).order_by("pk")
    was_on = dict(revisions.values_list("of_check", "enabled"))
    evaluations = Evaluation.objects.filter(at__lte=ledger.moment).order_by()
    last = Evaluation.objects.filter(pk__in=evaluations.values("of_check").annotate(last=Max("pk")).values("last"))
    doubts: dict[str, str] = dict.fromkeys(was_on, "It had not been evaluated yet.")
    for name, at, reason in last.values_list("of_check", "at", "not_checked"):
        day = timezone.localdate(at)
        doubts[name] = reason or f"It had not been evaluated since {day}." * (
            day < min(ledger.date, timezone.localdate())
        )
    return {name: doubt for name, doubt in doubts.items() if doubt and was_on.get(name, True)}


def _warnings(ledger: Ledger) -> list[str]:
    if not Evaluation.objects.filter(**{"at__lte": ledger.moment} if ledger.date else {}).exists():
        return ["No check had been evaluated by then, so there are no findings."]
    names = sorted(ledger.made_once(_doubts))
    return [f"Not checked, so their findings may be too few or too many: {listed(names)}."] if names else []


FINDINGS = AddedView(
    "Each finding of the checks, in the state that it had",
    lambda day: list(_COLUMNS.values()),
    lambda day: "FROM stored_findings",
    tables={"stored_findings": _table},
    warnings=_warnings,
)
