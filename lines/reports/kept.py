"""What a report worked out once stays beside the run's tables, under the run's key."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyarrow as pa

from lines.engine.columns import Rows
from lines.engine.errors import LineError
from lines.engine.tables import TableFile, UnreadableTable
from lines.models import Run
from lines.models.masking import for_reader
from lines.models.stored import name_in_home, stored_table

Findings = tuple[dict[str, Any], Rows]
"""Anything that JSON can hold, and the numbers of the rows that it speaks of."""


def kept(run: Run, name: str, work_out: Callable[[], Findings]) -> Findings:
    """What is worked out from masked tables is kept apart, for those from whom the same is hidden."""
    name = for_reader("lines.sensitive.texts.name_of_findings", run, name)
    table = _table(run, name)
    with suppress(UnreadableTable):
        return _read(table)
    store_findings(run, name, findings := work_out())
    return findings


def read_findings(run: Run, name: str) -> Findings:
    """For what cannot be worked out again. Raises `UnreadableTable`."""
    return _read(_table(run, name))


def store_findings(run: Run, name: str, findings: Findings) -> None:
    about, rows = findings
    try:
        _table(run, name).put(pa.record_batch({"row": pa.array(rows, pa.int64())}), about)
    except OSError as error:
        raise LineError(f"The report cannot be stored in the data folder: {error.strerror or error}.") from None


def _read(table: TableFile) -> Findings:
    return table.about(), table.column("row").to_numpy()


def _table(run: Run, name: str) -> TableFile:
    return stored_table(name_in_home(run.folder / f"report-{name}.parquet"), run.key)
