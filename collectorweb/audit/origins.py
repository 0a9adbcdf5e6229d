"""Who is behind the running code, and by which way they came."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.http import HttpRequest

from collectorweb.models.audit import AuditKind, Way


@dataclass
class Origin:
    way: Way
    request: HttpRequest | None = None
    command: str = ""
    recorded: set[AuditKind] = field(default_factory=set)
    comparisons: dict[object, Callable[[str | None], None]] | None = None
    """What is left to do at the end for each watched row. None outside a request or a command."""

    @property
    def user(self) -> User | None:
        """Asked for late, since the API learns who is calling only inside the view."""
        user = getattr(self.request, "user", None)
        return user if user is not None and user.is_authenticated else None

    @property
    def source(self) -> str:
        """The network address and any token's name, or the command and the machine's account that ran it."""
        if self.request is None:
            return self.command
        address, token = self.request.META.get("REMOTE_ADDR", ""), getattr(self.request, "auth", None)
        return f'{address}, token "{token}"' if token else str(address)


_current: ContextVar[Origin | None] = ContextVar("origin", default=None)


def current() -> Origin:
    return _current.get() or Origin(Way.SYSTEM)


@contextmanager
def coming_from(origin: Origin) -> Iterator[Origin]:
    before = _current.set(origin)
    try:
        yield origin
    finally:
        _current.reset(before)
