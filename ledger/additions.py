"""Finds the comparison that last added a link, without reading the changes of every night.

A load's comparisons fall into stretches. The links that a finished stretch added are kept as sorted fingerprints,
beside the changes of its newest comparison. That file only saves time: it is made by the first question that needs
it, and made again if it is missing or damaged.
"""

import hashlib
import logging
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from threading import Condition
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from lines.engine.columns import Rows
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile, UnreadableTable
from lines.models.stored import stored_table

logger = logging.getLogger(__name__)

USUAL_STRETCH = 32
MEMORY_BYTES = 64 << 20
NOT_ADDED = -1

Fingerprints = NDArray[np.uint64]


class Compared(NamedTuple):
    """A change set with new links."""

    pk: int
    file: str
    sealed_key: str

    @property
    def table(self) -> TableFile:
        return stored_table(self.file, self.sealed_key)

    @property
    def ends_a_stretch(self) -> bool:
        """Chosen by name and not by count, so that stretches stay as they are when the oldest runs are removed."""
        return zlib.crc32(self.file.encode()) % USUAL_STRETCH == 0


class _Added(NamedTuple):
    fingerprints: Fingerprints
    """Sorted. Of equal ones, the newest is first."""
    change_sets: Rows


def fingerprints(keys: Sequence[pa.Array]) -> Fingerprints:
    """64 bits for each row of the silo and key columns. A load keeps a key's spelling for as long as it has the key."""
    total = np.zeros(len(keys[0]), np.uint64)
    for place, column in enumerate(keys):
        coded, salt = column.fill_null("").cast(pa.binary()).dictionary_encode(), b"%d" % place
        digests = [hashlib.blake2b(key, digest_size=8, salt=salt).digest() for key in coded.dictionary.to_pylist()]
        total += np.frombuffer(b"".join(digests), "<u8")[coded.indices.to_numpy()]
    return total


def last_added(lineage: Sequence[Compared], wanted: Fingerprints) -> Rows:
    """For each link, the first change set of a lineage (newest first) that has it as new, or `NOT_ADDED`."""
    found = np.full(len(wanted), NOT_ADDED)
    for stretch in _stretches(lineage):
        unknown = np.flatnonzero(found == NOT_ADDED)
        if not len(unknown):
            break
        added = _of_stretch(stretch) if stretch[0].ends_a_stretch else _of_one(stretch[0])
        at = np.searchsorted(added.fingerprints, wanted[unknown]).clip(max=len(added.fingerprints) - 1)
        there = added.fingerprints[at] == wanted[unknown]
        found[unknown[there]] = added.change_sets[at[there]]
    # A stretch's file may be older than the removal of its first runs.
    return np.where(np.isin(found, [compared.pk for compared in lineage]), found, NOT_ADDED)


def _stretches(lineage: Sequence[Compared]) -> Iterator[Sequence[Compared]]:
    """The comparisons of the unfinished stretch one by one, and then the finished stretches."""
    ends = [*(at for at, compared in enumerate(lineage) if compared.ends_a_stretch), len(lineage)]
    yield from ([compared] for compared in lineage[: ends[0]])
    yield from (lineage[start:stop] for start, stop in pairwise(ends))


def _size(added: _Added) -> int:
    return 1024 + added.fingerprints.nbytes + added.change_sets.nbytes


@cached(LRUCache(MEMORY_BYTES // 2, _size), key=lambda compared: (compared.pk, compared.table), condition=Condition())
def _of_one(compared: Compared) -> _Added:
    table = compared.table
    layout = Layout.from_data(table.about()["now"])
    slots = [layout.schema.slots[name] for name in layout.key]
    stored = pa.Table.from_batches(table.read(["kind", *slots]))
    new = stored.filter(pc.equal(stored["kind"], "new"))
    found = np.sort(fingerprints([new[slot].combine_chunks() for slot in slots]))
    return _Added(found, np.full(len(found), compared.pk))


@cached(LRUCache(MEMORY_BYTES, _size), key=lambda stretch: stretch[0].table, condition=Condition())
def _of_stretch(stretch: Sequence[Compared]) -> _Added:
    changes = stretch[0].table
    kept = replace(changes, path=changes.path.with_suffix(".added.parquet"))
    with suppress(UnreadableTable):
        stored = pa.Table.from_batches(kept.read())
        return _Added(*(stored[name].to_numpy() for name in _Added._fields))
    found, change_sets = map(np.concatenate, zip(*map(_of_one, stretch), strict=True))
    order = np.argsort(found, kind="stable")
    added = _Added(found[order], change_sets[order])
    try:
        kept.put(pa.record_batch(added._asdict()), {})
    except OSError as error:
        logger.warning("The ledger will be slower, as %s could not be written: %s", kept.path, error)
    return added
