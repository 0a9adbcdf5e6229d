"""Texts as numbers into a dictionary. Millions of memberships name far fewer records."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_background
from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.spool import Spool

_LEAST_BYTES = 8 << 20
_DICTIONARIES_AT_ONCE = 4
"""Each round hashes the dictionary again, so it waits for this many times as much text."""


class Coder:
    """Takes a column in pieces. The dictionary is in the order of first appearance, and has `''` for no value."""

    def __init__(self, pieces: Iterable[pa.Array] = ()) -> None:
        self._distinct = pa.array([], pa.string())
        self._indices = [pa.array([], pa.int32())]
        self._waiting: list[pa.Array] = []
        self._bytes = 0
        self._round: Future[None] | None = None
        for piece in pieces:
            self.add(piece)

    def add(self, texts: pa.Array) -> None:
        if len(texts):
            self._waiting.append(texts.fill_null("") if texts.null_count else texts)
            self._bytes += texts.nbytes
        if self._bytes > max(_LEAST_BYTES, _DICTIONARIES_AT_ONCE * self._distinct.nbytes):
            self._round = in_background(partial(self._code, self._next_pieces()))

    def coded(self) -> pa.DictionaryArray:
        self._code(self._next_pieces())
        if len(self._indices) > 1:
            self._indices = [pa.concat_arrays(self._indices)]
        return pa.DictionaryArray.from_arrays(self._indices[0], self._distinct, safe=False)

    def _next_pieces(self) -> list[pa.Array]:
        """Once the round before has ended."""
        if self._round:
            self._round.result()
        pieces, self._waiting, self._bytes = self._waiting, [], 0
        return pieces

    def _code(self, pieces: list[pa.Array]) -> None:
        if pieces:
            coded = pa.chunked_array([self._distinct, *pieces]).dictionary_encode()
            self._indices += [chunk.indices for chunk in coded.chunks[-len(pieces) :]]
            self._distinct = coded.chunks[-1].dictionary


class CodedSpool(Spool):
    """Keeps some columns coded, and in memory. Those that are given as arrays are known beforehand, for all rows."""

    def __init__(self, folder: Path, apart: Mapping[str, Coder | pa.DictionaryArray]) -> None:
        super().__init__(folder)
        self._apart = apart

    def coded(self, column: str) -> pa.DictionaryArray:
        return found.coded() if isinstance(found := self._apart[column], Coder) else found

    def append(self, rows: pa.RecordBatch) -> None:
        for column, coder in self._apart.items():
            if isinstance(coder, Coder):
                coder.add(rows[column])
        super().append(rows.drop_columns(list(self._apart)))

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        start, apart = 0, {column: self.coded(column) for column in self._apart}
        for piece in super().__iter__():
            texts = {column: coded.slice(start, len(piece)).dictionary_decode() for column, coded in apart.items()}
            yield pa.record_batch(texts | dict(zip(piece.schema.names, piece.columns, strict=True)))
            start += len(piece)

    def take(self, rows: Rows) -> pa.RecordBatch:
        found = super().take(rows)
        for column in self._apart:
            found = found.append_column(column, self.coded(column).take(rows).dictionary_decode())
        return found

    def close(self) -> None:
        super().close()
        self._apart = {}


def numbered_together(parts: Iterable[tuple[Rows, int]]) -> Rows:
    """One number for each row of several columns. Each column comes with a count that all its numbers are below."""
    remaining = iter(parts)
    first, count = next(remaining)
    together = first.astype(np.int64)
    for numbers, size in remaining:
        if count * size >= 2**63:
            together, count = columns.codes(pa.array(together))
        together *= size
        together += numbers
        count *= size
    return together
