"""What is asked of a database product, with the answers of standard SQL."""

import os
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, ClassVar, Protocol

import sqlalchemy as sa

from connections.drivers import sql_values
from connections.drivers.causes import Causes
from connections.drivers.sql_values import ColumnType, Converter, TextColumn
from connections.settings.sql import SqlSettings

_SELECT = re.compile(r"(?:\s|\(|--[^\n]*\n|/\*(?:(?!\*/).)*\*/)*(?:SELECT|WITH|VALUES|TABLE)\b", re.I | re.S)
_END = re.compile(r";\s*(?:--[^\n]*\n\s*)*(?:--[^\n]*)?\Z")


@dataclass(frozen=True)
class ForeignKey:
    columns: Sequence[str]
    parent_schema: str | None
    parent: str
    parent_columns: Sequence[str]


@dataclass(frozen=True)
class Mending:
    """What makes a driver's values of one column right."""

    mend: Callable[[Any], object] | None = None
    correction: str = ""
    """Names such values, if version 0.1.0 gave other text for them."""


class Stream(Protocol):
    """A running query that gives whole columns. Until it has finished, its connection can do nothing else."""

    names: list[str]
    finished: bool

    def fetch(self, most: int) -> list[TextColumn]:
        """The columns of the next rows, or none at the end."""


class Dialect:
    """Serves one connection. Its methods raise SQLAlchemy's errors and the driver's."""

    driver_name: ClassVar[str] = ""
    """The driver that a plain URL gets. With another, only SQL is used, and none of the driver's own calls."""
    causes: ClassVar[Causes] = {}
    """Of a failure to connect."""
    lock_words: ClassVar[str] = r"(?i)deadlock"
    """Finds, in what the driver said, that a wait for another's lock was given up."""
    no_rows: ClassVar[str] = "WHERE 1 = 0"
    stages: ClassVar[bool] = False
    """Rows for a table with no index on their keys go through a temporary table."""

    def __init__(self, connection: sa.Connection, settings: SqlSettings) -> None:
        self.connection = connection
        self.settings = settings
        own = connection.dialect.driver == self.driver_name
        self.driver: Any = connection.connection.driver_connection if own else None
        self.run = connection.exec_driver_sql
        self.streams = False
        """It has a quicker way to read than a cursor. This is known once the transaction has begun."""
        self.copies = False
        """It takes rows through PostgreSQL's COPY."""

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        return {}

    def title(self) -> str:
        return self.connection.dialect.name

    def begin(self, writing: bool, lock_seconds: int) -> None:
        """Starts the transaction, and sets whatever a server's own settings must not decide."""

    def stop(self) -> None:
        """Ends the statement that is under way, on the server too. It is called from another thread."""

    def end_reading(self, result: sa.CursorResult[Any]) -> None:
        """Gives up the rows that are left."""
        result.close()

    def columns_of(self, query: str) -> list[str] | None:
        """The names of a query's columns, if they can be learnt without running it."""
        if not _SELECT.match(query):
            return None
        statement = f"SELECT * FROM (\n{without_end(query)}\n) described {self.no_rows}"
        with self.run(statement, execution_options={"no_parameters": True}) as result:
            return list(result.keys())

    def stream(self, query: str) -> tuple[Stream, list[Mending]]:
        """Starts a query, if it `streams`."""
        raise NotImplementedError

    def mendings(self, result: sa.CursorResult[Any]) -> list[Mending]:
        return [Mending() for _ in result.keys()]  # noqa: SIM118

    def converter(self, kind: ColumnType) -> Converter:
        """What turns a cell that is not empty into the parameter for a column of this type."""
        if isinstance(kind, sql_values.BINARY):
            return sql_values.as_bytes
        if isinstance(kind, sa.Date | sa.DateTime):
            return lambda cell: sql_values.as_date(cell, kind)
        if isinstance(kind, sa.Boolean):
            return lambda cell: cell if isinstance(cell, bool) else sql_values.as_text(cell)
        if isinstance(kind, sa.Integer):
            return lambda cell: int(cell) if isinstance(cell, bool) else sql_values.as_text(cell)
        return sql_values.as_text

    def takes_text_as_it_is(self, kind: ColumnType) -> bool:
        """Whether `converter` is known to change no plain text."""
        return False

    def table_identity(self, schema: str | None, name: str) -> tuple[str | None, str]:
        """Is the same for every way to name one table."""
        return schema or self.connection.dialect.default_schema_name, name

    def foreign_keys(self, table: sa.TableClause) -> list[ForeignKey]:
        """Those of the table, to itself or to others, that the database enforces."""
        parts = itemgetter("constrained_columns", "referred_schema", "referred_table", "referred_columns")
        found = sa.inspect(self.connection).get_foreign_keys(table.name, table.schema)
        return [ForeignKey(*parts(key)) for key in found]

    def is_referenced(self, table: sa.TableClause) -> bool:
        """Whether any table has a foreign key to this one."""
        by_table = sa.inspect(self.connection).get_multi_foreign_keys(table.schema)
        return any(key["referred_table"].lower() == table.name.lower() for keys in by_table.values() for key in keys)


def without_end(query: str) -> str:
    """Without a last semicolon and the comments after it, so that it may stand in brackets."""
    return _END.sub("", query)


def hang_up(descriptor: int) -> None:
    """Frees the thread that waits on a socket, even if the server hangs."""
    with suppress(OSError), socket.socket(fileno=os.dup(descriptor)) as channel:
        channel.shutdown(socket.SHUT_RDWR)
