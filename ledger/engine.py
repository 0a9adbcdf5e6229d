"""DuckDB for the product's own SQL about the ledger."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import duckdb
import pyarrow as pa

from lines.engine.errors import LineError
from lines.engine.sql import Database, identifier

MEMORY_BYTES = 2_000_000_000
_ROWS_OF_A_BATCH = 122_880
"""A later scan gives each batch to one thread."""


class TooLarge(LineError):
    """An answer does not fit into memory."""

    def __init__(self) -> None:
        super().__init__(f"The ledger's {MEMORY_BYTES // 10**9}GB of memory are not enough. Ask about less at once.")


@dataclass
class Relations:
    """What a database needs before it can answer a query."""

    tables: dict[str, pa.Table] = field(default_factory=dict)
    views: dict[str, str] = field(default_factory=dict)
    """The SELECT of each, after those of the views that it reads."""

    def install(self, connection: duckdb.DuckDBPyConnection) -> None:
        for name, table in self.tables.items():
            connection.register(name, table)
        for name, select in self.views.items():
            connection.execute(f"CREATE TEMPORARY VIEW {identifier(name)} AS {select}")


@cache
def _database(process: int) -> Database:
    """One for each process, since a forked one has none of its parent's threads. Opening it takes longer than a page.

    It never spills, as its tables may come from encrypted loads.
    """
    return Database(None, memory_limit=f"{MEMORY_BYTES}B")


class Engine:
    """A connection for one thread. No other sees its tables and views."""

    def __init__(self) -> None:
        self.connection = _database(os.getpid()).connection.cursor()

    def select(self, sql: str, **given: Any) -> pa.Table:
        """An Arrow table among `given` can be read by its name. Any other value is the parameter `$name`."""
        Relations({name: value for name, value in given.items() if isinstance(value, pa.Table)}).install(
            self.connection
        )
        parameters = {name: given[name] for name in re.findall(r"\$(\w+)", sql)}
        try:
            return self.connection.sql(sql, params=parameters).to_arrow_table(_ROWS_OF_A_BATCH)
        except duckdb.OutOfMemoryException:
            raise TooLarge from None


def in_batches(table: pa.Table) -> pa.Table:
    return pa.Table.from_batches(table.to_batches(_ROWS_OF_A_BATCH), table.schema)


def node_table(nodes: Iterable[int]) -> pa.Table:
    """A table with the one column `node`, which a query takes faster than a long parameter."""
    return pa.table({"node": pa.array(list(nodes), pa.int32())})
