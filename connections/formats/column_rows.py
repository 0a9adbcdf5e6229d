"""Turns the chunks of `columnar` into `Rows`, once all columns are known."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pyarrow as pa

from connections.formats import sparse
from connections.formats.columnar import Chunk
from connections.formats.nodes import Path
from connections.formats.records import Rows

_LIST = pa.list_(pa.string())


def in_batches(chunks: Iterable[Chunk], paths: Mapping[str, Path], columns: Mapping[str, bool]) -> Iterator[Rows]:
    """Joins and cuts them to the size that `sparse.in_batches` gives."""
    most = max(1, min(sparse.BATCH_RECORDS, sparse.BATCH_CHARACTERS // (len(columns) or 1)))
    batch: list[Chunk] = []
    count = size = 0
    for part in (part for chunk in chunks for part in chunk.cut(most)):
        if batch and (count + part.count > most or size >= sparse.BATCH_CHARACTERS):
            yield _rows(batch, paths, columns)
            batch, count, size = [], 0, 0
        batch.append(part)
        count += part.count
        size += part.size
    if batch:
        yield _rows(batch, paths, columns)


def _rows(batch: list[Chunk], paths: Mapping[str, Path], columns: Mapping[str, bool]) -> Rows:
    return Rows(
        columns={
            name: pa.concat_arrays([_cells(chunk, path, columns[name]) for chunk in batch])
            for name, path in paths.items()
        },
        numbers=pa.array(np.concatenate([chunk.numbers for chunk in batch])),
        native={
            name: pa.concat_arrays([chunk.native.get(path) or pa.repeat(False, chunk.count) for chunk in batch])
            for name, path in paths.items()
            if any(path in chunk.native for chunk in batch)
        },
    )


def _cells(chunk: Chunk, path: Path, holds_lists: bool) -> pa.Array:
    cells = chunk.cells.get(path)
    if cells is None:
        return pa.nulls(chunk.count, _LIST if holds_lists else pa.string())
    if not holds_lists or cells.type == _LIST:
        return cells
    ends = np.cumsum(cells.is_valid().to_numpy(zero_copy_only=False))
    return pa.ListArray.from_arrays(np.append(0, ends).astype(np.int32), cells.drop_null(), mask=cells.is_null())
