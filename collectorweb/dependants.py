"""What depends on what, and what a change would stop.

Nothing here predicts the effect of a kind of change. The change is made in a transaction, each app says what can run
before and after it (`registry.dependants`), and it is taken back unless that very list of stops was confirmed:

    with asking_first(request.POST.get("confirm", "")):
        destination.delete()
    messages.success(request, "Deleted.")

A view lets `WouldStop` pass. It becomes a page that asks and sends the form again, or the API's answer 409.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection, transaction
from django.utils.module_loading import import_string

from collectorweb import registry, sight
from collectorweb.declarations.fields import Kind
from collectorweb.declarations.wording import counted, listed
from collectorweb.errors import Explained
from collectorweb.sight import seeing_every_team

_ONE_CHANGE_AT_A_TIME = 0x636F6C6C
"""The number of a PostgreSQL advisory lock. SQLite has only one writer anyway."""


@dataclass(frozen=True)
class Remedy:
    """A page on which people with this role can remove an obstacle."""

    label: str
    url: str
    role: str


@dataclass(frozen=True)
class Obstacle:
    message: str
    """Why something cannot run, and what to do."""
    remedies: tuple[Remedy, ...] = ()


@dataclass(frozen=True)
class Dependant:
    """Something that is meant to run, such as a line or a schedule."""

    kind: str
    id: str
    """Tells it from the others of its kind."""
    name: str
    url: str
    obstacles: Sequence[Obstacle] = ()
    """It can run if there are none."""

    def __str__(self) -> str:
        return " ".join([f'The {self.kind} "{self.name}" cannot run.', *(each.message for each in self.obstacles)])


@dataclass(frozen=True)
class Use:
    """A place that names a connection, a destination or a line, whether or not it can run."""

    kind: Kind
    used: str
    """The name of what is used."""
    name: str
    """Of the user, as `url` is."""
    url: str
    how: str


class WouldStop(Explained):
    """A change was taken back, because what it stops had not been confirmed."""

    code = "would_stop"

    def __init__(self, stopped: Sequence[Dependant], confirmed: str) -> None:
        names = listed(f'{each.kind} "{each.name}"' for each in stopped)
        super().__init__(f"Nothing was changed, because this would stop: {names}. Confirm it to go on.")
        self.stopped = stopped
        self.confirmation = _confirmation_of(stopped)
        self.list_has_changed = bool(confirmed)

    @property
    def counted(self) -> str:
        kinds = Counter(each.kind for each in self.stopped)
        return " and ".join(counted(number, kind) for kind, number in kinds.items())


def all_dependants() -> list[Dependant]:
    return [each for path in registry.dependants for each in import_string(path)()]


def uses_of(kind: Kind) -> dict[str, list[Use]]:
    """By the name of what is used. That of a connection is in lower case."""
    found: dict[str, list[Use]] = defaultdict(list)
    for path in registry.uses:
        for use in import_string(path)():
            if use.kind is kind:
                found[use.used.lower() if kind is Kind.CONNECTION else use.used].append(use)
    return found


@seeing_every_team()
def able_to_run() -> set[tuple[str, str]]:
    return {(each.kind, each.id) for each in all_dependants() if not each.obstacles}


def stopped_since(could_run: set[tuple[str, str]]) -> list[Dependant]:
    """Those of an earlier `able_to_run()` that are still meant to run, and no longer can.

    Those of other teams are among them, but without their names.
    """
    with seeing_every_team():
        stopped = [each for each in all_dependants() if each.obstacles and (each.kind, each.id) in could_run]
    if not stopped or sight.current().teams is None:
        return stopped
    in_sight = {(each.kind, each.id): each for each in all_dependants() if each.obstacles}
    nameless = [Obstacle("Ask an admin which it is.")]
    return [
        in_sight.get((each.kind, each.id)) or Dependant(each.kind, f"#{place}", "of another team", "", nameless)
        for place, each in enumerate(stopped, 1)
    ]


@contextmanager
def noting_stops() -> Iterator[list[Dependant]]:
    """A transaction. Once it has ended, the list holds what could run before it and no longer can."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Two changes may each be harmless, and stop a line together.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_ONE_CHANGE_AT_A_TIME])
        could_run = able_to_run()
        stopped: list[Dependant] = []
        yield stopped
        stopped += stopped_since(could_run)


@contextmanager
def asking_first(confirmed: str) -> Iterator[list[Dependant]]:
    """As `noting_stops`, but raises `WouldStop` and changes nothing unless `confirmed` is its `confirmation`."""
    with transaction.atomic():
        with noting_stops() as stopped:
            yield stopped
        if stopped and confirmed != _confirmation_of(stopped):
            raise WouldStop(stopped, confirmed)


def _confirmation_of(stopped: Iterable[Dependant]) -> str:
    entries = sorted([each.kind, each.id, *(obstacle.message for obstacle in each.obstacles)] for each in stopped)
    return hashlib.sha256(json.dumps(entries).encode()).hexdigest()[:16]
