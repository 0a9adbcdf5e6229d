"""Brings one day's nodes and links to another's. DuckDB takes several times as long over these joins."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from collectorweb.overlap import in_background
from ledger.concepts import NODES_OF_A_CONCEPT, Concept
from ledger.derived.pairs import Numbers, distinct, halves, own_links, paired


class Renumbering:
    """Each day numbers its records anew. One that this day lacks gets a number that none of this day's has."""

    def __init__(self, theirs: pa.ChunkedArray, ours: pa.ChunkedArray) -> None:
        """The nodes of the records that both days have."""
        self.table = pa.table({"theirs": theirs, "ours": ours})
        places = _places(theirs.to_numpy())
        self._ours = np.zeros(places.max(initial=0) + 2, np.int32)
        self._ours[places] = ours.to_numpy()

    def __call__(self, theirs: Numbers) -> Numbers:
        ours = self._ours.take(_places(theirs), mode="clip")
        return np.where(ours, ours, -theirs)


def links_of_one_day(
    earlier: pa.Table, later: pa.Table, to_earlier: Renumbering, to_later: Renumbering
) -> tuple[pa.Table, pa.Table]:
    """The accounts' links that only the earlier day has, and those that only the later has, each in its day's nodes."""
    sorting = in_background(lambda: _pairs(later, lambda nodes: nodes))
    before, after = _pairs(earlier, to_later), sorting.result()
    is_gone, is_new = np.ones(len(before), np.bool_), np.ones(len(after), np.bool_)
    if len(before):
        places = np.searchsorted(before[:-1], after)
        is_new = before[places] != after
        is_gone[places[~is_new]] = False
    gone = [np.where(nodes < 0, -nodes, to_earlier(abs(nodes))) for nodes in halves(before[is_gone])]
    return pa.table(gone, ["child", "parent"]), pa.table(halves(after[is_new]), ["child", "parent"])


def _pairs(links: pa.Table, renumbered: Callable[[Numbers], Numbers]) -> Numbers:
    parts = (paired(renumbered(child), renumbered(parent)) for child, parent in own_links(links))
    return distinct(np.concatenate([np.zeros(0, np.int64), *parts]))


def _places(nodes: Numbers) -> Numbers:
    """Small numbers, which differ as the nodes do."""
    concepts = nodes // NODES_OF_A_CONCEPT
    return (nodes - concepts * NODES_OF_A_CONCEPT) * len(Concept) + concepts
