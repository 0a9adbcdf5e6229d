"""One transaction on a database, in which no wait is endless."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa

from connections.drivers.causes import LOST, failure_to_connect, quoted
from connections.errors import AccessError
from connections.settings.sql import SqlSettings

_DEFAULT_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mariadb+pymysql",
    "mssql": "mssql+pymssql",
    "oracle": "oracle+oracledb",
}


class Session:
    """Whatever is not committed is rolled back when it closes."""

    def __init__(self, settings: SqlSettings, *, writing: bool) -> None:
        self._settings = settings
        self._overdue = False
        engine = _engine(settings, writing)
        try:
            self.connection = engine.connect()
        except (sa.exc.SQLAlchemyError, TypeError, ValueError) as error:
            raise failure_to_connect(getattr(error, "orig", error), settings.password) from None
        self.dialect = engine.dialect.name
        self._driver: Any = self.connection.connection.driver_connection
        try:
            with self.waiting():
                self._begin(writing)
        except AccessError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def product(self) -> str:
        name = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}.get(self.dialect, self.dialect)
        return f"{name} {'.'.join(map(str, self.connection.dialect.server_version_info or ()))}".strip()

    @contextmanager
    def waiting(self, seconds: int | None = None) -> Iterator[None]:
        """Limits the wait for the statements inside, and words their failures."""
        watch = threading.Timer(seconds or self._settings.timeout, self._interrupt)
        watch.daemon = True
        watch.start()
        try:
            yield
        except (sa.exc.SQLAlchemyError, self.connection.dialect.loaded_dbapi.Error) as error:
            said = quoted(getattr(error, "orig", error), self._settings.password)
            if self._overdue:
                message = (
                    f"The database did not answer within {self._settings.timeout} s. Check it, or raise `timeout`."
                )
            elif getattr(error, "connection_invalidated", False):
                message = f"{LOST} ({said})"
            else:
                message = f"The database said: {said}."
            raise AccessError(message) from None
        finally:
            watch.cancel()

    def close(self) -> None:
        with suppress(AccessError), self.waiting():
            self.connection.close()

    def _begin(self, writing: bool) -> None:
        run = self.connection.exec_driver_sql
        if self.dialect == "sqlite":
            # SQLite opens any file without a word, and only looks inside at the first read.
            run("SELECT count(*) FROM sqlite_master").all()
            run("BEGIN IMMEDIATE" if writing else "PRAGMA query_only = ON")
        elif self.dialect == "postgresql":
            run(f"SET TRANSACTION READ {'WRITE' if writing else 'ONLY'}")
            # So that the server stops working too, once we have stopped waiting.
            run(f"SET LOCAL statement_timeout = {(self._settings.timeout + 2) * 1000}")
        elif self.dialect in ("mysql", "mariadb", "oracle") and not writing:
            run("SET TRANSACTION READ ONLY")
        if self.connection.dialect.driver == "psycopg":
            from psycopg.types.string import TextLoader

            # Python's own types would round the numbers in JSON, and turn months into days.
            for kind in ("json", "jsonb", "interval"):
                self._driver.adapters.register_loader(kind, TextLoader)

    def _interrupt(self) -> None:
        self._overdue = True
        with suppress(OSError, self.connection.dialect.loaded_dbapi.Error):
            if self.dialect == "sqlite":
                self._driver.interrupt()
            elif self.dialect == "postgresql":
                # A server that hangs would not answer a request to cancel either.
                with socket.socket(fileno=os.dup(self._driver.fileno())) as channel:
                    channel.shutdown(socket.SHUT_RDWR)


def table_clause(name: str, *columns: str) -> sa.TableClause:
    schema, _, table = name.rpartition(".")
    return sa.table(table, *map(sa.column, columns), schema=schema or None)


def _engine(settings: SqlSettings, writing: bool) -> sa.Engine:
    try:
        url = sa.make_url(settings.url)
        url = url.set(drivername=_DEFAULT_DRIVERS.get(url.drivername, url.drivername))
        if url.get_backend_name() == "sqlite":
            url = _existing_file(url, writing)
        elif settings.password:
            url = url.set(password=settings.password)
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=_time_limits(settings, url.get_driver_name()))
    except ImportError as error:
        raise AccessError(f"The driver {error.name} is not installed. Install it beside Collectorweb.") from None
    except (sa.exc.ArgumentError, ValueError) as error:
        raise AccessError(f"The URL cannot be used: {quoted(error, settings.password)}. Correct `url`.") from None


def _existing_file(url: sa.URL, writing: bool) -> sa.URL:
    """Left to itself, SQLite makes an empty database in place of a missing one."""
    path = Path(url.database or "")
    if not path.is_file():
        raise AccessError(f"There is no database file {path}. Correct `url`.")
    return url.set(database=path.as_uri(), query={"uri": "true", "mode": "rw" if writing else "ro"})


def _time_limits(settings: SqlSettings, driver: str) -> dict[str, int]:
    connect, answer = settings.connect_timeout, settings.timeout
    return {
        "pysqlite": {"timeout": answer},
        "psycopg": {"connect_timeout": connect},
        "psycopg2": {"connect_timeout": connect},
        "pymysql": {"connect_timeout": connect, "read_timeout": answer, "write_timeout": answer},
        "pymssql": {"login_timeout": connect, "timeout": answer},
        "oracledb": {"tcp_connect_timeout": connect},
    }.get(driver, {})
