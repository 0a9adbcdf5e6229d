"""Puts what a command does down to the command line."""

import getpass
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from collectorweb.audit.origins import Origin
from collectorweb.audit.recording import record
from collectorweb.audit.routes import KEEPS_RUNNING, Noted, declared
from collectorweb.audit.watching import watching
from collectorweb.models.audit import Way


@contextmanager
def audited_command(name: str, options: Mapping[str, object]) -> Iterator[None]:
    """Its arguments are not kept, as one may be a secret."""
    entry = declared("COMMANDS").get(name)
    if entry == KEEPS_RUNNING:
        yield
        return
    with watching(Origin(Way.COMMAND, command=name + _account())):
        yield
        if isinstance(entry, Noted):
            record(entry.kind, entry.action, entry.subject_from(options) if entry.subject else "")


def _account() -> str:
    try:
        return f", as {getpass.getuser()}"
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
