"""The rows of a query, streamed as exact text."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from connections.drivers.database import Session, table_clause
from connections.drivers.dialects.base import Mending
from connections.drivers.sql_values import text_of
from connections.errors import AccessError, StatementError
from connections.formats.headers import Header
from connections.formats.records import Rows
from connections.settings.sql import SqlSettings, SqlTable
from connections.tables import Reading

_CHUNK_ROWS = 20_000
_CHUNK_CELLS = 400_000
_NATIVE = (int, float, Decimal, date, datetime)
_CHECK_LOCK_SECONDS = 2
"""Someone is looking at a page meanwhile."""


@dataclass(frozen=True)
class _Query:
    session: Session
    result: sa.CursorResult[Any]
    mendings: list[Mending]


class QueryReader:
    """Asks the server for the columns, and holds no connection until the rows are read. Each reading runs the query."""

    unit = "row"

    def __init__(self, settings: SqlSettings, table: SqlTable, reading: Reading) -> None:
        self._settings = settings
        self._table = table
        self._reading = reading
        self._open = ExitStack()
        self._started: _Query | None = None
        self.corrections: set[str] = set()
        try:
            self._names = self._learn_columns()
            header = Header(self._names)
            if len(header.positions) < len(self._names):
                raise AccessError("A column of the query has no name. Give it one with AS.")
        except BaseException:
            self.close()
            raise
        self.columns = header.columns
        self._size = reading.sample or min(_CHUNK_ROWS, _CHUNK_CELLS // len(self._names))

    def __iter__(self) -> Iterator[Rows]:
        query = self._started or self._start()
        self._started = None
        with self._open:
            if list(query.result.keys()) != self._names:
                raise AccessError("The query's columns changed during the run. Run the line again.")
            first = 1
            while True:
                with query.session.waiting():
                    rows = query.result.fetchmany(self._size)
                if not rows:
                    return
                yield self._rows(rows, first, query.mendings)
                first += len(rows)

    def close(self) -> None:
        self._open.close()

    def _learn_columns(self) -> list[str]:
        if self._reading.columns_only:
            if names := self._described():
                return names
            raise AccessError("Its columns are known only once it runs. Run the line to learn them.")
        if not self._reading.sample:
            # If the query is at fault, running it says so in the words that were written.
            with suppress(StatementError):
                if names := self._described():
                    return names
        self._started = self._start()
        return list(self._started.result.keys())

    def _described(self) -> list[str] | None:
        seconds = self._settings.connect_timeout if self._reading.columns_only else None
        with self._session() as session, session.waiting(seconds):
            if self._table.query.strip():
                return session.dialect.columns_of(self._table.query.strip().rstrip(";"))
            with session.connection.execute(self._whole_table().where(sa.false())) as result:
                return list(result.keys())

    def _session(self) -> Session:
        lock_seconds = _CHECK_LOCK_SECONDS if self._reading.columns_only else None
        if self._reading.sample and not lock_seconds:
            lock_seconds = self._settings.lock_timeout
        return Session(self._settings, writing=False, lock_seconds=lock_seconds, cancel=self._reading.cancel)

    def _whole_table(self) -> sa.Select[Any]:
        return sa.select(sa.text("*")).select_from(table_clause(self._table.table))

    def _start(self) -> _Query:
        with ExitStack() as stack:
            session = stack.enter_context(self._session())
            options = {"stream_results": True, "no_parameters": True}
            with session.waiting():
                if query := self._table.query.strip().rstrip(";"):
                    result = session.connection.exec_driver_sql(query, execution_options=options)
                else:
                    result = session.connection.execute(self._whole_table(), execution_options=options)
                stack.callback(_end, session, result)
            if not result.returns_rows:
                raise AccessError("The query gives no table. Write one SELECT.")
            mendings = session.dialect.mendings(result)
            self.corrections.update(mending.correction for mending in mendings if mending.correction)
            self._open.push(stack.pop_all())
        return _Query(session, result, mendings)

    def _rows(self, rows: Sequence[Sequence[object]], first: int, mendings: Sequence[Mending]) -> Rows:
        columns, native = {}, {}
        for name, mending, values in zip(self.columns, mendings, zip(*rows, strict=True), strict=True):
            if mend := mending.mend:
                values = tuple(None if each is None else mend(each) for each in values)
            columns[name] = pa.array(
                [(each if type(each) is str else text_of(each)) or None for each in values], "string"
            )
            if not set(map(type, values)).isdisjoint(_NATIVE):
                native[name] = pa.array([type(each) in _NATIVE for each in values], pa.bool_())
        return Rows(columns, pa.arange(first, first + len(rows)), native=native)


def _end(session: Session, result: sa.CursorResult[Any]) -> None:
    with suppress(AccessError), session.waiting():
        session.dialect.end_reading(result)
