"""What a report worked out once stays beside the run's tables, under the run's key."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa

from lines.engine.columns import Rows
from lines.engine.errors import LineError
from lines.engine.tables import TableFile, TableWriter, UnreadableTable
from lines.models import Run
from lines.models.stored import name_in_home, stored_table

Findings = tuple[dict[str, Any], Rows]
"""Anything that JSON can hold, and the numbers of the rows that it speaks of."""


def kept(run: Run, name: str, work_out: Callable[[], Findings]) -> Findings:
    table = stored_table(name_in_home(run.folder / f"report-{name}.parquet"), run.key)
    with suppress(UnreadableTable):
        return table.about(), table.column("row").to_numpy()
    findings = work_out()
    try:
        _write(table, *findings)
    except OSError as error:
        raise LineError(f"The report cannot be stored in the data folder: {error.strerror or error}.") from None
    return findings


def _write(table: TableFile, about: dict[str, Any], rows: Rows) -> None:
    """Another request may be reading or writing the same table."""
    draft = replace(table, path=table.path.with_suffix(f".{uuid.uuid4().hex}"))
    batch = pa.record_batch({"row": pa.array(rows, pa.int64())})
    try:
        writer = TableWriter(draft, batch.schema, about)
        writer.write(batch)
        writer.close()
        draft.path.replace(table.path)
    finally:
        draft.path.unlink(missing_ok=True)
