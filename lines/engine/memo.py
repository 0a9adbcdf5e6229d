"""For work that Python does on each distinct value of a batch, when the same few thousand come in every batch."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns

_FEWEST = 500
"""Python is done with fewer values before Arrow has indexed the remembered ones."""
_MOST = 32_768


class Memo:
    """Calls `function`, which gives a result for each of some distinct values, only on those that it has not had."""

    def __init__(self, function: Callable[[pa.Array], pa.Array]) -> None:
        self._function = function
        self._known: tuple[pa.Array, pa.Array] | None = None

    def results(self, distinct: pa.Array) -> pa.Array:
        if not _FEWEST <= len(distinct) <= _MOST:
            return self._function(distinct)
        values, results = self._known or (distinct, self._function(distinct))
        places = pc.index_in(distinct, values)
        rows = columns.numbers(places).copy()
        if len(new := np.flatnonzero(columns.absent(places))):
            rows[new] = np.arange(len(values), len(values) + len(new))
            values = pa.concat_arrays([values, distinct.take(new)])
            results = pa.concat_arrays([results, self._function(distinct.take(new))])
        if len(values) <= _MOST:
            self._known = values, results
        return results.take(rows)
