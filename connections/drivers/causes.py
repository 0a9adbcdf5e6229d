"""Naming the cause of a failure, which database and directory libraries give only as text."""

import re
from collections.abc import Mapping

from connections.errors import AccessError

Causes = Mapping[str, str]
"""Advice, by a regular expression that finds its cause in what a library said. The first that fits counts."""

_OF_ANY_SERVER: Causes = {
    r"connection refused": "The server refused the connection. Check the host and port, and that it is running.",
    r"timed out|timeout": "The server did not answer in time. Check the host and port, or raise the time-out.",
    r"name or service not known|resolve host|translate host|name resolution|invalid server address|nodename nor": (
        "The host's name is unknown. Check its spelling."
    ),
    r"no route to host|network is unreachable": "The host cannot be reached. Check its address and the network.",
    r"mismatch|does not match host": "The TLS certificate is for another name. Give the host as the certificate does.",
    r"certificate has expired": "The server's TLS certificate has expired. Have it renewed.",
    r"certificate": "The server's TLS certificate is not trusted. Give that of the authority that signed it.",
    r"password|access denied|login failed": "The server refused the login or password. Correct them.",
    r"ssl|tls": "TLS could not be started. Check that the server offers it on this port.",
}
LOST = "The connection was lost before the end. Run again once the server is back."


def quoted(said: object, secret: str) -> str:
    """A library's or server's own words, on one line and without the secret."""
    text = str(said).replace(secret, "***") if secret else str(said)
    return " ".join(text.split())[:400].rstrip(".")


def advice_for(said: object, causes: Causes) -> str | None:
    fitting = (advice for pattern, advice in causes.items() if re.search(pattern, str(said), re.IGNORECASE))
    return next(fitting, None)


def failure_to_connect(said: object, secret: str, own_causes: Causes | None = None) -> AccessError:
    """`own_causes` are those of one kind of server, which are tried first."""
    advice = advice_for(said, own_causes or {}) or advice_for(said, _OF_ANY_SERVER)
    return AccessError(advice or "The connection failed. Check its settings.", quoted(said, secret))
