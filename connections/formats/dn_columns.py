"""Distinguished names, a column at a time. Arrow deals with the common spellings, and `dn.normal_dn` with the rest."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connections.formats.dn import normal_dn
from connections.formats.text_bytes import Mask, as_mask, replaced

_TYPE = "[A-Za-z][A-Za-z0-9_-]*"
_ANY_VALUE = r'(?:[^,+;"\\<>\0]|\\[ ,+;"\\<>#=/]|\\[0-7][0-9A-Fa-f])*'
_SURELY_A_DN = f"^{_TYPE}={_ANY_VALUE}(?:[,+] *{_TYPE}={_ANY_VALUE})*$"

# The spellings whose normal form is their lower case but for `_REWRITTEN`. The letters are Latin, Cyrillic and Chinese
# ones that fold to their lower case.
_LETTERS = "A-Za-zÀ-įĲ-ňŊ-žЀ-џ一-龥"
_CHARACTER = rf"(?:[{_LETTERS}0-9_.@&'()/$*:\[\]{{}}!?%|~-]|\\,|\\2[Cc])"
_RDN = rf"{_TYPE}={_CHARACTER}(?: *{_CHARACTER})*"
_PLAIN_DN = f"^{_RDN}(?:,{_RDN})*$"
_REWRITTEN = {r"\2c": r"\2C", r"\,": r"\2C", "ß": "ss"}


def normal_dns(texts: pa.Array) -> pa.Array:
    """`normal_dn` of each text, or null where that refuses it."""
    unusual = np.flatnonzero(~as_mask(pc.match_substring_regex(texts, _PLAIN_DN).fill_null(True)))
    lowered = pc.utf8_lower(texts)
    for old, new in _REWRITTEN.items():
        lowered = pc.replace_substring(lowered, old, new)
    return replaced(lowered, unusual, _each_normal(texts.take(unusual)))


def are_dns(texts: pa.Array) -> Mask:
    # Base64 text, which ends in "=", has the grammar of a DN too.
    found = as_mask(pc.and_not(pc.match_substring_regex(texts, _SURELY_A_DN), pc.ends_with(texts, "=")))
    found[~found] = as_mask(_each_normal(texts.filter(~found)).is_valid())
    return found


def are_within(texts: pa.Array, base: str) -> Mask:
    """Whether each DN is `base`, which is in its normal form, or an entry below it."""
    if not base:
        return np.ones(len(texts), bool)
    normal = normal_dns(texts)
    return as_mask(pc.or_(pc.equal(normal, base), pc.ends_with(normal, "," + base)).fill_null(False))


def _each_normal(texts: pa.Array) -> pa.Array:
    return pa.array([_normal_or_none(text) for text in texts.to_pylist()], pa.string())


def _normal_or_none(text: str) -> str | None:
    try:
        return normal_dn(text)
    except ValueError:
        return None
