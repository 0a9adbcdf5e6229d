"""Writes the base that a comparison leaves for the next one."""

from collections.abc import Callable
from concurrent.futures import Future, wait

import pyarrow as pa

from collectorweb.overlap import in_background
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.layout import Layout
from lines.engine.tables import RepeatableWriter, TableFile, TableWriter


class NextBase:
    """Another core writes each piece, while the next one is compared."""

    def __init__(self, table: TableFile, layout: Layout, repeatable: bool) -> None:
        self._schema = layout.schema
        writer = RepeatableWriter if repeatable else TableWriter
        self._writer = writer(table, pa.schema(layout.fields()), layout.to_data())
        self._writing: Future[None] | None = None

    def write(self, records: Batch, stays: Mask) -> None:
        self._in_turn(lambda: self._writer.write(records.filter(stays).to_arrow(self._schema, hidden=())))

    def end(self) -> None:
        self._in_turn(self._writer.close)

    def table(self) -> TableFile:
        """After `end`. It waits until all is on the disk."""
        self._wait()
        return self._writer.table

    def give_up(self) -> None:
        """Once it returns, no more is written."""
        if self._writing:
            wait([self._writing])

    def _in_turn(self, job: Callable[[], None]) -> None:
        self._wait()
        self._writing = in_background(job)

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()
