"""Pieces of XML in the few forms that spreadsheets write, taken apart at once and not element by element.

A regular expression first proves that a whole piece has such a form. After that, each `<` starts a tag, and its first
letter tells which. Whatever needs more of XML's rules is shown to the parser.
"""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from connections.formats.tables import joined_bytes
from connections.formats.workbooks.values import string_text

Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_CHARACTER = r"[^<>&\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ENTITY = "&(?:amp|lt|gt|quot|apos);"
_TEXT = rf"(?:{_CHARACTER}|{_ENTITY}|&#\w+;)*"
_SPACE = r"[ \t\r\n]*"
_ATTRIBUTES = r'(?: [\w:]+="[\w:. -]*")* ?'
_KEEP_SPACES = ' xml:space="preserve"'
_T = f"(?:<t/>|<t(?:{_KEEP_SPACES})?>{_TEXT}</t>)"
_V = f"(?:<v/>|<v(?:{_KEEP_SPACES})?>{_TEXT}</v>)"
_F_ATTRIBUTES = "".join(rf'(?: {name}="[\w:]*")?' for name in ("t", "aca", "ref", "ca", "si"))
_F = f"<f{_F_ATTRIBUTES} ?(?:/>|>(?:{_CHARACTER}|{_ENTITY})*</f>)"
_CELL = rf'<c r="[A-Z]{{1,3}}\d+"{_ATTRIBUTES}(?:/>|>(?:{_F})?(?:{_V}|<is>{_T}</is>)?</c>)'
ROWS = rf'<row r="\d{{1,9}}"{_ATTRIBUTES}(?:/>|>{_SPACE}(?:{_CELL}{_SPACE})*</row>)'
STRINGS = rf'<si>{_T}(?:<phoneticPr fontId="\d+"(?: type="\w+")?/>)?</si>'

NOT_PLAIN = ValueError, LookupError, expat.ExpatError, ElementTree.ParseError
"""What is raised for a piece that has to be parsed, which then reads it or names its fault."""

_PREFIX = re.compile(rb"\s*<([A-Za-z]\w{0,20}:)?")
_TAG_START = re.compile(r"</?(?=[a-z])")


class Tags:
    """The tags of a piece, which are known by their index. It must only repeat the `form`."""

    def __init__(self, xml: bytes, form: str) -> None:
        start = _PREFIX.match(xml)
        prefix = (start[1] or b"").decode() if start else ""
        form = _TAG_START.sub(rf"\g<0>{prefix}", form)
        self._buffer = pa.py_buffer(xml)
        whole = self._between(np.array([0, len(xml)]))
        whole.validate(full=True)
        if not pc.match_substring_regex(whole, rf"\A(?:{_SPACE}{form})+\z")[0].as_py():
            raise ValueError("the XML is not plain")
        self.bytes = np.frombuffer(xml, np.uint8)
        starts = np.flatnonzero(self.bytes == ord("<"))
        self._starts = np.append(starts, len(xml))
        self._to_name = 1 + len(prefix)
        # An end tag has a slash or a colon here.
        self._letters = self.bytes[self._to_name :].take(starts)

    def named(self, *letters: str) -> Indexes:
        """The start tags whose name starts with one of these letters."""
        return np.flatnonzero(reduce(np.logical_or, (self._letters == ord(letter) for letter in letters)))

    def are_named(self, tags: Indexes, letter: str) -> Mask:
        return np.equal(self._letters[tags], ord(letter))

    def after(self, tags: Indexes, start: str) -> Indexes:
        """For tags that all start with these characters, such as `c r="`, the offset of what follows."""
        offsets: Indexes = self._starts[tags] + (self._to_name + len(start))
        return offsets

    def up_to_next(self, tags: Indexes, offsets: Indexes) -> pa.Array:
        """What stands between an offset in each of these tags and the next tag."""
        if not len(tags):
            return pa.array([], pa.string())
        edges = np.empty(2 * len(tags), np.int32)
        edges[::2], edges[1::2] = offsets, self._starts[tags + 1]
        return self._between(edges).take(np.arange(0, len(edges), 2))

    def texts(self, tags: Indexes) -> pa.Array:
        """The text of `t` or `v` elements, with escapes such as `_x000D_` left in."""
        after_name = self.after(tags, "t")
        following = self.bytes[after_name]
        starts = after_name + 1 + (following == ord("/")) + (following == ord(" ")) * len(_KEEP_SPACES)
        return _changed(self.up_to_next(tags, starts), (b"&", b"\r"), _parsed)

    def _between(self, edges: NDArray[np.integer]) -> pa.Array:
        offsets = pa.py_buffer(edges.astype(np.int32, copy=False))
        return pa.Array.from_buffers(pa.string(), len(edges) - 1, [None, offsets, self._buffer])


def unescaped(texts: pa.Array) -> pa.Array:
    return _changed(texts, (b"_x",), lambda stored: list(map(string_text, stored)))


def attributes_after_reference(rest: str) -> dict[str, str]:
    """Reads what follows the value of a tag's `r`, such as `" s="1">`. Raises `ExpatError` if a name is repeated."""
    found: dict[str, str] = {}
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda _, attributes: found.update(attributes)
    parser.Parse(f'<c r="{rest.rstrip().rstrip("/>")}/>', True)
    return found


def _changed(texts: pa.Array, signs: Sequence[bytes], change: Callable[[list[str]], list[str]]) -> pa.Array:
    """Changes the texts that hold one of the signs."""
    data = joined_bytes(texts)
    if not any(sign[:1] in data and sign in data for sign in signs):
        return texts
    chosen = pc.match_substring_regex(texts, b"|".join(signs).decode())
    distinct = texts.filter(chosen).dictionary_encode()
    changed = pa.array(change(distinct.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(texts, chosen, changed.take(distinct.indices))


def _parsed(texts: list[str]) -> list[str]:
    root = ElementTree.fromstring(f"<all><t>{'</t><t>'.join(texts)}</t></all>")  # They hold no tags.
    return [element.text or "" for element in root]
