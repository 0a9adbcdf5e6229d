"""DuckDB for the product's own SQL about the ledger."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import duckdb
import pyarrow as pa

from lines.engine.errors import LineError
from lines.engine.sql import Database, identifier

MEMORY_LIMIT = "2GB"
_ROWS_OF_A_BATCH = 122_880
"""A later scan gives each batch to one thread."""


class TooLarge(LineError):
    """An answer does not fit into memory."""


@dataclass
class Relations:
    """What a database needs before it can answer a query."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    views: dict[str, str] = field(default_factory=dict)
    """The SELECT of each, after those of the views that it reads."""

    def install(self, database: Database) -> None:
        for name, table in self.tables.items():
            database.connection.register(name, table)
        for name, select in self.views.items():
            database.execute(f"CREATE TEMPORARY VIEW {identifier(name)} AS {select}")


class Engine(Database):
    """It never spills, since its tables may come from encrypted loads."""

    def __init__(self) -> None:
        super().__init__(None, memory_limit=MEMORY_LIMIT)

    def select(self, sql: str, **given: Any) -> pa.Table:
        """An Arrow table among `given` can be read by its name. Any other value is the parameter `$name`."""
        Relations({name: value for name, value in given.items() if isinstance(value, pa.Table)}).install(self)
        parameters = {name: given[name] for name in re.findall(r"\$(\w+)", sql)}
        try:
            return self.connection.sql(sql, params=parameters).to_arrow_table(_ROWS_OF_A_BATCH)
        except duckdb.OutOfMemoryException:
            raise TooLarge(f"The answer needs more than {MEMORY_LIMIT} of memory. Ask about less at once.") from None


def node_table(nodes: Iterable[int]) -> pa.Table:
    """A table with the one column `node`, which a query takes faster than a long parameter."""
    return pa.table({"node": pa.array(list(nodes), pa.int32())})
