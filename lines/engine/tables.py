"""Immutable Parquet tables, plain or encrypted."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as encryption

from lines.engine.errors import LineError

_ABOUT = b"collectorweb"
_GROUP_ROWS = 65_536
_GROUP_BYTES = 32 << 20


class UnreadableTable(LineError):
    """A stored table is missing, damaged, or encrypted with another key."""


@dataclass(frozen=True)
class TableFile:
    path: Path
    key: bytes | None = field(default=None, repr=False)

    def about(self) -> dict[str, Any]:
        """What its writer said of the table."""
        with self._open() as file:
            about: dict[str, Any] = json.loads(file.schema_arrow.metadata[_ABOUT])
            return about

    def schema(self) -> pa.Schema:
        with self._open() as file:
            return file.schema_arrow

    def count(self) -> int:
        with self._open() as file:
            return int(file.metadata.num_rows)

    def read(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        with self._open() as file:
            for group in range(file.num_row_groups):
                yield from file.read_row_group(group, columns).combine_chunks().to_batches()

    def take(self, rows: "np.ndarray[Any, Any]", columns: Sequence[str] | None = None) -> pa.Table:
        """The rows with these numbers, in the order given. Only the row groups that hold them are read."""
        order = np.argsort(rows, kind="stable")
        wanted, start = rows[order], 0
        with self._open() as file:
            empty = file.schema_arrow.empty_table()
            parts = [empty if columns is None else empty.select(columns)]
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                low, high = np.searchsorted(wanted, [start, end])
                if low < high:
                    parts.append(file.read_row_group(group, columns).take(wanted[low:high] - start))
                start = end
        return pa.concat_tables(parts).take(np.argsort(order))

    def column(self, name: str) -> pa.Array:
        with self._open() as file:
            return file.read([name])[0].combine_chunks()

    def copy_to(self, other: "TableFile") -> "TableFile":
        """Writes the same table under another name and key."""
        writer = TableWriter(other, self.schema(), self.about())
        for rows in self.read():
            writer.write(rows)
        writer.close()
        return other

    def put(self, rows: pa.RecordBatch, about: dict[str, Any]) -> None:
        """Writes the whole table at one stroke, so another process may be reading or writing it too."""
        draft = replace(self, path=self.path.with_suffix(f".{uuid.uuid4().hex}"))
        try:
            writer = TableWriter(draft, rows.schema, about)
            writer.write(rows)
            writer.close()
            draft.path.replace(self.path)
        finally:
            draft.path.unlink(missing_ok=True)

    def checksum(self) -> str:
        with self._errors_as_unreadable(), self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @contextmanager
    def _open(self) -> Iterator[pq.ParquetFile]:
        properties = encryption.create_decryption_properties(self.key) if self.key else None
        with self._errors_as_unreadable(), pq.ParquetFile(self.path, decryption_properties=properties) as file:
            yield file

    @contextmanager
    def _errors_as_unreadable(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowInvalid) as error:
            cause = "missing" if isinstance(error, FileNotFoundError) else "damaged, or encrypted with another key"
            name = "/".join(self.path.parts[-3:])
            raise UnreadableTable(f"The stored table {name} is {cause}. Restore it from a backup.") from error


class TableWriter:
    """Writes a table in row groups of a useful size, however small the pieces it is given."""

    def __init__(self, table: TableFile, schema: pa.Schema, about: dict[str, Any]) -> None:
        self.table = table
        self.rows = 0
        self._pending: list[pa.RecordBatch] = []
        self._pending_rows = self._pending_bytes = 0
        self._writer = pq.ParquetWriter(
            table.path,
            schema.with_metadata({_ABOUT: json.dumps(about)}),
            encryption_properties=encryption.create_encryption_properties(table.key) if table.key else None,
            write_statistics=False,
            dictionary_pagesize_limit=64 << 10,
        )

    def write(self, rows: pa.RecordBatch) -> None:
        if not len(rows):
            return
        self.rows += len(rows)
        self._pending.append(rows)
        self._pending_rows += len(rows)
        self._pending_bytes += rows.nbytes
        if self._pending_rows >= _GROUP_ROWS // 2 or self._pending_bytes >= _GROUP_BYTES or len(self._pending) > 2_000:
            self._write_group()

    def close(self) -> None:
        """Finishes the table and puts it on the disk, so that a pointer may be moved to it."""
        if not self._writer.is_open:
            return
        self._write_group()
        self._writer.close()
        for path in (self.table.path, self.table.path.parent):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _write_group(self) -> None:
        pending, self._pending = self._pending, []
        self._pending_rows = self._pending_bytes = 0
        if pending:
            self._writer.write_table(pa.Table.from_batches(pending), row_group_size=2 * _GROUP_ROWS)


class RepeatableWriter(TableWriter):
    """Gives the same file for the same rows, in whichever pieces they come, unless they are encrypted or very wide."""

    def write(self, rows: pa.RecordBatch) -> None:
        while len(rows):
            room = _GROUP_ROWS // 2 - self._pending_rows
            super().write(rows.slice(0, room))
            rows = rows.slice(min(room, len(rows)))
            if len(self._pending) > 1_000:
                self._join_pending()

    def _write_group(self) -> None:
        self._join_pending()
        super()._write_group()

    def _join_pending(self) -> None:
        """Parquet's pages would end where the pieces do."""
        if len(self._pending) > 1:
            self._pending = pa.Table.from_batches(self._pending).combine_chunks().to_batches()
