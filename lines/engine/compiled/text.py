"""JavaScript's string methods on Arrow arrays."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Mask
from lines.engine.compiled.regex import SPACES


@dataclass(frozen=True)
class Characters:
    """Characters for which Arrow may not do as JavaScript does."""

    pattern: str
    least_byte: int
    """In UTF-8, each of them has a byte that is at least this."""

    def found_in(self, texts: pa.Array) -> Mask:
        data = texts.buffers()[2]
        if data is None or np.frombuffer(data, np.uint8).max(initial=0) < self.least_byte:
            return np.zeros(len(texts), np.bool_)
        return columns.mask_of(pc.match_substring_regex(texts, self.pattern))


PAIRS = Characters(r"[\x{10000}-\x{10ffff}]", 0xF0)
"""JavaScript counts each of these as two."""

# Arrow maps letter case one character to one, whatever its neighbours. That is right for Latin letters apart from
# İ, ß and ŉ, for Russian's, for punctuation, and for Chinese and Japanese, which have no case.
_PLAIN = r"\x{400}-\x{45f}\x{2000}-\x{206f}\x{3000}-\x{9fff}"
_NOT_LOWERED = Characters(rf"[^\x00-\x{{12f}}\x{{131}}-\x{{17f}}{_PLAIN}]", 0xC4)
_NOT_RAISED = Characters(rf"[^\x00-\xde\xe0-\x{{148}}\x{{14a}}-\x{{17f}}{_PLAIN}]", 0xC3)


@dataclass(frozen=True)
class Method:
    apply: Callable[..., pa.Array | None]
    """Takes the texts and the call's arguments, and gives None for arguments that it leaves to JavaScript."""
    signatures: tuple[tuple[type, ...], ...] = ((),)
    doubtful: Characters | None = None


def _slice(texts: pa.Array, start: int, end: int = 2**31) -> pa.Array:
    return pc.utf8_slice_codeunits(texts, start, end)


def _substring(texts: pa.Array, start: int, end: int = 2**31) -> pa.Array:
    return _slice(texts, *sorted((max(start, 0), max(end, 0))))


def _pad_start(texts: pa.Array, width: int, fill: str) -> pa.Array | None:
    return pc.utf8_lpad(texts, width, fill) if 0 <= width <= 100 and len(fill) == 1 and fill.isascii() else None


def _replace(texts: pa.Array, old: str, new: str, most: int | None = None) -> pa.Array | None:
    plain = old and "$" not in new and len(new) <= 4 * len(old)
    return pc.replace_substring(texts, old, new, max_replacements=most) if plain else None


_RANGES = ((int,), (int, int))
METHODS = {
    "toLowerCase": Method(pc.utf8_lower, doubtful=_NOT_LOWERED),
    "toUpperCase": Method(pc.utf8_upper, doubtful=_NOT_RAISED),
    "trim": Method(lambda texts: pc.utf8_trim(texts, SPACES)),
    "startsWith": Method(pc.starts_with, ((str,),)),
    "endsWith": Method(pc.ends_with, ((str,),)),
    "includes": Method(lambda texts, part: pc.match_substring(texts, part) if part else None, ((str,),)),
    "slice": Method(_slice, _RANGES, PAIRS),
    "substring": Method(_substring, _RANGES, PAIRS),
    "charAt": Method(lambda texts, index: _substring(texts, index, index + 1), ((int,),), PAIRS),
    "padStart": Method(_pad_start, ((int, str),), PAIRS),
    "replace": Method(lambda texts, old, new: _replace(texts, old, new, 1), ((str, str),)),
    "replaceAll": Method(_replace, ((str, str),)),
}
