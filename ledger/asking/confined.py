"""One SELECT in a database that has nothing but the views which it names. It needs no Django."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow as pa

from ledger.engine import Relations
from lines.engine.errors import LineError
from lines.engine.sql import Database

MEMORY_LIMIT = "1GB"
MAX_COLUMNS = 1_000


class QueryFault(LineError):
    """A query is wrong, or went past a limit."""

    code = "invalid"


@dataclass(frozen=True)
class Prepared:
    """A query that has been checked, with all that it reads."""

    sql: str
    relations: Relations
    zone: str
    encrypted: bool
    macros: tuple[str, ...] = ()
    """The statements that make the functions which its rewriting brought in."""
    parameters: dict[str, object] = field(default_factory=dict)


class Confined:
    """Its methods raise `QueryFault`."""

    def __init__(self, query: Prepared, seconds: int, spill: Path | None = None) -> None:
        self._sql = query.sql
        self._parameters = query.parameters or None
        self._seconds = seconds
        # One thread makes every order repeatable. DuckDB cannot encrypt what it spills.
        self._database = Database(
            None if query.encrypted else spill,
            threads=1,
            memory_limit=MEMORY_LIMIT,
            TimeZone=query.zone,
            max_execution_time=seconds * 1000,
        )
        with self._faults():
            for macro in query.macros:
                self._database.execute(macro)
            query.relations.install(self._database.connection)
            described = self._database.execute(f"DESCRIBE FROM ({query.sql})", self._parameters).fetchall()
        self.columns: dict[str, str] = {name: kind for name, kind, *_ in described}
        """The SQL type of each. A repeated name has been given a number."""
        if len(self.columns) > MAX_COLUMNS:
            raise QueryFault(f"It gives more than the limit of {MAX_COLUMNS:,} columns.")

    def stream(self, selected: list[str]) -> Iterator[pa.RecordBatch]:
        """`selected` are expressions on the result's columns, which they name as `#1`, `#2`, …"""
        with self._faults():
            yield from self._database.stream(f"SELECT {', '.join(selected)} FROM ({self._sql})", self._parameters)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.Error, OSError) as error:
            from lines.engine.query import reworded  # sqlglot takes long to import.

            raise QueryFault(reworded(error, MEMORY_LIMIT, self._seconds)[:2000]) from None
