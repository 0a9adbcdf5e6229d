"""One transaction on a database, in which no wait is endless."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from connections.drivers.causes import LOST, Causes, advice_for, failure_to_connect, quoted
from connections.drivers.dialects import dialect_of
from connections.errors import AccessError, LockedError, StatementError
from connections.settings.sql import SqlSettings

_LOOK_SECONDS = 0.1
_PORTS = {"postgresql": 5432, "mysql": 3306, "mssql": 1433, "oracle": 1521}
_THIS_MACHINE = ("", "localhost", "127.0.0.1", "::1")
_OF_CONNECTING: Causes = {
    r"too many (connections|clients)|connection slots|max_user_connections": (
        "The server has no room for another connection. Try again later, or have its limit raised."
    ),
    r"unexpected keyword argument": "The URL has an option that the driver does not know. Correct it.",
}
_OF_A_STATEMENT: Causes = {
    r"read.?only": "This would change the database, which is open only for reading. Check the query, or the login.",
    r"permission (was )?denied|command denied|ORA-01031": "The login lacks a right that this needs. Have it granted.",
    r"foreign key constraint|REFERENCE constraint|ORA-0229[12]": (
        "A row would refer to one that is not there. Add the missing row, or remove those that refer to a deleted one."
    ),
    r"unique constraint|duplicate (key|entry)": (
        "Two rows would share a value that must be unique. Correct the rows, or the target's `keys`."
    ),
    r"not.null constraint|cannot be null|have a default value|cannot insert (the value )?NULL": (
        "A column that must have a value got none. Give it a default, or write a value in every row."
    ),
    r"not a database|image is malformed": "The file is no SQLite database, or is damaged. Check it, and `url`.",
}


class Session:
    """Whatever is not committed is rolled back when it closes. Once `cancel` is set, it stops the server's work."""

    def __init__(
        self,
        settings: SqlSettings,
        *,
        writing: bool,
        lock_seconds: int | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self._settings = settings
        self._cancel = cancel or threading.Event()
        self._lock_seconds = min(lock_seconds or settings.timeout, settings.timeout)
        self._stopped = ""
        """Why a statement was stopped."""
        engine = _engine(settings, writing, self._lock_seconds)
        kind = dialect_of(engine.dialect.name)
        try:
            self.connection = engine.connect()
        except (sa.exc.SQLAlchemyError, OSError, TypeError, ValueError) as error:
            causes = {**kind.causes, **_OF_CONNECTING}
            raise failure_to_connect(getattr(error, "orig", error), settings.password, causes) from None
        self.dialect = kind(self.connection, settings)
        try:
            with self.waiting():
                self.dialect.begin(writing, self._lock_seconds)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def product(self) -> str:
        version = ".".join(map(str, self.connection.dialect.server_version_info or ()))
        return f"{self.dialect.title()} {version}".strip()

    @contextmanager
    def waiting(self, seconds: int | None = None) -> Iterator[None]:
        """Limits the wait for the statements inside, and words their failures."""
        done = threading.Event()
        watch = threading.Thread(target=self._watch, args=(done, seconds or self._settings.timeout), daemon=True)
        watch.start()
        try:
            try:
                yield
            finally:
                done.set()
                watch.join()
        except (sa.exc.SQLAlchemyError, self.connection.dialect.loaded_dbapi.Error) as error:
            raise self._failure(error) from None
        except KeyboardInterrupt:
            self._stop("The work was interrupted.")
            raise
        if self._stopped:
            # A statement that is stopped may also end as if it had finished, with rows missing.
            raise AccessError(self._stopped)

    def attempt(self, work: Callable[[], bool]) -> bool:
        """Whether the work was done. If the database refuses it, it is undone, and the transaction can go on."""
        with self.waiting():
            savepoint = self.connection.begin_nested()
        try:
            done = work()
        except AccessError as error:
            if isinstance(error, LockedError) or self._stopped or self.connection.invalidated:
                raise
            done = False
        with self.waiting():
            savepoint.commit() if done else savepoint.rollback()
        return done

    def abandon(self) -> None:
        """Stops a statement whose other rows are not wanted. The session can then only be closed."""
        if not self._stopped and not self.connection.invalidated:
            self._stop("The work was given up.")

    def close(self) -> None:
        if self._stopped and not self.connection.closed:
            self.connection.invalidate()
        with suppress(AccessError), self.waiting():
            self.connection.close()

    def _watch(self, done: threading.Event, seconds: int) -> None:
        # The margin lets the server say first that it gave up waiting for a lock.
        deadline = time.monotonic() + seconds + 0.5
        while not done.wait(_LOOK_SECONDS):
            if self._cancel.is_set():
                self._stop("The work was cancelled.")
                return
            if time.monotonic() > deadline:
                self._stop(f"The database did not answer within {seconds} s. Check it, or raise `timeout`.")
                return

    def _stop(self, why: str) -> None:
        self._stopped = why
        with suppress(OSError, self.connection.dialect.loaded_dbapi.Error):
            self.dialect.stop()

    def _failure(self, error: Exception) -> AccessError:
        if self._stopped:
            return AccessError(self._stopped)
        original = getattr(error, "orig", None) or error
        said = quoted(original, self._settings.password)
        if re.search(self.dialect.lock_words, f"{type(original).__name__} {said}"):
            advice = (
                f"Another program keeps the data locked, and the wait for that is limited to {self._lock_seconds} s. "
                "Have that program end its transaction."
            )
            return LockedError(advice, said)
        if getattr(self.dialect.driver, "broken", False) and not self.connection.closed:
            self.connection.invalidate()  # SQLAlchemy does not see the failures of the driver's own calls.
        if getattr(error, "connection_invalidated", False) or self.connection.invalidated:
            return AccessError(LOST, said)
        if known := advice_for(said, _OF_A_STATEMENT):
            return AccessError(known, said)
        if len(original.args) == 2 and isinstance(original.args[0], int):
            code, words = original.args
            words = words.decode(errors="replace") if isinstance(words, bytes) else words
            return StatementError(f"The database said: {quoted(words, self._settings.password)}.", f"error {code}")
        return StatementError(f"The database said: {said}.")


def table_clause(name: str, *columns: str) -> sa.TableClause:
    schema, _, table = name.rpartition(".")
    return sa.table(table, *map(sa.column, columns), schema=schema or None)


def database_name(settings: SqlSettings) -> str:
    """Is the same for two URLs that name one database, unless they give its host different names."""
    url = _url(settings)
    product = url.get_backend_name().replace("mariadb", "mysql")
    if product == "sqlite":
        return f"sqlite:///{Path(url.database or '').resolve()}"
    host = "localhost" if (url.host or "").lower() in _THIS_MACHINE else str(url.host).lower()
    return f"{product}://{host}:{url.port or _PORTS.get(product)}/{url.database}"


def login_of(settings: SqlSettings) -> object:
    """Connections to one database can share a transaction if this is equal: they have the same rights and tables."""
    url = _url(settings)
    harmless = ("ssl", "connect_timeout", "application_name", "charset")
    return url.username, {name: value for name, value in url.query.items() if not name.startswith(harmless)}


def _url(settings: SqlSettings) -> sa.URL:
    try:
        url = sa.make_url(settings.url)
    except (sa.exc.ArgumentError, ValueError) as error:
        raise _unusable(error, settings) from None
    product = "postgresql" if url.drivername == "postgres" else url.drivername
    driver = dialect_of(product).driver_name
    return url.set(drivername=f"{product}+{driver}") if driver else url


def _engine(settings: SqlSettings, writing: bool, lock_seconds: int) -> sa.Engine:
    url = _url(settings)
    if url.get_backend_name() == "sqlite":
        url = _existing_file(url, writing)
    elif settings.password:
        url = url.set(password=settings.password)
    kind = dialect_of(url.get_backend_name())
    try:
        known = url.get_driver_name() in (kind.driver_name, "psycopg2")
        options = kind.driver_options(settings, lock_seconds) if known else {}
        return sa.create_engine(url, poolclass=sa.NullPool, connect_args=options)
    except ImportError as error:
        raise AccessError(f"The driver {error.name} is not installed. Install it beside Collectorweb.") from None
    except (sa.exc.ArgumentError, ValueError) as error:
        raise _unusable(error, settings) from None


def _unusable(error: Exception, settings: SqlSettings) -> AccessError:
    advice = "The URL cannot be used. Give one such as postgresql://user@host:5432/database."
    return AccessError(advice, quoted(error, settings.password))


def _existing_file(url: sa.URL, writing: bool) -> sa.URL:
    """Left to itself, SQLite makes an empty database in place of a missing one."""
    path = Path(url.database or "")
    if not path.is_file():
        raise AccessError(f"There is no database file {path}. Correct `url`.")
    return url.set(database=path.as_uri(), query={"uri": "true", "mode": "rw" if writing else "ro"})
