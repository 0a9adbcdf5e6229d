"""Tells a pattern from what ordinary changes would give by chance."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from lines.engine import columns
from lines.engine.columns import Mask, Rows
from lines.engine.compare.layout import Layout
from lines.engine.tables import TableFile
from lines.engine.values import as_text
from lines.engine.zones import Zone

FEWEST = 5
"""Fewer records than this are read faster one by one."""
_ODDS = 3
_FALSE_ALARMS = 1e-4
_TINY = 1e-9


def surprise(counts: ArrayLike, trials: ArrayLike, chance: ArrayLike) -> NDArray[np.float64]:
    """Chernoff's bound on the binomial tail, as a negative logarithm. It is 0 for a share that is merely high."""
    share = np.clip(np.divide(counts, trials), _TINY, 1 - _TINY)
    usual = np.clip(np.asarray(chance, np.float64), _TINY, 1 - _TINY)
    distance = share * np.log(share / usual) + (1 - share) * np.log((1 - share) / (1 - usual))
    # Among 100,000 changes, even a slight bias would be beyond chance.
    marked = (share * (1 - usual) >= _ODDS * usual * (1 - share)) & np.greater_equal(counts, FEWEST)
    return np.where(marked, np.multiply(trials, distance), 0.0)


def stands_out(counts: ArrayLike, trials: ArrayLike, chance: ArrayLike, tests: int) -> Mask:
    """Which `counts` out of their `trials` are beyond `chance`, given how many such questions were asked."""
    return np.greater(surprise(counts, trials, chance), np.log(max(tests, 1) / _FALSE_ALARMS))


class Population:
    """The base that the changes were found against. It says how common a value is."""

    def __init__(self, base: TableFile, layout: Layout, zone: Zone) -> None:
        """`layout` is the base's, with its attributes spelt as the changes spell them."""
        self.size = base.count()
        self._base = base
        self._slots = layout.schema.slots
        self._zone = zone
        self._items: dict[str, pa.Array] = {}
        self._counts: dict[str, dict[str, int]] = defaultdict(dict)

    def counts(self, name: str, texts: Sequence[str]) -> Rows:
        """How often the attribute has each of these values."""
        known = self._counts[name]
        if wanted := list(set(texts) - known.keys()):
            known.update(zip(wanted, self._count(name, pa.array(wanted, pa.string())).tolist(), strict=True))
        return np.array([known[text] for text in texts], np.int64)

    def shares(self, name: str, texts: Sequence[str]) -> NDArray[np.float64]:
        """Of all the attribute's values."""
        items = self._items_of(name)
        return self.counts(name, texts) / max(len(items) - int(items.null_count), 1)

    def _count(self, name: str, texts: pa.Array) -> Rows:
        items = self._items_of(name)
        if pa.types.is_string(items.type):
            return np.bincount(pc.index_in(items, texts).drop_null().to_numpy(), minlength=len(texts))
        values, counts = items.value_counts().flatten()
        return columns.numbers(counts.take(pc.index_in(texts, as_text(values, self._zone))))

    def _items_of(self, name: str) -> pa.Array:
        if name not in self._items:
            column = self._base.column(self._slots[name]) if name in self._slots else pa.array([], pa.string())
            self._items[name] = column.flatten() if columns.is_list(column) else column
        return self._items[name]
