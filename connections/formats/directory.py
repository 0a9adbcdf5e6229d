"""The attributes of a directory entry, whether it comes from an LDIF file or an LDAP server."""

import base64
import re
import struct
import uuid
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

PASSWORDS = "passwords"
"""The correction of leaving out a secret that version 0.1.0 read."""

_ALWAYS_SECRET = frozenset(
    {
        "2.5.4.35",  # userPassword, by its OID
        "authpassword",
        "ms-mcs-admpwd",
        "sambalmpassword",
        "sambantpassword",
        "supplementalcredentials",
        "unicodepwd",
        "userpassword",
    }
)
SECRET_ATTRIBUTES = _ALWAYS_SECRET | frozenset(
    {
        "dbcspwd",
        "initialauthincoming",
        "initialauthoutgoing",
        "ipanthash",
        "krb5key",
        "krbprincipalkey",
        "krbpwdhistory",
        "lmpwdhistory",
        "ms-mcs-admpwdhistory",
        "msds-executescriptpassword",
        "msds-managedpassword",
        "msfve-keypackage",
        "msfve-recoverypassword",
        "mskds-rootkeydata",
        "mslaps-encrypteddsrmpassword",
        "mslaps-encrypteddsrmpasswordhistory",
        "mslaps-encryptedpassword",
        "mslaps-encryptedpasswordhistory",
        "mslaps-password",
        "mspkiaccountcredentials",
        "mspkidpapimasterkeys",
        "mssfu30password",
        "mstpm-ownerinformation",
        "mstpm-ownerinformationtemp",
        "nspmdistributionpassword",
        "nspmpasswordhistory",
        "ntpwdhistory",
        "orclpassword",
        "orclpasswordverifier",
        "passwordhistory",
        "pwdhistory",
        "sambacleartextpassword",
        "sambapasswordhistory",
        "trustauthincoming",
        "trustauthoutgoing",
        "unixuserpassword",
    }
)

MEMBER_ATTRIBUTES = ("member", "uniqueMember", "memberUid")
ATTRIBUTE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]*(?:;[A-Za-z0-9-]+)*")
NOT_TEXT = re.compile(r"[\0-\x08\x0e-\x1f]")

_MARKS_OF_AN_EXPORT = frozenset({"distinguishedname", "dn", "objectclass", "objectguid", "objectsid", "samaccountname"})
_COMPUTER_SECRETS = ("ms-mcs-", "msfve-", "mslaps-", "mstpm-")

_BINARY_ATTRIBUTES = frozenset(
    {
        "attributesecurityguid",
        "cacertificate",
        "jpegphoto",
        "logonhours",
        "ms-ds-consistencyguid",
        "msexchmailboxguid",
        "ntsecuritydescriptor",
        "objectguid",
        "objectsid",
        "schemaidguid",
        "sidhistory",
        "thumbnailphoto",
        "usercertificate",
    }
)
_TEXT_ID = re.compile(rb"S-1(?:-[0-9]+)+|\{?[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}\}?")
_RANGE = re.compile(r";range=([0-9]{1,10})-([0-9]{1,10}|\*)(?=;|\Z)")


class IncompleteRangeError(ValueError):
    """Some of an attribute's values are missing."""


def attribute_type(name: str) -> str:
    """An attribute's name without its options."""
    return name.partition(";")[0]


def is_left_out(name: str, declared: Collection[str]) -> bool:
    """Whether the attribute holds passwords and was not asked for. All names are in lower case."""
    kind = attribute_type(name)
    return kind in SECRET_ATTRIBUTES and kind not in declared and name not in declared


def corrections_for(left_out: Iterable[str]) -> set[str]:
    """What it amounts to that a directory's reader has left out these attributes."""
    return {PASSWORDS for name in left_out if attribute_type(name) not in _ALWAYS_SECRET}


def is_export(headings: Iterable[str]) -> bool:
    """Whether a table with these headings seems to come from a directory."""
    return not _MARKS_OF_AN_EXPORT.isdisjoint(heading.lower() for heading in headings)


