"""For work on more records than fit in memory."""

import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from threading import Lock
from typing import BinaryIO, NamedTuple

import pyarrow as pa


class Spilled(NamedTuple):
    """Where a batch is in a `SpillFile`."""

    offset: int
    size: int
    schema: pa.Schema


class SpillFile(AbstractContextManager["SpillFile"]):
    """Takes Arrow batches from any thread, and gives them back in any order. The first one makes the file."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"{uuid.uuid4().hex}.arrows"
        self._file: BinaryIO | None = None
        self._writing = Lock()

    def write(self, rows: pa.RecordBatch) -> Spilled:
        data = rows.serialize()
        with self._writing:
            self._file = self._file or self._path.open("xb")
            spilled = Spilled(self._file.tell(), self._file.write(data), rows.schema)
            self._file.flush()
        return spilled

    def read(self, spilled: Spilled) -> pa.RecordBatch:
        """Only the columns that are used are read, and they take memory only while they are."""
        return _batch_in(pa.memory_map(str(self._path)), spilled)

    def read_whole(self, spilled: Spilled) -> pa.RecordBatch:
        """Asks the disk once, and for no more than the batch. That counts when the file outgrows the system's cache."""
        return _batch_in(pa.OSFile(str(self._path)), spilled)

    def close(self) -> None:
        if self._file:
            self._path.unlink(missing_ok=True)
            self._file.close()

    def __exit__(self, *exception: object) -> None:
        self.close()


def _batch_in(file: pa.NativeFile, spilled: Spilled) -> pa.RecordBatch:
    with file:
        file.seek(spilled.offset)
        return pa.ipc.read_record_batch(file.read_buffer(spilled.size), spilled.schema)


def up_to(batches: Iterator[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    """The next batches, until they have `size` bytes."""
    for batch in batches:
        yield batch
        if (size := size - batch.nbytes) <= 0:
            return


def emptying(batches: deque[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Lets go of each batch that it gives."""
    while batches:
        yield batches.popleft()


def in_loads(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.RecordBatch]:
    """The same rows in batches of about `size` bytes, none of them empty."""
    waiting: list[pa.RecordBatch] = []
    filled = 0
    for batch in filter(len, batches):
        waiting.append(batch)
        if (filled := filled + batch.nbytes) >= size:
            yield _emptied(waiting)
            filled = 0
    if waiting:
        yield _emptied(waiting)


def _emptied(waiting: list[pa.RecordBatch]) -> pa.RecordBatch:
    joined = waiting[0] if len(waiting) == 1 else pa.concat_batches(waiting)
    waiting.clear()
    return joined
