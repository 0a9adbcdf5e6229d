"""DuckDB over streams of Arrow batches, with no access to files or the network."""

import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb
import numpy as np
import pyarrow as pa

from lines.engine.schema import Type

if TYPE_CHECKING:
    from lines.engine.columns import Rows

MEMORY_LIMIT = "400MB"
SQL_TYPES = {Type.STRING: "VARCHAR", Type.NUMBER: "DOUBLE", Type.BOOLEAN: "BOOLEAN", Type.DATE: "TIMESTAMPTZ"}
_RESULT_ROWS = 4_096
_THREADS = 2
"""Each thread needs its own share of the memory limit."""


class Database:
    """A private database that spills into `folder`, or never spills if there is none."""

    def __init__(self, folder: Path | None, **settings: object) -> None:
        self._failure: BaseException | None = None
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": MEMORY_LIMIT,
                "threads": _THREADS,
                "temp_directory": str(folder / uuid.uuid4().hex) if folder else "",
            }
        )
        self.connection.execute("SET enable_progress_bar = false")
        for name, value in {**settings, "enable_external_access": False, "lock_configuration": True}.items():
            self.connection.execute(f"SET {name} = {literal(str(value))}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def offer(self, name: str, batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> None:
        """Lets the next statement scan `batches` once, as the table `name`."""

        def watched() -> Iterator[pa.RecordBatch]:
            try:
                yield from batches
            except Exception as error:
                self._failure = error  # DuckDB would pass on only its text.
                raise

        self.connection.register(name, pa.RecordBatchReader.from_batches(schema, watched()))

    def execute(self, statement: str, parameters: Any = None) -> duckdb.DuckDBPyConnection:
        try:
            return self.connection.execute(statement, parameters)
        except duckdb.Error as error:
            raise self._failure or error from None

    def stream(self, statement: str, parameters: Any = None) -> Iterator[pa.RecordBatch]:
        try:
            reader: Any = self.connection.sql(statement, params=parameters).to_arrow_reader(_RESULT_ROWS)
            yield from reader
        except (duckdb.Error, OSError) as error:
            raise self._failure or error from None

    def numbers(self, statement: str) -> list["Rows"]:
        """The whole result of a query for integers, column by column."""
        try:
            return [np.asarray(column, np.int64) for column in self.connection.sql(statement).to_arrow_table().columns]
        except duckdb.Error as error:
            raise self._failure or error from None


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def numbered(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> tuple[Iterator[pa.RecordBatch], pa.Schema]:
    """What `offer` takes, with the number of each row as the column `n`."""

    def rows() -> Iterator[pa.RecordBatch]:
        start = 0
        for batch in batches:
            yield batch.append_column("n", pa.arange(start, start + len(batch)))
            start += len(batch)

    return rows(), schema.append(pa.field("n", pa.int64()))
