"""Keys as they are matched: a distinguished name in its normal form, and any other as it is written."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats import dn_columns
from connections.formats.dn import normal_dn
from lines.engine import columns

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
    return columns.scatter(pa.nulls(len(keys), pa.string()), rows, dn_columns.normal_dns(written))


def are_global_sids(keys: pa.Array) -> pa.Array:
    """Whether each is a security identifier that means the same in every system."""
    return pc.and_not(pc.match_substring_regex(keys, _SID), pc.starts_with(keys, _BUILT_IN_SID))