def secret_columns(headings: Collection[str]) -> list[str]:
    """The columns of a table that hold a directory's secrets.

    A name such as `userPassword` is no directory's own, so it counts only beside a DN.
    """
    has_dn = any(heading.lower() in ("dn", "distinguishedname") for heading in headings)
    secret = (heading for heading in headings if is_left_out(heading.lower(), ()))
    return [heading for heading in secret if has_dn or heading.lower().startswith(_COMPUTER_SECRETS)]


@lru_cache(maxsize=1024)
def is_binary(name: str) -> bool:
    """Whether the attribute's values are bytes even when they happen to look like text."""
    kind, *options = name.split(";")
    return kind in _BINARY_ATTRIBUTES or "binary" in options


def is_identifier(name: str) -> bool:
    """Whether a binary attribute's values have a usual form other than base64."""
    return attribute_type(name) in ("objectguid", "objectsid")


def value_as_text(name: str, value: bytes) -> str:
    """Text as it is, objectGUID and objectSid in their usual form, and other bytes as base64."""
    if is_binary(name):
        return _identifier(attribute_type(name), value) or base64.b64encode(value).decode()
    try:
        text = value.decode()
    except UnicodeDecodeError:
        return base64.b64encode(value).decode()
    return base64.b64encode(value).decode() if NOT_TEXT.search(text) else text


def value_as_bytes(name: str, text: str) -> bytes:
    """The reverse of `value_as_text`. Raises `ValueError` for a binary attribute's value that is not in its form."""
    if not is_binary(name):
        return text.encode()
    try:
        if attribute_type(name) == "objectguid":
            return uuid.UUID(text).bytes_le
        return base64.b64decode(text, validate=True)
    except ValueError:
        raise ValueError(f'{name} holds bytes, and "{text[:40]}" is not their base64 form.') from None


def _identifier(kind: str, value: bytes) -> str | None:
    if kind == "objectguid" and len(value) == 16:
        # `uuid.UUID(bytes_le=value)` is slower.
        first, second, third = struct.unpack_from("<IHH", value)
        return f"{first:08x}-{second:04x}-{third:04x}-{value[8:10].hex()}-{value[10:].hex()}"
    if kind == "objectsid" and len(value) >= 8 and value[0] == 1 and len(value) == 8 + 4 * value[1]:
        parts = (int.from_bytes(value[2:8], "big"), *struct.unpack(f"<{value[1]}I", value[8:]))
        return "S-1-" + "-".join(map(str, parts))
    # Samba's tools export both as text already.
    if is_identifier(kind) and _TEXT_ID.fullmatch(value):
        return value.decode()
    return None


def merge_ranges(attributes: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Joins the parts, such as `member;range=0-1499`, in which Active Directory hands out a long list.

    Raises `IncompleteRangeError` unless they run from 0 to `*` without a gap.
    """
    merged: dict[str, list[str]] = {}
    parts: dict[str, list[tuple[int, float, list[str]]]] = {}
    for name, values in attributes.items():
        if ";range=" not in name:
            merged[name] = values
        elif match := _RANGE.search(name):
            whole = name.replace(match[0], "", 1)
            merged.setdefault(whole, [])
            last = float("inf") if match[2] == "*" else int(match[2])
            parts.setdefault(whole, []).append((int(match[1]), last, values))
        else:
            raise IncompleteRangeError(f'The range in "{name}" cannot be read.')
    for name, ranges in parts.items():
        merged[name] = list(dict.fromkeys(_joined(name, ranges) + merged[name]))
    return merged


def _joined(name: str, ranges: list[tuple[int, float, list[str]]]) -> list[str]:
    joined: list[str] = []
    expected: float = 0
    for first, last, values in sorted(ranges):
        if first > expected:
            raise IncompleteRangeError(f'"{name}" is incomplete: its range {expected}-{first - 1} is missing.')
        joined += values
        expected = max(expected, last + 1)
    if expected != float("inf"):
        raise IncompleteRangeError(f'"{name}" is incomplete: its closing range {expected}-* is missing.')
    return joined
