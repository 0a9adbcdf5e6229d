"""The part of a file's name that stands for a value."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection

_MOST_BYTES = 100
_UNSAFE = re.compile(r"[^\w .,@&'()+-]|\A[ .-]|[ .]\Z")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z)", re.IGNORECASE)
"""Names that Windows keeps for itself, whatever follows the point."""


def names_for(values: Collection[str]) -> dict[str, str]:
    """Safe on any system, and distinct also where letter case does not count.

    A value that is not its own name gets `~` and a digest, so it has the same name in every run.
    """
    spellings = Counter(map(_folded, values))
    names = {}
    for value in values:
        safe = _UNSAFE.sub("_", value).encode()[:_MOST_BYTES].decode(errors="ignore")
        safe = f"_{safe}" if _DEVICE.match(safe) else safe
        is_own_name = value and safe == value and spellings[_folded(value)] == 1
        digest = hashlib.sha256(value.encode()).hexdigest()[:12]
        names[value] = value if is_own_name else f"{safe}~{digest}" if value else "no value~"
    return names


def _folded(value: str) -> str:
    return unicodedata.normalize("NFKD", value).casefold()
