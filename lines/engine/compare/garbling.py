"""Tells whether two texts differ only as a text does from itself read in the wrong encoding."""

import codecs
import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lines.engine import columns
from lines.engine.columns import Rows
from lines.engine.compare.keys import as_one_text
from lines.engine.schema import Type, type_of

_CODE_PAGES = ("cp1252", "latin-1", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "cp850", "cp437", "mac-roman")
_MISREADINGS = [
    *(("utf-8", page) for page in _CODE_PAGES),
    *(pair for page in _CODE_PAGES[1:] for pair in (("cp1252", page), (page, "cp1252"))),
]
"""Each is the encoding that a text was written in, and the one that it was read in."""
_FEW_ROWS = 10
"""So many are tried sooner than Arrow has compiled the pattern that would rule most of them out."""
_UNKNOWN_CHARACTERS = re.compile("[?\ufffd]+")
_NOT_ASCII = re.compile(r"[^\x00-\x3e\x40-\x7f]+")


def ascii_part(texts: pa.Array) -> pa.Array:
    """What no wrong encoding changes."""
    return pc.replace_substring_regex(texts, _NOT_ASCII.pattern, "")


def garbled_rows(now: pa.Array, before: pa.Array) -> Rows:
    """Where one of two values is the other read in the wrong encoding, whichever of them is the right one."""
    if type_of(now) is not Type.STRING or type_of(before) is not Type.STRING:
        return np.arange(0)
    now, before = (as_one_text(side) if columns.is_list(side) else side for side in (now, before))
    rows = np.flatnonzero(columns.mask_of(pc.invert(pc.and_(pc.string_is_ascii(now), pc.string_is_ascii(before)))))
    if len(rows) > _FEW_ROWS:
        rows = rows[columns.mask_of(pc.equal(ascii_part(now.take(rows)), ascii_part(before.take(rows))))]
    if not len(rows):
        return rows
    pairs = list(zip(now.take(rows).to_pylist(), before.take(rows).to_pylist(), strict=True))
    garbled = {(new, old) for new, old in set(pairs) if _is_misread(new, old) or _is_misread(old, new)}
    return rows[np.array([pair in garbled for pair in pairs], np.bool_)]


def _is_misread(wrong: str, right: str) -> bool:
    if wrong == right or right.isascii():
        return False
    if _UNKNOWN_CHARACTERS.sub("?", wrong) == _NOT_ASCII.sub("?", right):
        return True
    # A code page gives a character for each byte, so most real changes are known by their length.
    if len(wrong) != len(right) and abs(len(wrong) - len(right.encode())) > 1:
        return False
    for written, read in _MISREADINGS:
        try:
            misread, _ = codecs.charmap_decode(right.encode(written), "strict", _characters(read))
        except UnicodeError:
            continue
        # The second byte of an à reads as a no-break space, which a source may have trimmed.
        if misread != right and misread.strip() == wrong.strip():
            return True
    return False


@cache
def _characters(code_page: str) -> str:
    """The character of every byte. As on Windows, a byte that has none stands for itself."""
    return "".join(bytes([byte]).decode(code_page, "ignore") or chr(byte) for byte in range(256))
