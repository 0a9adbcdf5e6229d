"""Writing many rows to PostgreSQL: COPY fills a temporary table, and a few statements apply all that it holds.

Rows that are known to be new go by COPY straight into their table, in half the time.
"""

import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

import pyarrow as pa
import sqlalchemy as sa
from pyarrow import csv
from sqlalchemy.dialects.postgresql import distinct_on

from collectorweb.overlap import read_ahead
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
_ALWAYS_NUMBERED = "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(:name) AND attidentity = 'a'"

Batches = Callable[[Sequence[str]], Generator[pa.RecordBatch]]
"""Gives some columns of all the rows, as text in which null is NULL. It cuts the rows in the same places each time."""


class BulkWriter:
    def __init__(
        self, session: Session, table: sa.TableClause, operation: Operation, keys: Sequence[str], updated: Sequence[str]
    ) -> None:
        self._session = session
        self._table = table
        self._operation = operation
        self._keys = keys
        self._updated = updated
        self._quoting = session.connection.dialect.identifier_preparer

    def write_unindexed(self, batches: Batches) -> None:
        """Takes all the rows at once, as each statement scans the table."""
        with self._session.waiting():
            staged = create_staged(self._session, self._table)
        self._copy(staged, _numbered(batches(self._table.columns.keys())))
        for statement in merging(self._table, staged, self._operation, self._keys, self._updated):
            self._execute(statement)

    def write_in_rounds(self, batches: Batches) -> bool:
        """Leaves what a statement for each row would. Declines a table that could tell, as one with triggers could."""
        connection = self._session.connection
        named = {"name": self._quoting.format_table(self._table).replace("%%", "%")}
        with self._session.waiting():
            plain = connection.scalar(sa.text(_PLAIN_TABLE), named)
            types: dict[str, str] = dict(connection.execute(sa.text(_TYPES_WITHOUT_LENGTH), named).all())
            numbered = set(connection.scalars(sa.text(_ALWAYS_NUMBERED), named))
        if not plain or not set(self._keys) <= set(types):
            return False
        names = self._table.columns.keys()
        staged = self._create_staged(names, types)
        # With this and an index on both sides, no join takes quadratic time, however stale the table's statistics are.
        self._run("SET LOCAL enable_material = off")
        with closing(batches(names)) as rest:
            # COPY would write a column that is GENERATED ALWAYS, where INSERT refuses to.
            if numbered.isdisjoint(names) and self._operation == "replace":
                self._copy(self._table, rest)
            elif numbered.isdisjoint(names) and self._operation == "upsert":
                self._copy_while_new(batches, rest, types)
            for count in self._rounds(staged, _numbered(rest)):
                self._apply(staged, count)
        self._run(f"DROP TABLE {staged.name}; SET LOCAL enable_material TO DEFAULT")
        return True

    def _copy_while_new(self, batches: Batches, rest: Iterator[pa.RecordBatch], types: Mapping[str, str]) -> None:
        """Sends a round's keys ahead. It stops asking once one is known or repeated, as others are then likely."""
        names = list(dict.fromkeys(self._keys))
        staged = self._create_staged(names, types)
        with closing(batches(names)) as keys:
            for count in self._rounds(staged, keys):
                with self._indexed(staged):
                    if self._count(staged.join(self._table, self._matching(staged))) or self._repeats(staged, count):
                        break
                self._copy(self._table, _first(count, rest))
        self._run(f"DROP TABLE {staged.name}")

    def _rounds(self, staged: sa.TableClause, batches: Iterator[pa.RecordBatch]) -> Iterator[int]:
        """Fills the table for one round after another, and gives the number of its rows."""
        seconds = self._session.dialect.settings.timeout * _SHARE_OF_TIMEOUT
        size = _FIRST_ROUND_ROWS
        while count := self._copy(staged, _first(size, batches)):
            start = time.perf_counter()
            yield count
            size = min(_MOST_ROUND_ROWS, int(count / (time.perf_counter() - start) * seconds))

    def _create_staged(self, names: Sequence[str], types: Mapping[str, str]) -> sa.TableClause:
        quote = self._quoting.quote
        # A key that was rounded or cut to fit its column, or its domain, would find another's row.
        columns = [
            f"CAST({quote(name)} AS {types[name].replace('%', '%%')})" if name in self._keys else quote(name)
            for name in names
        ]
        staged = table_clause(f"collectorweb_{uuid.uuid4().hex}", *names, ORDER)
        self._run(
            f"CREATE TEMPORARY TABLE {staged.name} ({self._listed(staged.columns.keys())}) AS SELECT"
            f" {', '.join(columns)}, 0::bigint FROM {self._quoting.format_table(self._table)} WITH NO DATA"
        )
        return staged

    def _copy(self, table: sa.TableClause, batches: Iterable[pa.RecordBatch]) -> int:
        """Gives the number of rows."""
        driver, name, count = self._session.dialect.driver, self._quoting.format_table(table), 0
        with closing(read_ahead((batch, _as_csv(batch)) for batch in batches)) as pieces:
            for batch, lines in pieces:
                columns = self._listed(batch.schema.names)
                statement = f"COPY {name} ({columns}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')".replace("%%", "%")
                with self._session.waiting(), driver.cursor() as cursor, cursor.copy(statement) as copy:
                    copy.write(memoryview(lines))
                count += len(batch)
        return count

    @contextmanager
    def _indexed(self, staged: sa.TableClause) -> Iterator[None]:
        """Empties the table afterwards."""
        keys = self._listed(self._keys)
        self._run(f"CREATE INDEX {staged.name}_keys ON {staged.name} ({keys}); ANALYZE {staged.name} ({keys})")
        yield
        self._run(f"DROP INDEX {staged.name}_keys; TRUNCATE {staged.name}")

    def _repeats(self, staged: sa.TableClause, count: int) -> bool:
        return self._count(sa.select(*(staged.c[key] for key in self._keys)).distinct().subquery()) != count

    def _count(self, rows: sa.FromClause) -> int:
        with self._session.waiting():
            return self._session.connection.execute(sa.select(sa.func.count()).select_from(rows)).scalar_one()

    def _apply(self, staged: sa.TableClause, count: int) -> None:
        if self._operation == "replace":
            self._insert(staged)
            self._run(f"TRUNCATE {staged.name}")
            return
        with self._indexed(staged):
            if self._operation == "delete":
                self._execute(sa.delete(self._table).where(self._matching(staged)))
            else:
                self._merge(staged, count)

    def _merge(self, staged: sa.TableClause, count: int) -> None:
        """Of new rows with one key, the first goes in and the last updates it."""
        keys = [staged.c[key] for key in self._keys]
        repeats = self._repeats(staged, count)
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


def _first(rows: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Takes batches until they have that many rows, and at least one."""
    for batch in batches:
        yield batch
        if (rows := rows - len(batch)) <= 0:
            return


def _as_csv(batch: pa.RecordBatch) -> pa.Buffer:
    """The server reads bare values a third quicker. Arrow refuses to write one so that needs quotes."""

    def written(quoting: str) -> pa.Buffer:
        lines = pa.BufferOutputStream()
        csv.write_csv(batch, lines, csv.WriteOptions(include_header=False, quoting_style=quoting))
        return lines.getvalue()

    if batch.num_columns > 1:  # A bare \. on a line of its own would end the data.
        with suppress(pa.ArrowInvalid):
            return written("none")
    return written("needed")


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    start = 0
    for batch in batches:
        yield batch.append_column(ORDER, pa.arange(start, start + len(batch)))
        start += len(batch)
