import re
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import unquote

from pydantic import Field, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, Query, Secret
from connections.errors import AccessError
from connections.packages.base import Package, Seconds, refuse_repeats
from connections.tables import Change, Reading, Table

_URL = re.compile(r"[a-z][a-z0-9_]*(?:\+[a-z0-9_]+)?://.*")
_PASSWORD_IN_URL = re.compile(r"(?P<start>[\w+]+://[^:/]*):(?P<password>.*)(?P<rest>@[^@]*)")
_PASSWORD_OPTION = re.compile(r"(?:password|passwd|pwd|secret|token)\s*=", re.IGNORECASE)


def password_apart(data: dict[str, Any]) -> dict[str, Any]:
    """The URL is shown and exported, so a password that was pasted with it moves to the secret setting."""
    if found := _PASSWORD_IN_URL.fullmatch(str(data.get("url", "")).strip()):
        return {**data, "url": found["start"] + found["rest"], "password": unquote(found["password"])}
    return data


class SqlTable(Declaration, title="Table"):
    """What lines read or write under one name."""

    name: Identifier
    """Lines know it as the connection's identifier, an underscore and this name."""
    query: Query = ""
    """One SELECT in the database's own dialect. If empty, all of the database table is read."""
    table: str = ""
    """The database table that lines may write, such as orders or sales.orders. If empty, they can only read."""

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not (self.query.strip() or self.table):
            raise ValueError("Give a query to read, a table to write, or both.")
        return self


class SqlPackage(Package, title="SQL"):
    """A database. Lines read its named queries, and write the tables that you list."""

    url: Annotated[str, Filled]
    """Such as postgresql://user@host/database?sslmode=verify-full or sqlite:////srv/data/orders.db."""
    password: Secret = Field("", repr=False)
    """The password of the user in the URL."""
    tables: list[SqlTable] = []
    """Lines reach these and nothing else in the database."""
    connect_timeout: Seconds = 10
    """Seconds to wait for the server to accept a connection."""
    timeout: Seconds = 300
    """Seconds to wait for each answer, such as the first rows of a query."""

    tabs: ClassVar = {"Database": ["url", "password"], "Tables": ["tables"], "Limits": ["connect_timeout", "timeout"]}
    key: ClassVar = "sql"
    icon: ClassVar = "database"

    @model_validator(mode="before")
    @classmethod
    def _password_apart(cls, data: Any) -> Any:
        return password_apart(data) if isinstance(data, dict) else data

    @field_validator("url")
    @classmethod
    def _is_url(cls, url: str) -> str:
        if _PASSWORD_OPTION.search(unquote(url)):
            raise ValueError("The URL is not kept secret. Take the password out, and give it in its own setting.")
        if not _URL.fullmatch(url):
            raise ValueError("Give a URL such as postgresql://user@host/database or sqlite:////srv/data/orders.db.")
        if url.startswith("sqlite") and not url.partition("://")[2].startswith("//"):
            raise ValueError("Give the file's whole path, which makes four slashes: sqlite:////srv/data/orders.db.")
        return url

    @field_validator("tables")
    @classmethod
    def _names_differ(cls, tables: list[SqlTable]) -> list[SqlTable]:
        refuse_repeats(table.name for table in tables)
        return tables

    def place(self) -> str:
        return self.url.partition("?")[0]

    def reach(self) -> str:
        from connections.drivers.database import Session

        with Session(self, writing=False) as session:
            return f"Connected to {session.product}."

    def datasets(self) -> list[str]:
        return [table.name for table in self.tables]

    def read(self, dataset: str, reading: Reading) -> Table:
        from connections.drivers.sql_reading import QueryReader

        reader = QueryReader(self, self._table(dataset), reading.sample)
        return Table(reader, close=reader.close)

    def check_writable(self, dataset: str) -> None:
        if dataset not in self.datasets() or not self._table(dataset).table:
            raise AccessError(
                f'"{dataset}" is not one of the tables that lines may write. '
                "Correct the name, or ask an admin to list it with its database table."
            )

    def write(self, dataset: str, change: Change) -> None:
        from connections.drivers.sql_writing import write_table

        write_table(self, self._table(dataset).table, change)

    def _table(self, dataset: str) -> SqlTable:
        return next(table for table in self.tables if table.name == dataset)
