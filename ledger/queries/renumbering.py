"""Brings one day's nodes and links to another's. DuckDB takes several times as long over these joins."""

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_background
from ledger.concepts import NODES_OF_A_CONCEPT, Concept
from lines.engine.columns import Rows


class Renumbering:
    """Each day numbers its records anew. One that this day lacks gets a number that none of this day's has."""

    def __init__(self, theirs: pa.ChunkedArray, ours: pa.ChunkedArray) -> None:
        """The nodes of the records that both days have."""
        places = _places(theirs.to_numpy())
        self._ours = np.zeros(places.max(initial=0) + 2, np.int32)
        self._ours[places] = ours.to_numpy()

    def __call__(self, theirs: pa.ChunkedArray) -> pa.ChunkedArray:
        return pa.chunked_array([self._of(chunk.to_numpy()) for chunk in theirs.chunks], pa.int32())

    def _of(self, theirs: Rows) -> Rows:
        ours = self._ours.take(_places(theirs), mode="clip")
        return np.where(ours, ours, -theirs)


def links_without(links: pa.Table, others: pa.Table) -> pa.Table:
    """FROM links ANTI JOIN others USING (child, parent)"""
    sorting = in_background(lambda: _sorted_pairs(others))
    ours, theirs = _sorted_pairs(links), sorting.result()
    left = ours[theirs[np.searchsorted(theirs[:-1], ours)] != ours] if len(theirs) else ours
    return pa.table({"child": (left >> 32).astype(np.int32), "parent": left.astype(np.int32)})


def _places(nodes: Rows) -> Rows:
    """Small numbers, which differ as the nodes do."""
    concepts = nodes // NODES_OF_A_CONCEPT
    return (nodes - concepts * NODES_OF_A_CONCEPT) * len(Concept) + concepts


def _sorted_pairs(links: pa.Table) -> Rows:
    """Each as one number."""
    pairs = links["child"].to_numpy().astype(np.int64)
    pairs <<= 32
    pairs |= links["parent"].to_numpy().view(np.uint32)
    pairs.sort()
    return np.asarray(pairs)
