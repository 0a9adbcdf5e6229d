"""The rows of a query, streamed as exact text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from connections.drivers.database import Session, table_clause
from connections.drivers.dialects.base import Mending, Stream
from connections.drivers.sql_values import TextColumn, text_column
from connections.errors import AccessError, StatementError
from connections.formats.headers import Header
from connections.formats.records import Rows
from connections.settings.sql import SqlSettings, SqlTable
from connections.tables import Reading

_CHUNK_ROWS = 20_000
_CHUNK_CELLS = 400_000
_CHECK_LOCK_SECONDS = 2
"""Someone is looking at a page meanwhile."""


@dataclass(frozen=True)
class _Query:
    session: Session
    names: list[str]
    mendings: list[Mending]
    fetch: Callable[[int], list[TextColumn]]
    """Gives the columns of at most so many more rows, or none at the end."""


class _NotStreamed(Exception):
    """The database refused a query before it began to stream it."""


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
        query = self._started or self._start_quickly()
        self._started = None
        with self._open:
            if query.names != self._names:
                raise AccessError("The query's columns changed during the run. Run the line again.")
            first = 1
            while True:
                with query.session.waiting():
                    columns = query.fetch(self._size)
                if not columns:
                    return
                named = dict(zip(self.columns, columns, strict=True))
                end = first + len(columns[0].texts)
                native = {name: column.native for name, column in named.items() if column.native is not None}
                yield Rows({name: column.texts for name, column in named.items()}, pa.arange(first, end), native=native)
                first = end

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
        return self._started.names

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

    def _start_quickly(self) -> _Query:
        # If the query is at fault, or may not stand in brackets, a cursor runs it as it was written.
        with suppress(_NotStreamed):
            return self._start(streaming=True)
        return self._start()

    def _start(self, *, streaming: bool = False) -> _Query:
        with ExitStack() as stack:
            session = stack.enter_context(self._session())
            query = (
                self._stream(session, stack) if streaming and session.dialect.streams else self._cursor(session, stack)
            )
            self.corrections.update(mending.correction for mending in query.mendings if mending.correction)
            self._open.push(stack.pop_all())
        return query

    def _stream(self, session: Session, stack: ExitStack) -> _Query:
        whole_table = str(self._whole_table().compile(session.connection)).replace("%%", "%")
        try:
            with session.waiting():
                stream, mendings = session.dialect.stream(self._table.query.strip().rstrip(";") or whole_table)
        except StatementError:
            raise _NotStreamed from None
        stack.callback(_end_stream, session, stream)
        return _Query(session, stream.names, mendings, stream.fetch)

    def _cursor(self, session: Session, stack: ExitStack) -> _Query:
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
        return _Query(session, list(result.keys()), mendings, partial(_fetch, result, mendings))


def _fetch(result: sa.CursorResult[Any], mendings: Sequence[Mending], most: int) -> list[TextColumn]:
    if not (rows := result.fetchmany(most)):
        return []
    columns = []
    for mending, values in zip(mendings, zip(*rows, strict=True), strict=True):
        if mend := mending.mend:
            values = tuple(None if each is None else mend(each) for each in values)
        columns.append(text_column(values))
    return columns


def _end_stream(session: Session, stream: Stream) -> None:
    if not stream.finished:
        session.abandon()


def _end(session: Session, result: sa.CursorResult[Any]) -> None:
    with suppress(AccessError), session.waiting():
        session.dialect.end_reading(result)
