"""LDAP's requests and replies as bytes (RFC 4511).

ldap3 takes longer to encode a request than a server takes to carry it out, and sends one at a time. A filter is built
from its parts here, and never parsed, so no value can change its meaning.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from struct import Struct

from ldap3.core.results import RESULT_CODES

ASSERTION_CONTROL = "1.3.6.1.1.12"
_WHO_AM_I = b"1.3.6.1.4.1.4203.1.11.3"

_BOOLEAN, _INTEGER, _STRING, _ENUMERATED, _SEQUENCE, _SET = 0x01, 0x02, 0x04, 0x0A, 0x30, 0x31
_ENTRY, _REFERENCE, _INTERMEDIATE = 0x64, 0x73, 0x79
_EXTENDED_VALUE = 0x8B
_SHORT_HEADER, _LONG_HEADER = Struct(">BB").pack, Struct(">BBI").pack
_PLAIN_SUCCESS = bytes([_ENUMERATED, 1, 0, _STRING, 0, _STRING, 0])


class Code(IntEnum):
    SUCCESS = 0
    SIZE_LIMIT = 4
    COMPARE_FALSE = 5
    COMPARE_TRUE = 6
    REFERRAL = 10
    NO_SUCH_ATTRIBUTE = 16
    NO_SUCH_ENTRY = 32
    NO_RIGHT = 50
    BUSY = 51
    UNAVAILABLE = 52
    CLASS_VIOLATION = 65
    ASSERTION_FAILED = 122


class Scope(IntEnum):
    ENTRY = 0
    CHILDREN = 1
    SUBTREE = 2


class Edit(IntEnum):
    ADD = 0
    DELETE = 1
    REPLACE = 2


@dataclass(slots=True)
class Reply:
    code: int = -1
    message: str = ""
    entries: list[tuple[str, dict[str, list[bytes]]]] = field(default_factory=list)
    """Those that a search found, with their attributes named in lower case."""
    value: str = ""
    """Of an extended operation."""

    @property
    def words(self) -> str:
        said = " ".join(self.message.replace("\0", "").split())[:400].rstrip(".")
        return f"{self.code} {RESULT_CODES.get(self.code, 'unknown')}{': ' if said else ''}{said}"


def _element(tag: int, content: bytes) -> bytes:
    size = len(content)
    return _SHORT_HEADER(tag, size) + content if size < 128 else _LONG_HEADER(tag, 0x84, size) + content


def _number(tag: int, number: int) -> bytes:
    return _element(tag, number.to_bytes(number.bit_length() // 8 + 1))


def _text(text: str) -> bytes:
    return _element(_STRING, text.encode())


def _flag(flag: bool) -> bytes:
    return _element(_BOOLEAN, b"\xff" if flag else b"\0")


def _attribute(name: str, values: Iterable[bytes]) -> bytes:
    return _element(_SEQUENCE, _text(name) + _element(_SET, b"".join(_element(_STRING, value) for value in values)))


def equal(name: str, value: bytes) -> bytes:
    return _element(0xA3, _text(name) + _element(_STRING, value))


def all_of(filters: Iterable[bytes]) -> bytes:
    return _element(0xA0, b"".join(filters))


def any_of(filters: Iterable[bytes]) -> bytes:
    return _element(0xA1, b"".join(filters))


ANY_ENTRY = _element(0x87, b"objectClass")
_CRITICAL_ASSERTION = _text(ASSERTION_CONTROL) + _flag(True)


class Search:
    """Searches that differ only in their base and filter."""

    def __init__(self, scope: Scope, attributes: Sequence[str], most: int = 0) -> None:
        never_follow_aliases, no_time_limit = _number(_ENUMERATED, 0), _number(_INTEGER, 0)
        self._options = b"".join(
            [_number(_ENUMERATED, scope), never_follow_aliases, _number(_INTEGER, most), no_time_limit, _flag(False)]
        )
        self._attributes = _element(_SEQUENCE, b"".join(map(_text, attributes or ["1.1"])))

    def at(self, base: str, condition: bytes = ANY_ENTRY) -> bytes:
        return _element(0x63, _text(base) + self._options + condition + self._attributes)


def compare(dn: str, name: str, value: str) -> bytes:
    return _element(0x6E, _text(dn) + _element(_SEQUENCE, _text(name) + _text(value)))


def add(dn: str, attributes: Iterable[tuple[str, Sequence[bytes]]]) -> bytes:
    return _element(0x68, _text(dn) + _element(_SEQUENCE, b"".join(_attribute(*each) for each in attributes)))


def modify(dn: str, edits: Iterable[tuple[Edit, str, Sequence[bytes]]]) -> bytes:
    changes = (
        _element(_SEQUENCE, _number(_ENUMERATED, edit) + _attribute(name, values)) for edit, name, values in edits
    )
    return _element(0x66, _text(dn) + _element(_SEQUENCE, b"".join(changes)))


def rename(dn: str, rdn: str, new_parent: str, *, drop_old_name: bool) -> bytes:
    parent = _element(0x80, new_parent.encode()) if new_parent else b""
    return _element(0x6C, _text(dn) + _text(rdn) + _flag(drop_old_name) + parent)


def delete(dn: str) -> bytes:
    return _element(0x4A, dn.encode())


def who_am_i() -> bytes:
    return _element(0x77, _element(0x80, _WHO_AM_I))


def only_if(condition: bytes) -> bytes:
    """To append to a request: the server carries it out only if its entry meets the condition (RFC 4528)."""
    return _element(0xA0, _element(_SEQUENCE, _CRITICAL_ASSERTION + _element(_STRING, condition)))


def envelope(number: int, request: bytes) -> bytes:
    return _element(_SEQUENCE, _number(_INTEGER, number) + request)


def content_of(data: bytes | bytearray, at: int) -> tuple[int, int]:
    """Where the content of the element at `at` starts and ends. The end is past the data's if more must come."""
    size = data[at + 1]
    if size < 128:
        return at + 2, at + 2 + size
    start = at + 2 + size - 128
    return start, start + int.from_bytes(data[at + 2 : start])


