import json
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, ClassVar

import psycopg
import sqlalchemy as sa
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.types.string import TextLoader
from sqlalchemy.dialects.postgresql import DOMAIN

from connections.drivers import sql_values
from connections.drivers.dialects.base import Dialect, Mending, Stream, hang_up, without_end
from connections.drivers.dialects.postgresql_copy import CopiedQuery
from connections.drivers.sql_values import ColumnType, Converter
from connections.formats.text import Cell, cell_text
from connections.settings.sql import SqlSettings

_RANGES = [f"{of}{kind}" for of in ("int4", "int8", "num", "date", "ts", "tstz") for kind in ("range", "multirange")]
_CORRECTED = {psycopg.adapters.types[name].oid for name in (*_RANGES, "record")}


class _DateOrText(Loader):
    """Python has no infinity, 24:00, or year before 1 or after 9999, so those stay as PostgreSQL writes them."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, self.format)
        assert usual
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> object:
        try:
            return self._load(data)
        except psycopg.DataError:
            return _just_outside(bytes(data).decode())


def _just_outside(text: str) -> object:
    """The last hours of 9999 in New York are in the year 10000 in UTC, and still a date."""
    if found := re.fullmatch(r"10000-01-01 (\S+[+-]\S+)|0001-12-31 (\S+[+-]\S+) BC", text):
        stand_in = datetime.fromisoformat(f"2000-01-01 {found[1] or found[2]}")
        day = timedelta(days=date.max.toordinal() if found[1] else -1)
        with suppress(ValueError):
            return sql_values.moment_at(day + (stand_in - datetime(2000, 1, 1, tzinfo=UTC)))
    return text


class PostgreSql(Dialect):
    driver_name: ClassVar = "psycopg"
    causes: ClassVar = {
        r'database ".*" does not exist': "The server has no database of this name. Correct the end of the URL.",
        r"pg_hba\.conf": "The server does not admit this login from this machine. Have it added to pg_hba.conf.",
        r"permission denied for database": "The login may not use this database. Have it granted CONNECT.",
        r'role ".*" (does not exist|is not permitted)': "The server does not accept this login. Correct the URL.",
        r"starting up|shutting down|recovery mode": "The server is starting or stopping. Try again in a moment.",
        r"root certificate file": "The authority's certificate cannot be read. Correct the URL's `sslrootcert`.",
        r"invalid .*(option|value)": "The URL has an option that PostgreSQL does not know. Correct it.",
    }
    lock_words: ClassVar = r"LockNotAvailable|DeadlockDetected"
    no_rows: ClassVar = "LIMIT 0"
    stages: ClassVar = True

    @classmethod
    def driver_options(cls, settings: SqlSettings, lock_seconds: int) -> dict[str, Any]:
        return {"connect_timeout": settings.connect_timeout}

    def title(self) -> str:
        return "PostgreSQL"

    def begin(self, writing: bool, lock_seconds: int) -> None:
        self.run(f"SET TRANSACTION READ {'WRITE' if writing else 'ONLY'}")
        settings = {
            # So that the server stops working even if our request to stop does not reach it.
            "statement_timeout": (self.settings.timeout + 2) * 1000,
            "lock_timeout": lock_seconds * 1000,
            "datestyle": "ISO",
            "extra_float_digits": 3,
        }
        version = self.connection.dialect.server_version_info or ()
        if version >= (14,) and "linux" in self.run("SELECT version()").scalar_one():
            settings["client_connection_check_interval"] = 1000  # It also stops if this process is killed.
            # COPY runs with no time limit of the server's own, so only a server that notices this gets one.
            self.streams = bool(self.driver) and self.driver.info.encoding == "utf-8"
        self.run("; ".join(f"SET LOCAL {name} = {value}" for name, value in settings.items()))
        if writing:
            self.run("SET CONSTRAINTS ALL DEFERRED")
        if self.driver:
            self.copies = True
            # Python's own types would round the numbers in JSON, turn months into days, and write None in a range.
            # For writing, SQLAlchemy needs its JSON to read a table's description.
            for kind in ("interval", "record", *_RANGES, *(() if writing else ("json", "jsonb"))):
                self.driver.adapters.register_loader(kind, TextLoader)
            for kind in ("date", "time", "timetz", "timestamp", "timestamptz"):
                self.driver.adapters.register_loader(kind, _DateOrText)

    def stop(self) -> None:
        if self.driver:
            with suppress(psycopg.Error):
                self.driver.cancel_safe(timeout=1)
            hang_up(self.driver.fileno())

    def stream(self, query: str) -> tuple[Stream, list[Mending]]:
        copied = CopiedQuery(self.driver, without_end(query))
        return copied, list(map(_mending, copied.types))

    def mendings(self, result: sa.CursorResult[Any]) -> list[Mending]:
        return [_mending(column[1]) for column in result.cursor.description]

    def converter(self, kind: ColumnType) -> Converter:
        if isinstance(kind, DOMAIN):
            return self.converter(kind.data_type)
        if isinstance(kind, sa.ARRAY):
            item = self.converter(kind.item_type)
            return lambda cell: _as_array(cell, item)
        return _as_bytea if isinstance(kind, sql_values.BINARY) else super().converter(kind)

    def takes_text_as_it_is(self, kind: ColumnType) -> bool:
        if isinstance(kind, DOMAIN):
            return self.takes_text_as_it_is(kind.data_type)
        return not isinstance(kind, (sa.ARRAY, *sql_values.BINARY))

    def is_referenced(self, table: sa.TableClause) -> bool:
        name = self.connection.dialect.identifier_preparer.format_table(table).replace("%%", "%")
        query = sa.text("SELECT 1 FROM pg_constraint WHERE confrelid = to_regclass(:name) LIMIT 1")
        return self.connection.scalar(query, {"name": name}) is not None


def _mending(kind: object) -> Mending:
    return Mending(None, "PostgreSQL's ranges and rows" if kind in _CORRECTED else "")


def _as_bytea(cell: Cell) -> str:
    """PostgreSQL's own form, \\x and hexadecimal digits, is taken too."""
    text = sql_values.as_text(cell)
    return text if text.startswith("\\x") else f"\\x{sql_values.as_bytes(text).hex()}"


def _as_array(cell: Cell, convert: Converter) -> str:
    """Takes a list, the JSON that reading an array gives, or PostgreSQL's own form."""
    if isinstance(cell, str):
        with suppress(json.JSONDecodeError):
            cell = json.loads(cell, parse_int=str, parse_float=str, parse_constant=str) if cell[0] == "[" else cell

    def literal(item: Cell) -> str:
        if isinstance(item, list):
            return f"{{{','.join(map(literal, item))}}}"
        if item is None:
            return "NULL"
        text = json.dumps(item) if isinstance(item, dict) else str(convert(item))
        return '"{}"'.format(text.replace("\\", "\\\\").replace('"', '\\"'))

    return literal(cell) if isinstance(cell, list) else cell_text(cell)
