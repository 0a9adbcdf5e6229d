"""It follows the manuals of SQL Server and pymssql, and has not been tried on a server."""

from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from connections.drivers import sql_values
from connections.drivers.dialects.base import Dialect
from connections.drivers.sql_values import ColumnType, Converter
from connections.formats.text import Cell
from connections.settings.sql import SqlSettings


class SqlServer(Dialect):
    """pymssql lets no other thread use a connection, so a statement ends only at its time-out or with its process."""

    driver_name: ClassVar = "pymssql"
    causes: ClassVar = {
        r"cannot open database": "The login cannot open a database of this name. Check the URL and the grants.",
        r"\(20009,": "The server cannot be reached. Check the host and port, and that it accepts TCP connections.",
    }
    lock_words: ClassVar = r"\(12(05|22),"

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        return {"login_timeout": settings.connect_timeout, "timeout": settings.timeout}

    def title(self) -> str:
        return "SQL Server"

    def begin(self, writing: bool, lock_seconds: int) -> None:
        self.run(f"SET LOCK_TIMEOUT {lock_seconds * 1000}")

    def columns_of(self, query: str) -> list[str] | None:
        """A subquery may have neither WITH nor ORDER BY here."""
        described = self.connection.execute(sa.text("EXEC sp_describe_first_result_set :query"), {"query": query})
        return [column.name or "" for column in described if not column.is_hidden] or None

    def converter(self, kind: ColumnType) -> Converter:
        if isinstance(kind, sql_values.BINARY):
            # pymssql sends bytes that happen to be ASCII as text, which a binary column refuses.
            return lambda cell: bytearray(sql_values.as_bytes(cell))
        if isinstance(kind, sa.Date | sa.DateTime):
            return lambda cell: _as_date(cell, kind)
        return super().converter(kind)

    def table_identity(self, schema: str | None, name: str) -> tuple[str | None, str]:
        schema, name = super().table_identity(schema, name)
        return schema and schema.lower(), name.lower()


def _as_date(cell: Cell, kind: sa.Date | sa.DateTime) -> str:
    """Only with the T does `datetime` read ISO 8601 alike in every language, and it takes three decimals at most."""
    if not (moment := sql_values.date_in(cell)):
        return sql_values.as_text(cell)
    if isinstance(kind, sa.Date):
        return moment.date().isoformat()
    if isinstance(kind, mssql.DATETIMEOFFSET):
        return moment.isoformat()
    return moment.replace(tzinfo=None).isoformat(
        timespec="auto" if isinstance(kind, mssql.DATETIME2) else "milliseconds"
    )
