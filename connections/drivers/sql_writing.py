"""Writing a database table in one transaction."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

import sqlalchemy as sa

from collectorweb.declarations.wording import listed
from connections.drivers.database import Session, table_clause
from connections.drivers.sql_staging import create_staged, merging, needs_staging
from connections.errors import AccessError
from connections.formats.text import Cell, cell_text
from connections.settings.sql import SqlSettings
from connections.tables import Change, DateText, Operation

_CHUNK_ROWS = 1_000
# PostgreSQL gives a parameter one type, so a key that is both stored and compared is sent twice.
_VALUE, _KEY = "collectorweb_value_{}", "collectorweb_key_{}"

ColumnType = sa.types.TypeEngine[Any]


def write_table(settings: SqlSettings, name: str, change: Change) -> None:
    wanted = change.keys if change.operation == "delete" else change.headings
    positions = [change.headings.index(heading) for heading in wanted]
    keys = [wanted.index(key) for key in change.keys]
    with Session(settings, writing=True) as session:
        with session.waiting():
            types = _column_types(session, name, wanted)
            table = table_clause(name, *types)
            key_columns = [list(types)[at] for at in keys]
            if change.operation == "replace":
                session.connection.execute(sa.delete(table))
            staged = create_staged(session, table) if needs_staging(session, table, key_columns) else None
        rows = (
            [_value(row[at], kind, session.dialect) for at, kind in zip(positions, types.values(), strict=True)]
            for row in change.rows
        )
        if staged is None:
            _send(session, _statements(table, change.operation, keys), rows, keys)
        else:
            _send(session, _statements(staged, "replace", ()), ([*row, at] for at, row in enumerate(rows)), ())
            for statement in merging(table, staged, change.operation, key_columns):
                with session.waiting():
                    session.connection.execute(statement)
        with session.waiting():
            session.connection.commit()


def _send(
    session: Session, statements: Sequence[sa.Executable], rows: Iterator[list[object]], keys: Sequence[int]
) -> None:
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        if keys:
            chunk = list({tuple(row[at] for at in keys): row for row in chunk}.values())
        names = [_VALUE.format(at) for at in range(len(chunk[0]))]
        parameters = [dict(zip(names, row, strict=True)) | {_KEY.format(at): row[at] for at in keys} for row in chunk]
        with session.waiting():
            for statement in statements:
                session.connection.execute(statement, parameters)


def _column_types(session: Session, name: str, headings: Sequence[str]) -> dict[str, ColumnType]:
    """The table's own name and type for each heading, which may be in another letter case."""
    table = table_clause(name)
    try:
        found = sa.inspect(session.connection).get_columns(table.name, table.schema)
    except sa.exc.NoSuchTableError:
        raise AccessError(f'The database has no table "{name}". Create it, or correct the connection.') from None
    types = {column["name"]: column["type"] for column in found}
    spellings = {column.casefold(): column for column in types}
    if missing := [heading for heading in headings if heading.casefold() not in spellings]:
        raise AccessError(
            f'The table "{name}" has no column {listed(missing)}; it has {listed(types)}. '
            "Add the column, or set the target's `columns`."
        )
    names = [heading if heading in types else spellings[heading.casefold()] for heading in headings]
    return {column: types[column] for column in names}


def _statements(table: sa.TableClause, operation: Operation, keys: Sequence[int]) -> list[sa.Executable]:
    """Plain statements that every database has, and that need no unique index."""
    columns = list(table.columns)
    values: list[sa.BindParameter[Any]] = [sa.bindparam(_VALUE.format(at)) for at in range(len(columns))]
    if operation == "replace":
        return [sa.insert(table).values(dict(zip(columns, values, strict=True)))]
    match = [columns[at] == sa.bindparam(_KEY.format(at)) for at in keys]
    if operation == "delete":
        return [sa.delete(table).where(*match)]
    absent = ~sa.exists().where(*match)
    insert = sa.insert(table).from_select(columns, sa.select(*values).where(absent))
    others = {column: values[at] for at, column in enumerate(columns) if at not in keys}
    return [sa.update(table).where(*match).values(others), insert] if others else [insert]


def _value(cell: Cell, kind: ColumnType, dialect: str) -> object:
    """Mostly text, which the database converts or refuses, where a float would be rounded silently."""
    moment = cell.moment if isinstance(cell, DateText) else cell
    if isinstance(moment, datetime) and isinstance(kind, sa.Date | sa.DateTime):
        if dialect == "sqlite":
            return cell_text(moment)
        if isinstance(kind, sa.Date):
            return moment.date()
        return moment if kind.timezone else moment.replace(tzinfo=None)
    if isinstance(cell, bool) and isinstance(kind, sa.Boolean | sa.Integer):
        return cell if isinstance(kind, sa.Boolean) else int(cell)
    return str(cell_text(cell)) or None
