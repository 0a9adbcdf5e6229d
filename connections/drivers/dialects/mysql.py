from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from connections.drivers import sql_values
from connections.drivers.dialects.base import Dialect, Mending, hang_up
from connections.drivers.sql_values import ColumnType, Converter
from connections.formats.text import Cell
from connections.settings.sql import SqlSettings

_TIMESTAMP, _TIME, _BIT = 7, 11, 16
"""The protocol's numbers for these types."""
_BINARY_FLAG = 128
_BLOBS = (mysql.TINYBLOB, mysql.MEDIUMBLOB, mysql.LONGBLOB)
_SHAPES = "geometry point linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection"
_MORE_TYPES = {"inet4": sa.String, "inet6": sa.String, **dict.fromkeys(_SHAPES.split(), sa.LargeBinary)}
"""Those that SQLAlchemy does not know."""
_CORRECTION = "MySQL's timestamps, times and bits"


class MySql(Dialect):
    """Also MariaDB."""

    driver_name: ClassVar = "pymysql"
    causes: ClassVar = {
        r"\(1049,": "The server has no database of this name. Correct the end of the URL.",
        r"\(1044,": "The login may not use this database, or there is none of this name. Check the URL and the grants.",
        r"\(11(29|30),": "The server does not admit this machine. Have the login granted for its address.",
    }
    lock_words: ClassVar = r"\(12(05|13),"

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        from pymysql.converters import conversions

        # The driver waits for the server's greeting as for any answer. `begin` gives later answers longer.
        seconds = settings.connect_timeout
        limits = {"connect_timeout": seconds, "read_timeout": seconds, "write_timeout": settings.timeout}
        return limits | {"conv": conversions | {_TIME: _time_text}}

    def title(self) -> str:
        return "MariaDB" if getattr(self.connection.dialect, "is_mariadb", False) else "MySQL"

    def begin(self, writing: bool, lock_seconds: int) -> None:
        if self.driver:
            self.driver._read_timeout = self.settings.timeout + 5
        self.run(
            f"SET time_zone = '+00:00', lock_wait_timeout = {lock_seconds}, innodb_lock_wait_timeout = {lock_seconds}, "
            # A line may work for long between two fetches.
            "net_write_timeout = 86400"
        )
        if writing:
            # Otherwise a server may cut a value to fit, and give the key 0 the next number.
            self.run("SET sql_mode = CONCAT(@@sql_mode, ',STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')")
            dialect: Any = self.connection.dialect
            dialect.ischema_names = _MORE_TYPES | dialect.ischema_names
        else:
            self.run("SET TRANSACTION READ ONLY")

    def stop(self) -> None:
        if self.driver:
            import pymysql

            engine = self.connection.engine
            arguments = {**engine.dialect.create_connect_args(engine.url)[1], "connect_timeout": 1, "read_timeout": 1}
            with suppress(pymysql.Error), pymysql.connect(**arguments) as other, other.cursor() as cursor:
                cursor.execute(f"KILL QUERY {self.driver.thread_id():d}")
            if channel := self.driver._sock:
                hang_up(channel.fileno())

    def end_reading(self, result: sa.CursorResult[Any]) -> None:
        """The protocol cannot end a result early, so the driver would fetch all the rest."""
        streamed = self.driver and self.driver._result
        if streamed and streamed.unbuffered_active:
            self.stop()
            streamed.unbuffered_active = False
            self.connection.invalidate()
        else:
            result.close()

    def columns_of(self, query: str) -> list[str] | None:
        """Has the server prepare the query, for which PyMySQL has no call. A subquery may run even under LIMIT 0."""
        if not self.driver:
            return None
        from pymysql.constants import COMMAND
        from pymysql.protocol import FieldDescriptorPacket

        def definitions(count: int) -> list[str]:
            names = [self.driver._read_packet(FieldDescriptorPacket).name for _ in range(count)]
            if count:
                self.driver._read_packet()  # The mark of their end.
            return names

        self.driver._execute_command(COMMAND.COM_STMT_PREPARE, query)
        _status, _statement, columns, parameters = self.driver._read_packet().read_struct("<BIHH")
        definitions(parameters)
        return definitions(columns) or None

    def mendings(self, result: sa.CursorResult[Any]) -> list[Mending]:
        if not self.driver:
            return super().mendings(result)
        return [_mending(field.type_code, field.flags) for field in self.driver._result.fields]

    def converter(self, kind: ColumnType) -> Converter:
        # Given text, MySQL would round 1.5 to fit, and find the row 7 by "7x".
        if isinstance(kind, sa.Integer | mysql.BIT | mysql.YEAR):
            return sql_values.as_whole_number
        if isinstance(kind, sa.Float):
            return lambda cell: float(sql_values.as_number(cell))
        if isinstance(kind, sa.Numeric):
            return sql_values.as_number
        if isinstance(kind, sa.Date | sa.DateTime):
            return lambda cell: _as_date(cell, kind)
        return sql_values.as_bytes if isinstance(kind, _BLOBS) else super().converter(kind)

    def is_referenced(self, table: sa.TableClause) -> bool:
        query = sa.text(
            "SELECT 1 FROM information_schema.key_column_usage "
            "WHERE referenced_table_schema = COALESCE(:schema, DATABASE()) AND referenced_table_name = :name LIMIT 1"
        )
        return self.connection.scalar(query, {"schema": table.schema, "name": table.name}) is not None


def _mending(kind: int, flags: int) -> Mending:
    if kind == _TIMESTAMP:
        return Mending(lambda value: value.replace(tzinfo=UTC) if isinstance(value, datetime) else value, _CORRECTION)
    if kind == _BIT:
        # A column comes as its bits, and an expression over one as decimal digits.
        return Mending(int if flags & _BINARY_FLAG else int.from_bytes, _CORRECTION)
    return Mending(None, _CORRECTION if kind == _TIME else "")


def _time_text(text: str) -> str:
    """A TIME may be negative or past 24 hours, so it stays text, with the decimals that other databases' times get."""
    whole, _, decimals = text.partition(".")
    return f"{whole}.{decimals:0<6}" if decimals.strip("0") else whole


def _as_date(cell: Cell, kind: sa.Date | sa.DateTime) -> object:
    moment = sql_values.date_in(cell)
    if moment and moment.tzinfo and isinstance(kind, sa.TIMESTAMP):
        moment = moment.astimezone(UTC)
    return sql_values.as_date(moment or cell, kind)
