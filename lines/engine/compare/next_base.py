"""Writes the base that a comparison leaves for the next one."""

from collections.abc import Iterable
from concurrent.futures import Future, wait
from threading import Event

import pyarrow as pa

from collectorweb.overlap import in_background
from lines.engine.batch import Batch
from lines.engine.columns import Mask
from lines.engine.compare.layout import Layout
from lines.engine.tables import RepeatableWriter, TableFile, TableWriter


class NextBase:
    def __init__(self, table: TableFile, layout: Layout, repeatable: bool) -> None:
        self._schema = layout.schema
        writer = RepeatableWriter if repeatable else TableWriter
        self._writer = writer(table, pa.schema(layout.fields()), layout.to_data())
        self._writing: Future[None] | None = None
        self._given_up = Event()

    @property
    def takes_records(self) -> bool:
        return self._writing is None

    def write(self, records: Batch, stays: Mask) -> None:
        self._writer.write(records.conform(self._schema).filter(stays).to_arrow(self._schema, hidden=()))

    def write_meanwhile(self, pieces: Iterable[tuple[Batch, Mask]]) -> None:
        """Has another core write all of it."""

        def write_all() -> None:
            for records, stays in pieces:
                if self._given_up.is_set():
                    return
                self.write(records, stays)
            self._writer.close()

        self._writing = in_background(write_all)

    def finish(self) -> TableFile:
        if self._writing:
            self._writing.result()
        self._writer.close()
        return self._writer.table

    def give_up(self) -> None:
        """Once it returns, the records are no longer read."""
        self._given_up.set()
        if self._writing:
            wait([self._writing])
