"""Writing a table that has no index on its keys, where finding each row by itself would scan the table each time."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from connections.drivers.database import Session, table_clause
from connections.tables import Operation

_NAME = "collectorweb_staged"
_ORDER = "collectorweb_order"


def needs_staging(session: Session, table: sa.TableClause, keys: Sequence[str]) -> bool:
    """Temporary tables differ by database, so only those that are tested get one."""
    if not keys or session.dialect not in ("sqlite", "postgresql"):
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
    shape = sa.select(*table.columns, sa.cast(sa.null(), sa.BigInteger).label(_ORDER)).where(sa.false())
    session.connection.execute(sa.schema.CreateTableAs(shape, _NAME, temporary=True))
    return table_clause(_NAME, *table.columns.keys(), _ORDER)


def merging(
    table: sa.TableClause, staged: sa.TableClause, operation: Operation, keys: Sequence[str]
) -> list[sa.Executable]:
    """The statements that apply all the staged rows at once. Of several with one key, the last counts."""

    def columns(owner: sa.FromClause, names: Sequence[str]) -> list[sa.ColumnElement[Any]]:
        return [owner.c[name] for name in names]

    def matching(rows: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(*(table.c[key] == rows.c[key] for key in keys))

    analyse = sa.text(f"ANALYZE {_NAME}")
    if operation == "delete":
        return [
            analyse,
            sa.delete(table).where(sa.tuple_(*columns(table, keys)).in_(sa.select(*columns(staged, keys)))),
        ]
    names, other = table.columns.keys(), staged.alias("other")
    last_of_each = sa.select(sa.func.max(other.c[_ORDER])).group_by(*columns(other, keys))
    latest = sa.select(staged).where(staged.c[_ORDER].in_(last_of_each)).subquery("latest")
    values = {name: latest.c[name] for name in names if name not in keys}
    found = sa.select(other.c[_ORDER]).join(table, matching(other))
    return [
        analyse,
        *([sa.update(table).where(matching(latest)).values(values)] if values else []),
        sa.delete(staged).where(staged.c[_ORDER].in_(found)),
        sa.insert(table).from_select(names, sa.select(*columns(latest, names)).order_by(latest.c[_ORDER])),
    ]
