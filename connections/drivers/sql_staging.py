"""Writing a table that has no index on its keys, where finding each row by itself would scan the table each time."""

import uuid
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from connections.drivers.database import Session, table_clause
from connections.tables import Operation

ORDER = "collectorweb_order"


def needs_staging(session: Session, table: sa.TableClause, keys: Sequence[str]) -> bool:
    """Temporary tables differ by database, so only those that are tested get one."""
    if not (keys and session.dialect.stages):
        return False
    inspector = sa.inspect(session.connection)
    primary = inspector.get_pk_constraint(table.name, table.schema)["constrained_columns"]
    indexes = inspector.get_indexes(table.name, table.schema, include_auto_indexes=True)
    found: list[tuple[Sequence[str | None], bool]] = [(primary, True)]
    found += [(index["column_names"], index["unique"]) for index in indexes]
    return not any(
        set(columns[: len(keys)]) == set(keys) or (unique and columns and set(columns) <= set(keys))
        for columns, unique in found
    )


def create_staged(session: Session, table: sa.TableClause) -> sa.TableClause:
    """A temporary table with the columns' own types, and a last one for each row's number. It goes with the session."""
    name = f"collectorweb_{uuid.uuid4().hex}"
    session.connection.execute(sa.schema.CreateTableAs(_shape(table, table.columns.keys()), name, temporary=True))
    return table_clause(name, *table.columns.keys(), ORDER)


def merging(
    table: sa.TableClause, staged: sa.TableClause, operation: Operation, keys: Sequence[str], updated: Sequence[str]
) -> list[sa.Executable]:
    """The statements that apply all the staged rows at once. Of several with one key, the last counts."""

    def matching(rows: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(*(table.c[key] == rows.c[key] for key in keys))

    statements: list[sa.Executable] = [sa.text(f"ANALYZE {staged.name}")]
    if operation == "delete":
        found = sa.tuple_(*_columns(table, keys)).in_(sa.select(*_columns(staged, keys)))
        return [*statements, sa.delete(table).where(found)]
    names, other = table.columns.keys(), staged.alias("collectorweb_other")
    # SQLite's copy of a column has no collation. In a union, it gets that of the table's.
    both = sa.union_all(_shape(table, keys), sa.select(*_columns(other, [*keys, ORDER])))
    collated = both.subquery("collectorweb_collated")
    last_of_each = sa.select(sa.func.max(collated.c[ORDER])).group_by(*_columns(collated, keys))
    latest = sa.select(staged).where(staged.c[ORDER].in_(last_of_each)).subquery("collectorweb_latest")
    if updated:
        statements.append(sa.update(table).where(matching(latest)).values({name: latest.c[name] for name in updated}))
    if operation == "upsert":
        present = sa.select(other.c[ORDER]).join(table, matching(other))
        statements += [
            sa.delete(staged).where(staged.c[ORDER].in_(present)),
            sa.insert(table).from_select(names, sa.select(*_columns(latest, names)).order_by(latest.c[ORDER])),
        ]
    return statements


def _shape(table: sa.TableClause, names: Sequence[str]) -> sa.Select[Any]:
    order = sa.cast(sa.null(), sa.BigInteger).label(ORDER)
    return sa.select(*_columns(table, names), order).where(sa.false()).correlate(None)


def _columns(owner: sa.FromClause, names: Sequence[str]) -> list[sa.ColumnElement[Any]]:
    return [owner.c[name] for name in names]