def read_into(replies: dict[int, Reply], message: bytes) -> int | None:
    """Adds an envelope's content to the reply of its number. Gives the number if that reply is then complete.

    Raises `LookupError` or `ValueError` if it is no LDAP, or answers no request.
    """
    start, end = content_of(message, 0)
    number = int.from_bytes(message[start:end])
    reply, kind = replies[number], message[end]
    start, end = content_of(message, end)
    if kind == _ENTRY:
        reply.entries.append(_entry(message, start))
    if kind in (_ENTRY, _REFERENCE, _INTERMEDIATE):
        return None
    if message[start:end] == _PLAIN_SUCCESS:
        reply.code = Code.SUCCESS
        return number
    (_, code), _, (_, said), *rest = _elements(message, start, end)
    reply.code, reply.message = int.from_bytes(code), said.decode(errors="replace")
    if rest:
        reply.value = dict(rest).get(_EXTENDED_VALUE, b"").decode(errors="replace")
    return number


def _elements(data: bytes, at: int, end: int) -> Iterator[tuple[int, bytes]]:
    while at < end:
        tag = data[at]
        start, at = content_of(data, at)
        yield tag, data[start:at]


def _entry(data: bytes, at: int) -> tuple[str, dict[str, list[bytes]]]:
    start, at = content_of(data, at)
    dn = data[start:at].decode()
    attributes: dict[str, list[bytes]] = {}
    at, end = content_of(data, at)
    while at < end:
        start, at = content_of(data, content_of(data, at)[0])
        name = data[start:at].decode().lower()
        start, at = content_of(data, at)
        values = attributes[name] = []
        while start < at:
            value_start, start = content_of(data, start)
            values.append(data[value_start:start])
    return dn, attributes
