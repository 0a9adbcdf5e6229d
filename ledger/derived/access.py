"""Works out `account_access`: all that each account holds, as lists. The view `access` makes rows of them.

The lists can be far larger than the loads, so they name a group or permission by a `CODE`, which is below its node.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from ledger.concepts import NODES_OF_A_CONCEPT, Concept
from ledger.derived.pairs import Numbers, distinct, halves, own_links, paired
from ledger.engine import MEMORY_BYTES, TooLarge
from lines.engine import lists
from lines.engine.columns import Rows

CODE = f"(node % {NODES_OF_A_CONCEPT} * 2 + (node > {Concept.PERMISSION.first_node})::INTEGER)"
_WAYS_AT_ONCE = 1 << 16
"""So few fit into the processor's cache. As each account has one, 16 bits number those of a part."""
_BYTES_OF_A_WAY = 32
_PARTS_OF_A_BATCH = 32


def account_access(membership_links: pa.Table, right_links: pa.Table, reach: pa.Table) -> pa.Table:
    """DuckDB takes ten times as long over this:

    SELECT child AS account, list(DISTINCT code of parent) AS direct, list(DISTINCT code of node) AS held
    FROM links JOIN reach ON start = parent WHERE child is an account GROUP BY child ORDER BY child
    """
    starts, reached = (_codes(reach[name].to_numpy()) for name in ("start", "node"))
    narrow = np.uint16 if starts.max(initial=0) < 2**16 else np.uint32
    first_rows, counts = np.zeros(starts.max(initial=0) + 1, np.int64), np.bincount(starts)
    first_rows[starts[::-1]] = np.arange(len(starts))[::-1]
    own = own_links(pa.concat_tables([membership_links, right_links]))
    links = distinct(np.concatenate([np.zeros(0, np.int64), *(paired(child, _codes(parent)) for child, parent in own)]))
    codes = pa.list_(pa.from_numpy_dtype(narrow))
    schema = pa.schema({"account": pa.int32(), "direct": codes, "held": codes})
    parts = (pa.record_batch(part, schema=schema) for part in _parts(links, first_rows, counts, reached.astype(narrow)))
    joined = map(pa.concat_batches, iter(lambda: list(islice(parts, _PARTS_OF_A_BATCH)), []))
    return pa.Table.from_batches(joined, schema)


def _codes(nodes: Numbers) -> Numbers:
    """As `CODE`."""
    return nodes % NODES_OF_A_CONCEPT * 2 + (nodes > Concept.PERMISSION.first_node)


def _parts(links: Numbers, first_rows: Rows, counts: Rows, reached: Numbers) -> Iterator[list[pa.Array]]:
    """By a parent's code, `first_rows` and `counts` say which of `reached` come with it."""
    accounts, parents = halves(links)
    firsts = np.flatnonzero(np.diff(accounts, prepend=np.int32(0)))
    edges, ways, used = np.append(firsts, len(links)), np.add.reduceat(counts[parents], firsts), 0
    narrow, bits, pair = reached.dtype, 8 * reached.itemsize, np.dtype(f"u{2 * reached.itemsize}")
    for some in lists.spans(ways, _WAYS_AT_ONCE):
        if used + _BYTES_OF_A_WAY * ways[some].sum() > MEMORY_BYTES:
            raise TooLarge
        own = edges[some.start : some.stop + 1]
        direct = parents[own[0] : own[-1]]
        sizes, holders = counts[direct], np.arange(len(own) - 1, dtype=pair) << bits
        rows = np.repeat(first_rows[direct] - np.cumsum(sizes) + sizes, sizes)
        rows += np.arange(len(rows))
        held = distinct(np.repeat(holders, ways[some]) | reached.take(rows))
        offsets = np.append(np.searchsorted(held, holders), len(held))
        used += len(held) * reached.itemsize
        yield [pa.array(accounts[own[:-1]]), _lists(own - own[0], direct, narrow), _lists(offsets, held, narrow)]


def _lists(offsets: Rows, values: Numbers, narrow: DTypeLike) -> pa.Array:
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values.astype(narrow))
