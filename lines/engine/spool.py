"""Records kept for a second pass, in memory while they are few."""

from bisect import bisect_right
from collections.abc import Iterator
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_background
from lines.engine.columns import Rows
from lines.engine.spill import Spilled, SpillFile

_PIECE_ROWS = 32_768
_PIECE_BYTES = 8 << 20
MEMORY_BYTES = 32 << 20


class Spool:
    """Takes Arrow batches of one schema, then gives them back in order, in large pieces, to any number of threads."""

    def __init__(self, folder: Path) -> None:
        self.rows = 0
        self.schema = pa.schema([])
        self._file = SpillFile(folder)
        self._small: list[pa.RecordBatch] = []
        self._small_rows = self._small_bytes = 0
        self._pieces: list[pa.RecordBatch | Spilled] = []
        self._ends: list[int] = []
        """For each piece, how many rows there are up to its end."""
        self._bytes = 0
        self._finishing = Lock()
        self._spilling: Future[None] | None = None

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
        with self._finishing:
            self._finish_piece()
        yield from map(self._piece, range(len(self._pieces)))

    def take(self, rows: Rows) -> pa.RecordBatch:
        """The rows with these numbers, in the order given. There must be at least one."""
        self._finish_piece()
        order = np.argsort(rows)
        wanted, parts = rows[order], []
        while len(wanted):
            number = bisect_right(self._ends, wanted[0])
            piece, end = self._piece(number), self._ends[number]
            own, wanted = np.split(wanted, [np.searchsorted(wanted, end)])
            parts.append(piece.take(own - (end - len(piece))))
        return pa.concat_batches(parts).take(np.argsort(order))

    def close(self) -> None:
        if self._spilling:
            wait([self._spilling])
        self._small, self._pieces = [], []
        self._file.close()

    def _piece(self, number: int) -> pa.RecordBatch:
        piece = self._pieces[number]
        return self._file.read(piece) if isinstance(piece, Spilled) else piece

    def _finish_piece(self) -> None:
        if not self._small:
            return
        piece = self._small[0] if len(self._small) == 1 else pa.concat_batches(self._small)
        self._bytes += self._small_bytes
        self._pieces.append(piece)
        self._ends.append(self.rows)
        self._small, self._small_rows, self._small_bytes = [], 0, 0
        if self._bytes > MEMORY_BYTES:
            if self._spilling:
                self._spilling.result()
            self._spilling = in_background(partial(self._spill, len(self._pieces) - 1))

    def _spill(self, number: int) -> None:
        """The piece can be read all the while."""
        self._pieces[number] = self._file.write(self._piece(number))
