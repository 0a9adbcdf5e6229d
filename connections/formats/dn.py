"""Distinguished names (RFC 4514), with the older spellings that directories still accept."""

import re
import unicodedata
from collections.abc import Iterator

_TYPE = r"[A-Za-z][A-Za-z0-9_-]*+|[0-9]++(?:\.[0-9]++)++"
_PLAIN_RDN = rf'(?:{_TYPE})=[^ ,+;"\\<>#\0][^,+;"\\<>\0]*+(?<! )'
_PLAIN_DN = re.compile(rf"{_PLAIN_RDN}(?:,{_PLAIN_RDN})*+")
_PAIR = r'\\(?:[0-9A-Fa-f]{2}|[ ,+;"\\<>#=/])'
_ASSERTION = re.compile(
    rf"""[ ]*+ (?:[Oo][Ii][Dd]\.)? (?P<type>{_TYPE}) [ ]*+ = [ ]*+
    (?: (?P<encoded>\#(?:[0-9A-Fa-f]{{2}})++)
      | "(?P<quoted>(?:[^"\\\0]|{_PAIR})*+)"
      | (?P<bare>(?:[ ]*+(?:[^ ,+;"\\<>\0]|{_PAIR}))*+) )
    [ ]*+ (?P<separator>[,;+]|\Z)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))")
_SPECIAL = re.compile(r'[,+;"\\<>\0]|\A[ #]| \Z')
_CONTROL = re.compile(r"[\0-\x1f\x7f]")
_BASE64 = re.compile(r"[A-Za-z0-9]++==?")


def normal_dn(text: str) -> str:
    """A DN that is the same for all spellings of `text`, and has no comma inside a value.

    Raises `ValueError` if `text` is no DN. Blank text is the root's DN.
    """
    # The grammar would take a base64 id for a DN, and so fold its letter case.
    if text.endswith("=") and _BASE64.fullmatch(text):
        raise _no_dn(text)
    if text.isascii() and _PLAIN_DN.fullmatch(text):
        return text.lower()
    if not text.strip(" "):
        return ""
    rdns: list[list[str]] = [[]]
    position = 0
    while match := _ASSERTION.match(text, position):
        try:
            rdns[-1].append(f"{match['type'].lower()}={_normal_value(match)}")
        except UnicodeError:
            break
        if not match["separator"]:
            return ",".join("+".join(sorted(rdn)) for rdn in rdns)
        if match["separator"] != "+":
            rdns.append([])
        position = match.end()
    raise _no_dn(text)


def is_within(dn: str, base: str) -> bool:
    """Whether `dn` is `base` or an entry below it. Raises `ValueError` if either is no DN."""
    return is_within_normal(normal_dn(dn), normal_dn(base))


def is_within_normal(dn: str, base: str) -> bool:
    """`is_within` for two results of `normal_dn`."""
    return not base or dn == base or dn.endswith("," + base)


def escape_dn_value(text: str) -> str:
    """`text` as the value of an RDN, so that it cannot add to or change the rest of the DN."""
    escaped = _SPECIAL.sub(lambda match: match[0] if match[0] == "\0" else "\\" + match[0], text)
    return _CONTROL.sub(_hex_pair, escaped)


def split_dn(dn: str) -> tuple[str, str]:
    """A DN's first RDN and its parent, both as they are spelt. Raises `ValueError` if it starts with no RDN."""
    last = _first_rdn(dn)[-1]
    return dn[: last.start("separator")].lstrip(" "), dn[last.end() :].lstrip(" ")


def naming_values(dn: str) -> list[tuple[str, str]]:
    """The attributes and values of a DN's first RDN, without their escapes."""
    return [(match["type"], match["encoded"] or _plain_value(match)) for match in _first_rdn(dn)]


def ancestors(normal: str) -> Iterator[str]:
    """Of a result of `normal_dn`: its parent, and so on up to the top."""
    while normal := normal.partition(",")[2]:
        yield normal


def _first_rdn(dn: str) -> list[re.Match[str]]:
    matches: list[re.Match[str]] = []
    while match := _ASSERTION.match(dn, matches[-1].end() if matches else 0):
        matches.append(match)
        if match["separator"] != "+":
            return matches
    raise _no_dn(dn)


def _plain_value(match: re.Match[str]) -> str:
    value = match["quoted"] or match["bare"] or ""
    if "\\" in value:
        value = _ESCAPE.sub(lambda pair: pair[2] or bytes([int(pair[1], 16)]), value.encode()).decode()
    return value


def _normal_value(match: re.Match[str]) -> str:
    if match["encoded"]:
        return match["encoded"].lower()
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", _plain_value(match)).casefold())
    return _SPECIAL.sub(_hex_pair, folded)


def _hex_pair(match: re.Match[str]) -> str:
    return f"\\{ord(match[0]):02X}"


def _no_dn(text: str) -> ValueError:
    return ValueError(f'"{text[:200]}" is not a distinguished name such as cn=Jo Doe,dc=example,dc=com.')
