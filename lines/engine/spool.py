"""Records kept for a second pass, in memory while they are few."""

import uuid
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

_PIECE_ROWS = 32_768
_PIECE_BYTES = 8 << 20
MEMORY_BYTES = 32 << 20


class Spool:
    """Takes Arrow batches of one schema, then gives them back in order, in large pieces, any number of times."""

    def __init__(self, folder: Path) -> None:
        self.rows = 0
        self.schema = pa.schema([])
        self._path = folder / f"{uuid.uuid4().hex}.arrows"
        self._small: list[pa.RecordBatch] = []
        self._small_rows = self._small_bytes = 0
        self._pieces: list[pa.RecordBatch] = []
        self._bytes = 0
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None
        self._spilled = False

    def append(self, rows: pa.RecordBatch) -> None:
        if not len(rows):
            return
        self.rows += len(rows)
        self.schema = rows.schema
        self._small.append(rows)
        self._small_rows += len(rows)
        self._small_bytes += rows.nbytes
        if self._small_rows >= _PIECE_ROWS or self._small_bytes >= _PIECE_BYTES or len(self._small) >= 2_000:
            self._finish_piece()

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        self._finish_piece()
        self._close_writer()
        if self._spilled:
            with pa.OSFile(str(self._path)) as file:
                yield from pa.ipc.open_stream(file)
        yield from self._pieces

    def close(self) -> None:
        self._close_writer()
        self._small, self._pieces = [], []
        self._path.unlink(missing_ok=True)

    def _finish_piece(self) -> None:
        if not self._small:
            return
        self._pieces.append(self._small[0] if len(self._small) == 1 else pa.concat_batches(self._small))
        self._bytes += self._small_bytes
        self._small, self._small_rows, self._small_bytes = [], 0, 0
        if self._bytes > MEMORY_BYTES:
            if self._writer is None:
                self._writer, self._spilled = pa.ipc.new_stream(str(self._path), self._pieces[0].schema), True
            while self._pieces:
                self._writer.write_batch(self._pieces.pop(0))

    def _close_writer(self) -> None:
        if self._writer is not None:
            self._writer.close()
            self._writer = None
