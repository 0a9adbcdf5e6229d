"""The settings of an SQL connection."""

import re
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import unquote

from pydantic import Field, field_validator, model_validator

from collectorweb.declarations.base import Declaration
from collectorweb.declarations.fields import Filled, Identifier, Query, Secret
from connections.settings.fields import Seconds, refuse_repeats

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


class SqlSettings(Declaration):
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
    lock_timeout: Seconds = 15
    """Seconds that a delivery waits for a table or row that another program has locked. It is tried again later."""

    tabs: ClassVar = {
        "Database": ["url", "password"],
        "Tables": ["tables"],
        "Limits": ["connect_timeout", "timeout", "lock_timeout"],
    }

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
