"""What to do about each refusal of an LDAP server."""

import re
from collections.abc import Sequence

from connections.errors import AccessError

NO_BASE = 'The base DN "{base}" does not exist, or this login cannot see it. Correct it, or pick one from the list.'
_LIMIT = "The server stopped at its {} limit, so entries are missing. Raise the limit for this login."
_NEEDS_TLS = "The server takes a password only over TLS. Set `security` to ldaps or starttls."
_NEEDS_LOGIN = "The server answers nobody who has not signed in. Give a login and its password."
_BUSY = "The server is busy or is shutting down. Try again later."
LIMITS = {
    3: _LIMIT.format("time"),
    4: _LIMIT.format("size"),
    11: "The server stopped at one of its limits, so entries are missing. Lower `page_size`, or raise the limit.",
}
_RESULTS = LIMITS | {
    8: _NEEDS_TLS,
    10: 'The base DN "{base}" is on another server, and referrals are not followed. Correct `base_dn` or the host.',
    13: _NEEDS_TLS,
    32: NO_BASE,
    34: "The login or the base DN is not a DN that the server accepts. Correct it.",
    48: _NEEDS_LOGIN,
    49: "The server refused the login or password. Correct them.",
    50: "This login may not read the directory. Grant it the right.",
    51: _BUSY,
    52: _BUSY,
}
# Active Directory puts a Windows error number, in hexadecimal, in its message.
_OF_ACTIVE_DIRECTORY = {
    "data 53[01],": "The login may not sign in at this hour or from this machine. Have that restriction lifted.",
    "data (532|773),": "The login's password has expired or must be changed. Change it there, and then here.",
    "data (533|701),": "The login's account is disabled or has expired. Have it enabled.",
    "data 775,": "The login's account is locked out. Have it unlocked, and check the password here.",
    "^000004DC:": _NEEDS_LOGIN,
}


class LimitError(AccessError):
    """The server gave only a part of what it found."""

    names: Sequence[str] = ()
    """The DNs of its last, incomplete answer."""


def advice_on(code: int, message: str, base: str) -> str:
    fitting = (advice for pattern, advice in _OF_ACTIVE_DIRECTORY.items() if re.search(pattern, message))
    usual = _RESULTS.get(code, "The server refused the request. Show the details to whoever runs the directory.")
    return next(fitting, usual.format(base=base))
