"""Works out `account_access`: all that each account holds, as lists. The view `access` makes rows of them."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import NODES_OF_A_CONCEPT, Concept
from ledger.engine import MEMORY_BYTES, TooLarge
from lines.engine import columns, lists
from lines.engine.columns import Rows

_NODES = pa.list_(pa.int32())
_SCHEMA = pa.schema({"account": pa.int32(), "direct": _NODES, "held": _NODES})
_WAYS_AT_ONCE = 1 << 16
"""So few fit into the processor's cache."""
_BYTES_OF_A_WAY = 32
_PARTS_OF_A_BATCH = 32


def account_access(membership_links: pa.Table, right_links: pa.Table, reach: pa.Table) -> pa.Table:
    """SELECT child AS account, list(DISTINCT parent) AS direct, list(DISTINCT reach.node) AS held
    FROM links JOIN reach ON start = parent WHERE child is an account GROUP BY child ORDER BY child

    DuckDB takes ten times as long over that.
    """
    batches, small = [], []
    for part in _parts(_own_links(pa.concat_tables([membership_links, right_links])), reach):
        small.append(part)
        if len(small) == _PARTS_OF_A_BATCH:
            batches.append(pa.concat_batches(small))
            small.clear()
    return pa.Table.from_batches([*batches, *small], _SCHEMA)


def _own_links(links: pa.Table) -> Rows:
    """Each as one number, with the account in its upper half and the parent in its lower."""
    child, parent = (columns.numbers(links[name].combine_chunks()) for name in ("child", "parent"))
    first = Concept.ACCOUNT.first_node
    return _distinct((child << 32 | parent)[(child >= first) & (child < first + NODES_OF_A_CONCEPT) & (parent > 0)])


def _parts(links: Rows, reach: pa.Table) -> Iterator[pa.RecordBatch]:
    starts, first_rows, counts = np.unique(reach["start"].to_numpy(), return_index=True, return_counts=True)
    parents, reached = links.astype(np.int32), reach["node"].to_numpy()
    places = pc.index_in(pa.array(parents), pa.array(starts)).to_numpy()
    first_rows, counts = first_rows[places], counts[places]
    edges = np.append(np.flatnonzero(np.diff(links >> 32, prepend=0)), len(links))
    ways, used = np.diff(np.append(0, np.cumsum(counts))[edges]), 0
    for some in lists.spans(ways, _WAYS_AT_ONCE):
        if used + _BYTES_OF_A_WAY * ways[some].sum() > MEMORY_BYTES:
            raise TooLarge
        own = slice(edges[some.start], edges[some.stop])
        accounts, sizes = links[edges[some]] >> 32 << 32, counts[own]
        rows = np.repeat(first_rows[own] - np.cumsum(sizes) + sizes, sizes)
        held = _distinct(np.repeat(accounts, ways[some]) | reached[rows + np.arange(len(rows))])
        found = [(accounts >> 32).astype(np.int32), _lists(accounts, links[own]), _lists(accounts, held)]
        used += 4 * len(held)
        yield pa.record_batch(found, schema=_SCHEMA)


def _distinct(numbers: Rows) -> Rows:
    """`np.unique` takes many times as long."""
    numbers.sort()
    return numbers[np.append(numbers[:1] > 0, numbers[1:] != numbers[:-1])]


def _lists(accounts: Rows, pairs: Rows) -> pa.Array:
    offsets = np.append(np.searchsorted(pairs, accounts), len(pairs))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), pairs.astype(np.int32))
