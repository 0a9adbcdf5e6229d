"""Remembers millions of texts, exactly, in a fifth of the memory that a set of them takes."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask, Rows


class _Shelf(NamedTuple):
    """Distinct texts, in the order of their hashes."""

    hashes: Rows
    texts: pa.Array

    def has(self, other: "_Shelf") -> Mask:
        found = np.zeros(len(other.hashes), np.bool_)
        rows, places = np.arange(len(found)), np.searchsorted(self.hashes, other.hashes)
        while True:
            alike = (places < len(self.hashes)) & (self.hashes.take(places, mode="clip") == other.hashes[rows])
            if not alike.any():
                return found
            rows, places = rows[alike], places[alike]
            found[rows] |= columns.mask_of(pc.equal(self.texts.take(places), other.texts.take(rows)))
            places += 1


class Seen:
    def __init__(self) -> None:
        self._shelves: list[_Shelf] = []
        """Each is less than half as long as the one before, so there are few."""

    def add(self, texts: pa.Array) -> Mask:
        """Says which of the texts came before, in this call or an earlier one."""
        encoded = texts.cast(pa.large_string()).dictionary_encode()
        hashes = np.fromiter(map(hash, encoded.dictionary.to_pylist()), np.int64)
        order = np.argsort(hashes)
        given = _Shelf(hashes[order], encoded.dictionary.take(order))
        known = np.zeros(len(order), np.bool_)
        for shelf in self._shelves:
            known |= shelf.has(given)
        if not known.all():
            self._keep(_Shelf(given.hashes[~known], given.texts.filter(~known)) if known.any() else given)
        repeats = np.empty_like(known)
        repeats[order] = known
        if len(order) == len(texts):
            return repeats
        codes = columns.numbers(encoded.indices)
        return repeats[codes] | ~columns.first_occurrences(codes)

    def _keep(self, shelf: _Shelf) -> None:
        while self._shelves and len(self._shelves[-1].hashes) <= 2 * len(shelf.hashes):
            last = self._shelves.pop()
            hashes = np.concatenate([last.hashes, shelf.hashes])
            order = np.argsort(hashes, kind="stable")
            shelf = _Shelf(hashes[order], pa.concat_arrays([last.texts, shelf.texts]).take(order))
        self._shelves.append(shelf)
