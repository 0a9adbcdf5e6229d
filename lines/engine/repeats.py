"""Finds the texts that came before, among any number of them, in bounded memory.

Equal texts have equal hashes, so sorting the hashes brings them together. Texts that do not fit in memory are first
dealt out by their hashes into partitions on disk.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.overlap import in_parallel
from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.gather import BLANK, blanks
from lines.engine.hashing import Hashes, hashes_of
from lines.engine.spill import Spilled, SpillFile, in_loads

_MEMORY_BYTES = 64 << 20
_PARTITION_BYTES = 16 << 20
_MOST_PARTITIONS = 50_000


def repeats_among(pieces: Iterable[tuple[pa.Array, Rows]], count: int, folder: Path) -> Iterator[tuple[Rows, Rows]]:
    """Takes `count` texts in pieces, with their numbers, which ascend.

    Gives the numbers of the texts that came before, and beside each the number of its first occurrence. All the repeats
    of one text are in one answer.
    """
    batches = (pa.record_batch({"text": texts, "number": numbers}) for texts, numbers in pieces)
    partitions: list[list[Spilled]] = []
    with SpillFile(folder) as file:
        for load in in_loads(batches, _MEMORY_BYTES):
            if len(load) == count:
                yield _numbers_of_repeats(load)
                return
            if not partitions:
                needed = count * load.nbytes // len(load) // _PARTITION_BYTES + 1
                partitions = [[] for _ in range(min(needed, _MOST_PARTITIONS))]
            for partition, part in zip(partitions, _dealt_out(load, len(partitions)), strict=True):
                if len(part):
                    partition.append(file.write(part))
        yield from in_parallel(
            lambda parts: _numbers_of_repeats(pa.concat_batches(map(file.read_whole, parts))), filter(None, partitions)
        )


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


def _numbers_of_repeats(load: pa.RecordBatch) -> tuple[Rows, Rows]:
    numbers = columns.numbers(load["number"])
    later, first = repeats_in(load["text"], hashes_of(load["text"]))
    return numbers[later], numbers[first]


def _dealt_out(load: pa.RecordBatch, count: int) -> Iterator[pa.RecordBatch]:
    """The load's part for each of `count` partitions, with its rows in their order."""
    partitions = (hashes_of(load["text"]).astype(np.uint32) % count).astype(np.uint16)
    ends = np.cumsum(np.bincount(partitions, minlength=count))
    return map(load.take, np.split(np.argsort(partitions, kind="stable"), ends[:-1]))
