"""Checks a query, and gathers what it reads."""

from datetime import datetime

from ledger.asking.confined import Prepared, QueryFault
from ledger.reading import Ledger
from ledger.sql_views import VIEWS
from ledger.trust import never_loaded
from lines.engine.query_syntax import Select

MAX_CHARACTERS = 20_000


def checked(sql: str) -> Select:
    """Raises `QueryFault` for anything but one SELECT on the views."""
    if len(sql) > MAX_CHARACTERS:
        raise QueryFault(f"It is longer than the limit of {MAX_CHARACTERS:,} characters.")
    try:
        select = Select(sql, VIEWS)
    except ValueError as error:
        raise QueryFault(str(error)) from None
    if names := select.parameter_names():
        raise QueryFault(f"param.{names[0]} has no value here: a query on the ledger takes no parameters.")
    return select


def prepared(ledger: Ledger, sql: str, now: datetime, zone: str) -> tuple[Prepared, list[str]]:
    """Also gives a warning for each view that it reads and no line has loaded."""
    select = checked(sql)
    ledger.require_known()
    views = select.table_names()
    try:
        select.rewrite(now, [])
        rewritten = select.sql()
    except RecursionError:
        raise QueryFault("It is nested too deeply.") from None
    relations = ledger.relations(views)
    return Prepared(rewritten, relations, zone, ledger.is_encrypted(relations.tables)), never_loaded(ledger, views)
