"""Checks a query, and gathers what it reads."""

from collections.abc import Collection
from datetime import datetime
from typing import TYPE_CHECKING

from ledger.added_views import all_views
from ledger.asking.confined import Prepared, QueryFault
from ledger.reading import Ledger
from ledger.trust import never_loaded

if TYPE_CHECKING:
    from lines.engine.query_syntax import Select

MAX_CHARACTERS = 20_000


def parsed(sql: str, views: Collection[str]) -> "Select":
    """Raises `QueryFault` for anything but one SELECT on these views."""
    from lines.engine.query_syntax import Select  # sqlglot takes long to import.

    if len(sql) > MAX_CHARACTERS:
        raise QueryFault(f"It is longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        return Select(sql, views)
    except ValueError as error:
        raise QueryFault(str(error)) from None


def checked(sql: str) -> "Select":
    """Raises `QueryFault` for anything but one SELECT on the views, without parameters."""
    select = parsed(sql, all_views())
    if names := select.parameter_names():
        raise QueryFault(f"param.{names[0]} has no value here: a query on the ledger takes no parameters.")
    return select


def rewritten(select: "Select", now: datetime, parameter_types: list[str]) -> tuple[str, tuple[str, ...]]:
    """The SQL, and the macros that it needs."""
    from lines.engine.query_syntax import PLUS_MACRO

    try:
        select.rewrite(now, parameter_types)
        return select.sql(), (PLUS_MACRO,)
    except RecursionError:
        raise QueryFault("It is nested too deeply.") from None


def prepared(ledger: Ledger, sql: str, now: datetime, zone: str) -> tuple[Prepared, list[str]]:
    """Also gives a warning for each view that it reads and no line has loaded, and those of the views themselves."""
    select = checked(sql)
    ledger.require_known()
    views = select.table_names()
    relations = ledger.relations(views)
    sql, macros = rewritten(select, now, [])
    query = Prepared(sql, relations, zone, ledger.is_encrypted(relations.tables), macros)
    return query, [*never_loaded(ledger, views), *ledger.view_warnings(views)]
