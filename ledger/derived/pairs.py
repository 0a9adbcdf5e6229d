"""Links as single numbers, of which millions are sorted in a moment."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ledger.concepts import NODES_OF_A_CONCEPT, Concept

Numbers = NDArray[np.integer[Any]]


def own_links(links: pa.Table) -> Iterator[tuple[Numbers, Numbers]]:
    """Piece by piece, the child and the parent of each link that ties an account to a record."""
    first = Concept.ACCOUNT.first_node
    for piece in links.to_batches():
        child, parent = (piece[name].fill_null(0).to_numpy() for name in ("child", "parent"))
        own = (child >= first) & (child < first + NODES_OF_A_CONCEPT) & (parent > 0)
        yield child[own], parent[own]


def paired(upper: Numbers, lower: Numbers) -> Numbers:
    """Two numbers of 32 bits as one of 64."""
    return np.asarray(upper.astype(np.int64) << 32 | lower.astype(np.uint32))


def halves(pairs: Numbers) -> list[Numbers]:
    return [(pairs >> 32).astype(np.int32), pairs.astype(np.int32)]


def distinct(numbers: Numbers) -> Numbers:
    """Sorts them in place. `np.unique` takes many times as long."""
    numbers.sort()
    is_first = np.ones(len(numbers), np.bool_)
    np.not_equal(numbers[1:], numbers[:-1], out=is_first[1:])
    return numbers if is_first.all() else numbers[is_first]
