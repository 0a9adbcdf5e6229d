"""Sorts any number of records. DuckDB sees only their keys, as wide rows would exhaust its memory."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from lines.engine import columns
from lines.engine.batch import Batch
from lines.engine.gather import gather
from lines.engine.schema import Schema
from lines.engine.spool import Spool
from lines.engine.sql import Database, numbered


def sort_records(
    stored: Iterable[pa.RecordBatch], schema: Schema, keys: Sequence[tuple[str, bool]], folder: Path
) -> Iterator[Batch]:
    """Sorts stored records by (attribute, descending) pairs: stable, with empty values last."""
    fields = pa.schema([(f"k{index}", schema[name].arrow_type) for index, (name, _) in enumerate(keys)])
    order = [f"k{index} {'DESC' if descending else 'ASC'} NULLS LAST" for index, (_, descending) in enumerate(keys)]

    def keys_of(rows: pa.RecordBatch) -> pa.RecordBatch:
        values = (rows[schema.slots[name]] for name, _ in keys)
        return pa.record_batch([columns.leave_out(column, columns.empty(column)) for column in values], schema=fields)

    records = Spool(folder)
    try:
        for rows in stored:
            records.append(rows)
        with Database(folder) as database:
            database.offer("unsorted", *numbered(map(keys_of, records), fields))
            (sequence,) = database.numbers(f"SELECT n FROM unsorted ORDER BY {', '.join([*order, 'n'])}")
        for rows in gather(records, records.schema, sequence, folder):
            yield Batch.from_arrow(rows, schema)
    finally:
        records.close()
