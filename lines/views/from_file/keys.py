"""Which columns of a table identify its records."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns

_MOST_PAIRED = 20
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_STRONG_WORDS = {"dn", "id", "uid", "guid", "uuid", "key", "matricule"}
_WEAK_WORDS = {"code", "number", "no", "nr", "num", "ref", "symbol", "login", "username", "account", "mail", "email"}
_ROW_COUNTERS = {"#", "row", "line", "index", "rownum", "rownumber", "linenumber"}
_MEASURE = r"^(-?\d+[.,]\d+|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?)$"


class Column:
    def __init__(self, name: str, values: pa.Array) -> None:
        self.name = name
        self.values = values
        self.is_list = columns.is_list(values)
        self.empty = columns.empty(values)
        self.texts = columns.blank_to_null(columns.flatten(values)[0]).drop_null().unique()
        """Its distinct values."""

    @cached_property
    def codes(self) -> columns.Rows:
        """A number for each record, the same for the same value."""
        return columns.numbers(self.values.fill_null("").dictionary_encode().indices).astype(np.int64)

    @cached_property
    def doubt(self) -> int:
        """How unlikely it is to name a record tomorrow too, from 0 to 3. Amounts and dates are unique by chance."""
        words = {word.lower() for word in _WORD.findall(self.name)}
        if re.sub(r"[ _.-]", "", self.name.lower()) in _ROW_COUNTERS:
            return 3
        if words & _STRONG_WORDS:
            return 0
        if words & _WEAK_WORDS:
            return 1
        return 3 if pc.all(pc.match_substring_regex(self.texts, _MEASURE)).as_py() else 2


def key_faults(key: Sequence[Column]) -> tuple[int, int]:
    """How many records have an empty key, and how many others repeat an earlier one's."""
    missing = np.logical_and.reduce([column.empty for column in key])
    combined = key[0].codes
    for column in key[1:]:
        combined = np.unique(combined, return_inverse=True)[1] * len(combined) + column.codes
    present = combined[~missing]
    return int(missing.sum()), len(present) - len(np.unique(present))


def propose_key(table: Iterable[Column]) -> list[Column]:
    """A column, or a pair, that is unique and filled. Nothing if there is none."""
    filled = [column for column in table if len(column.texts) and not column.is_list and not column.empty.any()]
    filled.sort(key=lambda column: column.doubt)
    singles = [[column] for column in filled if len(column.texts) == len(column.values)]
    repeating = [column for column in filled if len(column.texts) < len(column.values)][:_MOST_PAIRED]
    pairs = [[a, b] for a, b in combinations(repeating, 2) if len(a.texts) * len(b.texts) >= len(a.values)]
    likeliest_first = sorted(singles + pairs, key=lambda key: (sum(column.doubt + 1 for column in key), len(key)))
    return next((key for key in likeliest_first if key_faults(key) == (0, 0)), [])
