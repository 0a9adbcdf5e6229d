"""Finds the texts that came before, among any number of them, in bounded memory.

Equal texts have equal hashes, so sorting the hashes brings them together. Many texts are first dealt out by their
hashes into partitions, which several cores sort. These are on disk if they do not fit in memory.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.overlap import in_parallel
from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.gather import BLANK, blanks
from lines.engine.hashing import Hashes, hashes_of
from lines.engine.spill import Spilled, SpillFile, emptying, in_loads, up_to

_MEMORY_BYTES = 64 << 20
_PART_BYTES = 128 << 10
_MOST_PARTITION_BYTES = 16 << 20
_FEW_PARTITIONS, _MOST_PARTITIONS = 4, 50_000


class Repeats(NamedTuple):
    """The numbers of the texts that came before, and beside each the number of its first occurrence."""

    later: Rows
    first: Rows

    @classmethod
    def joined(cls, parts: Iterable["Repeats"]) -> Self:
        return cls(*np.concatenate([np.zeros((2, 0), np.int64), *map(np.array, parts)], axis=1))

    def where(self, mask: Mask) -> "Repeats":
        return Repeats(self.later[mask], self.first[mask])


def repeats_among(pieces: Iterable[tuple[pa.Array, Rows]], count: int, folder: Path) -> Iterator[Repeats]:
    """Takes `count` texts in pieces, with their numbers, which ascend. All repeats of one text are in one answer."""
    batches = (pa.record_batch({"text": texts, "number": numbers}) for texts, numbers in pieces)
    ahead = deque(up_to(batches, _MEMORY_BYTES))
    if not (rows_ahead := sum(map(len, ahead))):
        return
    total = count * sum(batch.nbytes for batch in ahead) // rows_ahead
    # Loads and partitions of this size give parts of `_PART_BYTES`.
    size = min(math.isqrt(total * _PART_BYTES), _MOST_PARTITION_BYTES)
    if rows_ahead == count and total <= _FEW_PARTITIONS * size:
        whole = pa.concat_batches(ahead)
        yield _numbers_of_repeats(whole, hashes_of(whole["text"]))
        return
    partitions: list[list[pa.RecordBatch | Spilled]] = [[] for _ in range(min(total // size + 1, _MOST_PARTITIONS))]
    loads = in_loads(chain(emptying(ahead), batches), size)
    with SpillFile(folder) as file:

        def deal(load: pa.RecordBatch) -> dict[int, pa.RecordBatch | Spilled]:
            parts = enumerate(_dealt_out(load, len(partitions)))
            return {at: part if rows_ahead == count else file.write(part) for at, part in parts if len(part)}

        for parts in in_parallel(deal, loads):
            for at, part in parts.items():
                partitions[at].append(part)
        yield from in_parallel(partial(_repeats_in_partition, file), list(filter(None, partitions)))


def repeats_in(texts: pa.Array, hashes: Hashes) -> tuple[Rows, Rows]:
    """The rows whose text came before, and beside each the row of its first occurrence."""
    later, first = _with_earlier_hash(hashes)
    equal = columns.mask_of(pc.equal(texts.take(later), texts.take(first)))
    if equal.all():
        return later, first
    # A text that shares only its hash with an earlier one may still be repeated itself.
    others = later[~equal]
    codes, _ = columns.codes(texts.take(others))
    first[~equal] = others[np.unique(codes, return_index=True)[1]][codes]
    return later[later != first], first[later != first]


def repeated_numbers(keys: Rows) -> tuple[Rows, Rows]:
    """The same for numbers."""
    in_order = np.sort(keys)
    repeated = in_order[1:][in_order[1:] == in_order[:-1]]
    rows = np.flatnonzero(np.isin(keys, repeated))
    _, firsts, groups = np.unique(keys[rows], return_index=True, return_inverse=True)
    first = rows[firsts][groups]
    return rows[rows != first], first[rows != first]


def _with_earlier_hash(hashes: Hashes) -> tuple[Rows, Rows]:
    """The rows whose hash starts as that of an earlier one, in order, and beside each the first of those."""
    # Each row's number takes the place of its hash's last bits, since sorting is far quicker than argsort.
    row_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    packed = hashes & ~row_bits
    packed |= np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    following = np.flatnonzero(packed[1:] ^ packed[:-1] <= row_bits) + 1
    if not len(following):
        return following, following
    leading = np.maximum.accumulate(np.where(np.diff(following, prepend=-1) > 1, following - 1, 0))
    packed &= row_bits
    rows, firsts = packed.view(np.int64), blanks(len(hashes), len(hashes))
    firsts[rows[following]] = rows[leading]
    later = np.flatnonzero(firsts != BLANK)
    return later, firsts[later]


def _numbers_of_repeats(rows: pa.RecordBatch, hashes: Hashes) -> Repeats:
    numbers = columns.numbers(rows["number"])
    later, first = repeats_in(rows["text"], hashes)
    return Repeats(numbers[later], numbers[first])


def _dealt_out(load: pa.RecordBatch, count: int) -> list[pa.RecordBatch]:
    """The load's part for each of `count` partitions, with its rows in their order.

    One half of a text's hash chooses its partition, and the other goes with it.
    """
    one_half, other_half = hashes_of(load["text"]).view(np.uint32).reshape(-1, 2).T
    partitions = (one_half % count).astype(np.uint16)
    sizes = np.bincount(partitions, minlength=count)
    ordered = load.append_column("hash", pa.array(other_half)).take(np.argsort(partitions, kind="stable"))
    return list(map(ordered.slice, np.cumsum(sizes) - sizes, sizes))


def _repeats_in_partition(file: SpillFile, parts: list[pa.RecordBatch | Spilled]) -> Repeats:
    rows = pa.concat_batches(file.read_whole(part) if isinstance(part, Spilled) else part for part in parts)
    return _numbers_of_repeats(rows, rows["hash"].to_numpy().astype(np.uint64) << np.uint64(32))
