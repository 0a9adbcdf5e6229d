"""What a person sees, and what a team's lines and destinations do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.contrib.auth.models import AnonymousUser, User
from django.utils.module_loading import import_string

from collectorweb import sight
from collectorweb.errors import Refused
from collectorweb.models import Membership, Silo, Team
from collectorweb.roles import is_admin
from collectorweb.sight import EVERYTHING, Sight, seeing

NARROWED = "This leaves out the silos of other teams, and so may lack records and the links that lead to them."


@seeing(EVERYTHING)
def sight_of(user: User | AnonymousUser) -> Sight:
    hidden = frozenset(name for path in sight.hidden_attribute_finders for name in import_string(path)(user))
    return Sight(_teams_seen_by(user), hidden)


def teams_seen_from(team_id: int | None) -> frozenset[int] | None:
    """For what belongs to this team, or to none. All who see it may see what it reads."""
    return _unless_all({team_id} if team_id else set(), _every_team())


@contextmanager
def seeing_from(team_id: int | None) -> Iterator[None]:
    """Sees as a line of this team does. Sensitive values stay hidden."""
    with seeing(replace(sight.current(), teams=teams_seen_from(team_id))):
        yield


def ledger_is_narrowed() -> bool:
    """Whether some silo is beyond the present sight."""
    return bool(hidden_silos())


def require_whole_ledger(subject: str) -> None:
    """For a change to something that is applied to every silo, whoever made it."""
    if ledger_is_narrowed():
        why = f"{subject} reads every silo, and some belong to teams that you are not in."
        raise Refused(f"{why} Ask an admin, or someone who sees every team.", "permission_denied")


def hidden_silos() -> frozenset[str]:
    present = sight.current()
    if present.teams is None:
        return frozenset()
    if "silos" not in present.remembered:
        present.remembered["silos"] = frozenset(Silo.beyond(present.teams).values_list("name", flat=True))
    return frozenset(present.remembered["silos"])


def _teams_seen_by(user: User | AnonymousUser) -> frozenset[int] | None:
    every = _every_team()
    if not every or is_admin(user):
        return None
    if not isinstance(user, User) or not user.is_active:
        return frozenset()
    return _unless_all(set(Membership.objects.filter(user=user).values_list("team", flat=True)), every)


def _every_team() -> dict[int, bool]:
    return dict(Team._base_manager.order_by().values_list("pk", "sees_every_team"))


def _unless_all(own: set[int], every: dict[int, bool]) -> frozenset[int] | None:
    return None if not every or any(every.get(team) for team in own) else frozenset(own)
