"""Writing many rows to PostgreSQL: COPY fills a temporary table, and a few statements apply all that it holds."""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv
from sqlalchemy.dialects.postgresql import distinct_on

from connections.drivers.database import Session, table_clause
from connections.drivers.sql_staging import ORDER, create_staged, merging
from connections.tables import Operation

_FIRST_ROUND_ROWS = 10_000
_MOST_ROUND_ROWS = 1_000_000
_SHARE_OF_TIMEOUT = 0.1
"""Rounds are sized to take this much of the connection's `timeout`, so that no number of rows runs into it."""
_PLAIN_TABLE = """
    SELECT relkind = 'r' AND NOT (relhasrules OR relrowsecurity OR relhassubclass)
        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal)
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND confrelid = c.oid)
    FROM pg_class c WHERE oid = to_regclass(:name)
"""
_TYPES_WITHOUT_LENGTH = """
    SELECT attname, format_type(atttypid, -1) FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    WHERE attrelid = to_regclass(:name) AND typtype <> 'd'
"""


class BulkWriter:
    """Its batches have a column of text for each of the table's, in which null is NULL."""

    def __init__(
        self, session: Session, table: sa.TableClause, operation: Operation, keys: Sequence[str], updated: Sequence[str]
    ) -> None:
        self._session = session
        self._table = table
        self._operation = operation
        self._keys = keys
        self._updated = updated
        self._quoting = session.connection.dialect.identifier_preparer

    def write_unindexed(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Takes all the rows at once, as each statement scans the table."""
        with self._session.waiting():
            staged = create_staged(self._session, self._table)
        for batch in _numbered(batches):
            self._copy(staged, batch)
        for statement in merging(self._table, staged, self._operation, self._keys, self._updated):
            self._execute(statement)

    def write_in_rounds(self, batches: Iterable[pa.RecordBatch]) -> bool:
        """Leaves what a statement for each row would. Declines a table that could tell, as one with triggers could."""
        staged = self._create_staged()
        if staged is None:
            return False
        seconds = self._session.dialect.settings.timeout * _SHARE_OF_TIMEOUT
        # With this and an index on both sides, no join takes quadratic time, however stale the table's statistics are.
        self._run("SET LOCAL enable_material = off")
        waiting, size = 0, _FIRST_ROUND_ROWS
        for batch in _numbered(batches):
            self._copy(staged, batch)
            waiting += len(batch)
            if waiting >= size:
                start = time.perf_counter()
                self._apply(staged, waiting)
                speed = waiting / (time.perf_counter() - start)
                waiting, size = 0, min(_MOST_ROUND_ROWS, int(speed * seconds))
        if waiting:
            self._apply(staged, waiting)
        self._run(f"DROP TABLE {staged.name}; SET LOCAL enable_material TO DEFAULT")
        return True

    def _create_staged(self) -> sa.TableClause | None:
        connection, quote = self._session.connection, self._quoting.quote
        table = self._quoting.format_table(self._table)
        named = {"name": table.replace("%%", "%")}
        with self._session.waiting():
            plain = connection.scalar(sa.text(_PLAIN_TABLE), named)
            types: dict[str, str] = dict(connection.execute(sa.text(_TYPES_WITHOUT_LENGTH), named).all())
        if not plain or not set(self._keys) <= set(types):
            return None
        # A key that was rounded or cut to fit its column, or its domain, would find another's row.
        columns = [
            f"CAST({quote(name)} AS {types[name].replace('%', '%%')})" if name in self._keys else quote(name)
            for name in self._table.columns.keys()  # noqa: SIM118
        ]
        staged = table_clause(f"collectorweb_{uuid.uuid4().hex}", *self._table.columns.keys(), ORDER)
        self._run(
            f"CREATE TEMPORARY TABLE {staged.name} ({self._listed(staged.columns.keys())})"
            f" AS SELECT {', '.join(columns)}, 0::bigint FROM {table} WITH NO DATA"
        )
        return staged

    def _copy(self, staged: sa.TableClause, batch: pa.RecordBatch) -> None:
        lines = pa.BufferOutputStream()
        csv.write_csv(batch, lines, csv.WriteOptions(include_header=False))
        statement = f"COPY {staged.name} FROM STDIN (FORMAT csv, ENCODING 'UTF8')"
        with self._session.waiting(), self._session.dialect.driver.cursor() as cursor, cursor.copy(statement) as copy:
            copy.write(memoryview(lines.getvalue()))

    def _apply(self, staged: sa.TableClause, count: int) -> None:
        if self._operation == "replace":
            self._insert(staged)
            self._run(f"TRUNCATE {staged.name}")
            return
        keys = self._listed(self._keys)
        self._run(f"CREATE INDEX {staged.name}_keys ON {staged.name} ({keys}); ANALYZE {staged.name} ({keys})")
        if self._operation == "delete":
            self._execute(sa.delete(self._table).where(self._matching(staged)))
        else:
            self._merge(staged, count)
        self._run(f"DROP INDEX {staged.name}_keys; TRUNCATE {staged.name}")

    def _merge(self, staged: sa.TableClause, count: int) -> None:
        """Of new rows with one key, the first goes in and the last updates it."""
        keys = [staged.c[key] for key in self._keys]
        with self._session.waiting():
            distinct = sa.select(*keys).distinct().subquery()
            repeats = self._session.connection.scalar(sa.select(sa.func.count()).select_from(distinct)) != count
        one_of_each = sa.select(staged).ext(distinct_on(*keys))
        first = one_of_each.order_by(*keys, staged.c[ORDER]).subquery() if repeats else staged
        last = one_of_each.order_by(*keys, staged.c[ORDER].desc()).subquery() if repeats else staged
        update = sa.update(self._table).where(self._matching(last)).values({n: last.c[n] for n in self._updated})
        updated = self._execute(update) if self._updated else 0
        if self._operation == "update":
            return
        if updated or not self._updated:
            # The offset makes the server find all of them first, where it would search the rows that it has added.
            first = sa.select(first).where(~sa.exists().where(self._matching(first))).offset(0).subquery()
        self._insert(first)
        if repeats and self._updated:
            self._execute(update)

    def _insert(self, rows: sa.FromClause) -> None:
        names = self._table.columns.keys()
        in_order = sa.select(*(rows.c[name] for name in names)).order_by(rows.c[ORDER])
        self._execute(sa.insert(self._table).from_select(names, in_order))

    def _matching(self, rows: sa.FromClause) -> sa.ColumnElement[bool]:
        return sa.and_(*(self._table.c[key] == rows.c[key] for key in self._keys))

    def _listed(self, names: Iterable[str]) -> str:
        return ", ".join(map(self._quoting.quote, names))

    def _execute(self, statement: sa.Executable) -> int:
        with self._session.waiting():
            return self._session.connection.execute(statement).rowcount

    def _run(self, statements: str) -> None:
        with self._session.waiting():
            self._session.dialect.run(statements)


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    start = 0
    for batch in batches:
        yield batch.append_column(ORDER, pa.arange(start, start + len(batch)))
        start += len(batch)
