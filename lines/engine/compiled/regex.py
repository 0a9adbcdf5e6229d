"""Rewrites a JavaScript regular expression for RE2, Arrow's engine, if both are sure to match the same texts.

JavaScript counts a character beyond U+FFFF as two, so the rewritten pattern does not speak for texts that have one.
"""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

SPACES = "\t\n\v\f\r \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
"""What JavaScript trims, and matches with `\\s`."""

_ATOM = r"\\[dDwWstnr]|\\[!-/:-@\[-`{-~]|[^\\\]]"
_COUNT = "(?:0|[1-9][0-9]{0,2})"
_TOKEN = re.compile(
    rf"(?P<same>\(\?:|\((?!\?)|[)|^$]|\\b|(?:[*+?]|\{{{_COUNT}(?:,{_COUNT}?)?\}})\??)"
    rf"|\[(?P<negated>\^?+)(?P<members>(?:{_ATOM})+)\]|(?P<set>\.|\\S)|(?![\[({{}}])(?P<atom>{_ATOM})"
)
_MEMBER = re.compile(f"({_ATOM})(?:-({_ATOM}))?")
_CONTROLS = {r"\t": "\t", r"\n": "\n", r"\r": "\r"}


def _escaped(characters: str) -> str:
    return "".join(rf"\x{{{ord(character):x}}}" for character in characters)


_CLASSES = {r"\d": r"\d", r"\D": r"\D", r"\w": r"\w", r"\W": r"\W", r"\s": _escaped(SPACES)}
_EXCLUDED = {".": "\n\r\u2028\u2029", r"\S": SPACES}


@lru_cache(maxsize=1024)
def for_re2(pattern: str) -> str | None:
    """`pattern` is valid in JavaScript, and has no flags."""
    if any(character > "\uffff" for character in pattern):
        return None
    pieces, position = [], 0
    while position < len(pattern):
        token = _TOKEN.match(pattern, position)
        if token is None:
            return None
        pieces.append(_rewritten(token))
        position = token.end()
    try:
        pc.match_substring_regex(pa.nulls(1, pa.string()), "".join(pieces))
    except pa.ArrowInvalid:  # RE2 has limits of its own on size and repetition.
        return None
    return "".join(pieces)


def _rewritten(token: re.Match[str]) -> str:
    if token["same"]:
        return token["same"]
    if token["set"]:
        return f"[^{_escaped(_EXCLUDED[token['set']])}]"
    if token["atom"]:
        return f"[{_member(token['atom'])}]"
    members = []
    for first, last in _MEMBER.findall(token["members"]):
        dash = _escaped("-") if first in _CLASSES or last in _CLASSES else "-"
        members.append(_member(first) + (dash + _member(last) if last else ""))
    return f"[{token['negated']}{''.join(members)}]"


def _member(atom: str) -> str:
    return _CLASSES.get(atom) or _escaped(_CONTROLS.get(atom, atom[-1]))
