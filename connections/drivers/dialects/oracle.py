"""It follows the manuals of Oracle Database and python-oracledb, and has not been tried on a server."""

from datetime import UTC
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.dialects import oracle

from connections.drivers import sql_values
from connections.drivers.dialects.base import Dialect
from connections.drivers.sql_values import ColumnType, Converter
from connections.formats.text import Cell
from connections.settings.sql import SqlSettings

# Values are sent as text, which Oracle reads by these settings. A bound datetime would lose its decimals.
_FORMATS = (
    "NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' "
    "NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM'"
)


class Oracle(Dialect):
    """It has no limit on the wait for a locked row, so `timeout` ends that wait too."""

    driver_name: ClassVar = "oracledb"
    causes: ClassVar = {
        r"ORA-125(05|14)|DPY-600[13]": "The listener does not know this service. Give `?service_name=` in the URL.",
        r"ORA-2800[01]": "The account is locked, or its password has expired. Have it unlocked or renewed.",
        r"ORA-01017": "The server refused the login or password. Correct them.",
    }
    lock_words: ClassVar = r"ORA-(00054|00060|04021|30006)"

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        return {"tcp_connect_timeout": settings.connect_timeout}

    def title(self) -> str:
        return "Oracle"

    def begin(self, writing: bool, lock_seconds: int) -> None:
        if self.driver:
            self.driver.call_timeout = (self.settings.timeout + 2) * 1000
        self.run(f"ALTER SESSION SET {_FORMATS}" if writing else "SET TRANSACTION READ ONLY")

    def stop(self) -> None:
        if self.driver:
            self.driver.cancel()

    def converter(self, kind: ColumnType) -> Converter:
        if isinstance(kind, sa.Date | sa.DateTime):
            return lambda cell: _as_date(cell, kind)
        if isinstance(kind, sa.Integer | sa.Numeric):
            return lambda cell: str(int(cell)) if isinstance(cell, bool) else sql_values.as_text(cell)
        return sql_values.as_bytes if isinstance(kind, oracle.RAW) else super().converter(kind)

    def table_identity(self, schema: str | None, name: str) -> tuple[str | None, str]:
        schema, name = super().table_identity(schema, name)
        return schema and schema.lower(), name.lower()


def _as_date(cell: Cell, kind: sa.Date | sa.DateTime) -> str:
    if not (moment := sql_values.date_in(cell)):
        return sql_values.as_text(cell)
    if not isinstance(kind, sa.TIMESTAMP):
        return moment.replace(tzinfo=None).isoformat(" ", "seconds")
    if not (kind.timezone or getattr(kind, "local_timezone", False)):
        return moment.replace(tzinfo=None).isoformat(" ", "microseconds")
    in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return f"{in_utc.replace(tzinfo=None).isoformat(' ', 'microseconds')} +00:00"
