"""The keys of a load and of its base, as numbers. So each distinct text is put into its normal form only once."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from ledger.coding import numbered_together
from ledger.concepts import SILO
from ledger.keys import normal_keys
from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.equality import with_plain_line_breaks
from lines.engine.compare.keys import exact_keys
from lines.engine.compare.partners import KeyNumbers


class LoadKeys:
    def __init__(self, now: Mapping[str, pa.DictionaryArray], before: Mapping[str, pa.DictionaryArray]) -> None:
        parts = {name: _Part(before[name], now[name], may_respell=name != SILO) for name in now}
        self.now = {name: parts[name].now for name in now}
        """With each distinguished name as it was first met, so that a key keeps its spelling while it stays."""
        self.respelled = [name for name in now if self.now[name] is not now[name]]
        together = numbered_together((parts[name].numbers, parts[name].count) for name in now)
        self.numbers = KeyNumbers(*np.split(together, [len(now[SILO])]))
        self.silos_gone: list[str] = sorted(set(parts[SILO].before.to_pylist()) - set(now[SILO].dictionary.to_pylist()))


class _Part:
    """One attribute of the key. Two of its numbers are equal if a comparison takes their texts as the same."""

    def __init__(self, before: pa.DictionaryArray, now: pa.DictionaryArray, may_respell: bool) -> None:
        both = pa.concat_arrays([before.dictionary, now.dictionary]).dictionary_encode()
        distinct, (of_before, of_now) = both.dictionary, np.split(both.indices.to_numpy(), [len(before.dictionary)])
        normal, normal_count = columns.codes(normal_keys(distinct))
        self.before, self.now, self.count = before.dictionary, now, len(distinct)
        if normal_count < len(distinct) and may_respell:
            of_now = np.flatnonzero(columns.first_occurrences(normal))[normal[of_now]]
            self.now = pa.DictionaryArray.from_arrays(now.indices, distinct.take(of_now))
        if normal_count < len(distinct) or not with_plain_line_breaks(distinct).equals(distinct):
            compared, _ = columns.codes(exact_keys([distinct]))
            of_before, of_now = compared[of_before], compared[of_now]
        sides = [pa.array(of_now, pa.int32()).take(now.indices), pa.array(of_before, pa.int32()).take(before.indices)]
        self.numbers: Rows = pa.concat_arrays(sides).to_numpy()
        """For the records, and then for the base's entries."""
