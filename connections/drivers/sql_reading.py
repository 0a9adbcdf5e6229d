"""The rows of a query, streamed as exact text."""

import base64
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from connections.drivers.database import Session, table_clause
from connections.errors import AccessError
from connections.formats.headers import Header
from connections.formats.records import Rows
from connections.formats.text import cell_text, instant_text
from connections.settings.sql import SqlSettings, SqlTable

_CHUNK_ROWS = 20_000
_CHUNK_CELLS = 400_000
_NATIVE = (int, float, Decimal, date, datetime)


class QueryReader:
    """Starts the query at once, to learn its columns. Each further reading runs it again."""

    unit = "row"

    def __init__(self, settings: SqlSettings, table: SqlTable, sample: int | None) -> None:
        self._settings = settings
        self._table = table
        self._open = ExitStack()
        self._started: tuple[Session, sa.CursorResult[Any]] | None = self._start()
        self._names = list(self._started[1].keys())
        try:
            self._header = Header(self._names)
            if len(self._header.positions) < len(self._names):
                raise AccessError("A column of the query has no name. Give it one with AS.")
        except Exception:
            self.close()
            raise
        self.columns = self._header.columns
        self._size = sample or min(_CHUNK_ROWS, _CHUNK_CELLS // len(self._names))

    def __iter__(self) -> Iterator[Rows]:
        session, result = self._started or self._start()
        self._started = None
        with self._open:
            if list(result.keys()) != self._names:
                raise AccessError("The query's columns changed during the run. Run the line again.")
            first = 1
            while True:
                with session.waiting():
                    rows = result.fetchmany(self._size)
                if not rows:
                    return
                yield self._rows(rows, first)
                first += len(rows)

    def close(self) -> None:
        self._open.close()

    def _start(self) -> tuple[Session, sa.CursorResult[Any]]:
        with ExitStack() as stack:
            session = stack.enter_context(Session(self._settings, writing=False))
            connection = session.connection.execution_options(stream_results=True, no_parameters=True)
            with session.waiting():
                if query := self._table.query.strip().rstrip(";"):
                    result = connection.exec_driver_sql(query)
                else:
                    result = connection.execute(sa.select(sa.text("*")).select_from(table_clause(self._table.table)))
            stack.callback(_close, session, result)
            if not result.returns_rows:
                raise AccessError("The query gives no table. Write one SELECT.")
            self._open.push(stack.pop_all())
        return session, result

    def _rows(self, rows: Sequence[Sequence[object]], first: int) -> Rows:
        columns, native = {}, {}
        for name, values in zip(self.columns, zip(*rows, strict=True), strict=True):
            columns[name] = pa.array(
                [(each if type(each) is str else _text(each)) or None for each in values], "string"
            )
            if not set(map(type, values)).isdisjoint(_NATIVE):
                native[name] = pa.array([type(each) in _NATIVE for each in values], pa.bool_())
        return Rows(columns, pa.arange(first, first + len(rows)), native=native)


def _close(session: Session, result: sa.CursorResult[Any]) -> None:
    with suppress(AccessError), session.waiting():
        result.close()


def _text(value: object) -> str:
    if value is None or isinstance(value, bool | float):
        return cell_text(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime):
        # The session's zone is a server setting, and changing it must not change the data.
        return instant_text(value.astimezone(UTC) if value.tzinfo else value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return json.dumps(value, ensure_ascii=False, default=_text) if isinstance(value, list | dict) else str(value)
