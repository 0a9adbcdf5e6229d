"""Keys as they are matched: a distinguished name in its normal form, and any other as it is written."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.dn import normal_dn
from lines.engine import columns

# The commonest spellings, whose normal form is their lower case but for `_REWRITTEN`. Arrow finds that much faster
# than `normal_dn` does. The letters are Latin, Cyrillic and Chinese ones that fold to their lower case.
_LETTERS = "A-Za-zÀ-įĲ-ňŊ-žЀ-џ一-龥"
_CHARACTER = rf"(?:[{_LETTERS}0-9_.@&'()/$*:\[\]-]|\\,|\\2[Cc])"
_RDN = rf"[A-Za-z]+={_CHARACTER}(?: *{_CHARACTER})*"
_REWRITTEN = {r"\2c": r"\2C", r"\,": r"\2C", "ß": "ss"}
_PLAIN_DN = f"^{_RDN}(,{_RDN})*$"
_KEPT_APART = 500_000
_SID = r"^S-1-[0-9]+(-[0-9]+)+$"
_BUILT_IN_SID = "S-1-5-32-"
"""Every machine and domain has its own groups with these."""


@lru_cache(4096)
def _as_dn(key: str) -> str | None:
    try:
        return normal_dn(key) if "=" in key else None
    except ValueError:
        return None


def normal_key(key: str) -> str:
    return _as_dn(key) or key


def normal_keys(keys: pa.Array) -> pa.Array:
    return pc.coalesce(normal_dns(keys), keys)


def normal_dns(keys: pa.Array) -> pa.Array:
    """Null for each key that is no distinguished name."""
    rows = np.flatnonzero(columns.mask_of(pc.match_substring(keys, "=")))
    written = keys if len(rows) == len(keys) else keys.take(rows)
    unusual = np.flatnonzero(~columns.mask_of(pc.match_substring_regex(written, _PLAIN_DN)))
    parsed = pa.array([_as_dn(key) for key in written.take(unusual).to_pylist()], pa.string())
    lowered = pc.utf8_lower(written)
    for old, new in _REWRITTEN.items():
        lowered = pc.replace_substring(lowered, old, new)
    return columns.scatter(pa.nulls(len(keys), pa.string()), rows, columns.scatter(lowered, unusual, parsed))


def are_global_sids(keys: pa.Array) -> pa.Array:
    """Whether each is a security identifier that means the same in every system."""
    return pc.and_not(pc.match_substring_regex(keys, _SID), pc.starts_with(keys, _BUILT_IN_SID))


class Spellings:
    """Writes each distinguished name in the way it was first met, so that an exact comparison finds it again."""

    def __init__(self, keys: Iterable[pa.Array]) -> None:
        distinct, pending, waiting = pa.array([], pa.string()), [], 0
        for column in keys:
            pending.append(column.filter(pc.match_substring(column, "=")))
            waiting += len(pending[-1])
            if waiting > max(_KEPT_APART, 2 * len(distinct)):
                distinct, pending, waiting = pa.chunked_array([distinct, *pending]).unique(), [], 0
        distinct = pa.chunked_array([distinct, *pending]).unique()
        codes, _ = columns.codes(normal_keys(distinct))
        first = columns.first_occurrences(codes)
        self._later = distinct.filter(~first)
        self._first = distinct.filter(first).take(codes[~first])

    def apply(self, keys: pa.Array) -> pa.Array:
        return pc.coalesce(self._first.take(pc.index_in(keys, self._later)), keys) if len(self._later) else keys
