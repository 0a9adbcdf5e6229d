"""DuckDB over streams of Arrow batches, with no access to files or the network."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.schema import Schema, Type

MEMORY_LIMIT = "400MB"
SQL_TYPES = {Type.STRING: "VARCHAR", Type.NUMBER: "DOUBLE", Type.BOOLEAN: "BOOLEAN", Type.DATE: "TIMESTAMPTZ"}
_RESULT_ROWS = 65_536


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


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def sort_rows(batches: Iterable[pa.RecordBatch], order: str, folder: Path) -> Iterator[pa.RecordBatch]:
    """Sorts Arrow batches of any size by an ORDER BY clause."""
    stream = iter(batches)
    first = next(stream, None)
    if first is None:
        return
    with Database(folder) as database:
        database.offer("unsorted", chain([first], stream), first.schema)
        for rows in database.stream(f"SELECT * FROM unsorted ORDER BY {order}"):
            yield rows.cast(first.schema)


def sort_records(
    stored: Iterable[pa.RecordBatch], schema: Schema, keys: Sequence[tuple[str, bool]], folder: Path
) -> Iterator[Batch]:
    """Sorts stored records by (attribute, descending) pairs: stable, with empty values last."""

    def keyed() -> Iterator[pa.RecordBatch]:
        count = 0
        for rows in stored:
            for index, (name, _) in enumerate(keys):
                column = rows[schema.slots[name]]
                rows = rows.append_column(f"k{index}", columns.leave_out(column, columns.empty(column)))
            yield rows.append_column("n", pa.array(np.arange(count, count + len(rows))))
            count += len(rows)

    order = [f"k{index} {'DESC' if descending else 'ASC'} NULLS LAST" for index, (_, descending) in enumerate(keys)]
    for rows in sort_rows(keyed(), ", ".join([*order, "n"]), folder):
        yield Batch.from_arrow(rows.select(range(rows.num_columns - len(keys) - 1)), schema)
