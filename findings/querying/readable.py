"""The views that a check may read: the ledger's, the same ones as of an earlier day, and its own findings."""

from datetime import timedelta
from typing import Any

import pyarrow as pa
from django.db.models import Min, Q, TextField
from django.db.models.functions import Cast

from findings.models import Finding
from ledger.added_views import all_views
from ledger.days import place_of
from ledger.engine import Relations
from ledger.reading import Ledger
from ledger.sql_views import View, describe_views

EARLIER = "earlier_"
FOUND_BEFORE = "found_before"


def ledger_views() -> dict[str, View]:
    """A check that read `findings` would change its own answer."""
    return {name: view for name, view in all_views().items() if name != "findings"}


def readable_views() -> list[str]:
    return [*ledger_views(), *(EARLIER + name for name in ledger_views()), FOUND_BEFORE]


def describe_check_views(ledger: Ledger) -> list[dict[str, Any]]:
    views = describe_views(ledger, ledger_views())
    about = "As it was `days_back` days ago"
    columns = [
        {"name": "silo", "type": "VARCHAR"},
        {"name": "id", "type": "VARCHAR"},
        {"name": "state", "type": "VARCHAR"},
        {"name": "facts", "type": "JSON"},
    ]
    own = {"name": FOUND_BEFORE, "about": "All that this check has ever found"}
    own_view = own | {"columns": [column | {"about": ""} for column in columns]}
    return [*views, own_view, *(view | {"name": EARLIER + view["name"], "about": about} for view in views)]


def earlier_than(ledger: Ledger, days: int) -> Ledger:
    """A load that is younger stands in with its first version, since what it began with is not new."""
    moment = ledger.moment - timedelta(days=days)
    then = Q(pk__in=ledger.log.filter(commit__at__lte=moment).values("pk"))
    loaded = {place_of(move) for move in Ledger(moment, then).loads}
    later = ledger.log.filter(commit__at__gt=moment, snapshot__isnull=False)
    firsts = later.values_list("commit__line", "path", "scopes_text").annotate(first=Min("pk"))
    return Ledger(moment, then | Q(pk__in=[first for *place, first in firsts if tuple(place) not in loaded]))


def as_earlier(relations: Relations, views: list[str]) -> Relations:
    """Each view gets the prefix, and within it every name means the earlier table."""
    tables = {EARLIER + name: table for name, table in relations.tables.items()}
    selects = {name: f"FROM {EARLIER}{name}" for name in relations.tables} | relations.views
    names = ", ".join(f'"{name}" AS NOT MATERIALIZED ({select})' for name, select in selects.items())
    return Relations(tables, {EARLIER + view: f'WITH {names} FROM "{view}"' for view in views})


def found_before(check_id: str, ledger: Ledger) -> Relations:
    own = Finding.objects.filter(of_check=check_id, first_opened_at__lte=ledger.moment)
    rows = list(own.values_list("silo", "record_id", "state", Cast("facts", TextField())))
    names = ("silo", "id", "state", "facts")
    table = pa.table({name: pa.array([row[place] for row in rows], pa.string()) for place, name in enumerate(names)})
    return Relations(
        {"own_findings": table}, {FOUND_BEFORE: "SELECT * REPLACE (facts::JSON AS facts) FROM own_findings"}
    )
