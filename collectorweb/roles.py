"""Who may do what. Every role can read the lines, runs and reports in its sight; a viewer can do nothing else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum, StrEnum, auto
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponseBase

from collectorweb.models import Membership, Silo, Team

Arguments = ParamSpec("Arguments")
View = Callable[Concatenate["Request", Arguments], HttpResponseBase]


class Role(StrEnum):
    """The value is the name of the role's group."""

    VIEWER = "viewer"
    REVIEWER = "reviewer"
    EDITOR = "editor"
    ADMIN = "admin"


ACTING_ROLES = frozenset(Role) - {Role.VIEWER}
"""Those that change or decide something. An admin has them all."""
READING_METHODS = ("GET", "HEAD", "OPTIONS")


class Request(HttpRequest):
    """The request that a view behind `requires` gets."""

    user: User


class Scope(Enum):
    ANY_TEAM = auto()
    """The request names no one thing. The view must then ask `require_role` about each thing that it changes."""
    NOT_FOUND = auto()
    """It names something that is hidden or not there, which only a view with `in_any_team` may go on to create."""


Place = int | Scope | None
"""Where a role is to count: in the team with this id, or else outside teams."""
_place: ContextVar[Place] = ContextVar("place", default=None)


@contextmanager
def acting_in(place: Place) -> Iterator[None]:
    before = _place.set(place)
    try:
        yield
    finally:
        _place.reset(before)


def current_place() -> Place:
    return _place.get()


def roles_of(user: User | AnonymousUser) -> set[Role]:
    """In the team of the thing that the request's address names, or else outside teams."""
    return roles_in(user, current_place())


def roles_in(user: User | AnonymousUser, place: Place) -> set[Role]:
    """An admin of the installation has every role everywhere. Anyone else with a role may read what is in sight."""
    if not isinstance(user, User) or not user.is_active:
        return set()
    outside = {Role(name) for name in user.groups.filter(name__in=list(Role)).values_list("name", flat=True)}
    if user.is_superuser or Role.ADMIN in outside:
        return set(ACTING_ROLES)
    if outside and place is None:
        return outside
    held = list(Membership._base_manager.filter(user=user).values_list("team", "role"))
    roles = {Role(role) for team, role in held if place in (team, Scope.ANY_TEAM)}
    if Role.ADMIN in roles:
        roles = set(ACTING_ROLES)
    if place is Scope.ANY_TEAM:
        roles = (roles - {Role.ADMIN}) | outside
    return roles or ({Role.VIEWER} if held or outside else set())


def is_admin(user: User | AnonymousUser) -> bool:
    """Of the whole installation."""
    if not isinstance(user, User) or not user.is_active:
        return False
    return user.is_superuser or user.groups.filter(name=Role.ADMIN).exists()


def require_role(user: User | None, team_id: int | None, *roles: Role) -> None:
    """Raises `PermissionDenied` unless they hold one of these in that team. No user stands for the command line."""
    if user is not None:
        _require(user, team_id, set(roles or ACTING_ROLES))


def require_role_for_silo(user: User | None, silo: str, *roles: Role) -> None:
    """For code that a view with `in_any_team` may call. Any other caller was checked already, or needs no role."""
    if current_place() is Scope.ANY_TEAM:
        require_role(user, Silo.team_id_of(silo), *roles)


def _require(user: User, place: Place, allowed: set[Role]) -> None:
    if allowed & roles_in(user, place):
        return
    where = ""
    if isinstance(place, int):
        where = f" in the team {Team.objects.filter(pk=place).first() or 'that this belongs to'}"
    elif place is None and Membership._base_manager.filter(user=user.pk).exists():
        where = " outside your teams"
    raise PermissionDenied(f"This needs the role {' or '.join(sorted(allowed))}{where}. Ask an admin for it.")


def set_roles(user: User, *roles: Role) -> None:
    """Those outside teams. Groups that are no role stay."""
    others = user.groups.exclude(name__in=list(Role))
    user.groups.set([*others, *(Group.objects.get_or_create(name=role.value)[0] for role in roles)])


@transaction.atomic
def set_team_roles(user: User, held: Iterable[tuple[Team, Role]], origin: Membership.Origin) -> bool:
    """Replaces all the person's roles in teams that have this origin. Says whether anything changed."""
    stored = Membership._base_manager.filter(user=user, origin=origin)
    before, wanted = {(each.team_id, each.role): each for each in stored}, {(team.pk, role) for team, role in held}
    stored.filter(pk__in=[each.pk for key, each in before.items() if key not in wanted]).delete()
    new = [Membership(user=user, team_id=team, role=role, origin=origin) for team, role in wanted - before.keys()]
    Membership._base_manager.bulk_create(new, ignore_conflicts=True)
    return wanted != before.keys()


def requires(*roles: Role, in_any_team: bool = False) -> Callable[[View[Arguments]], View[Arguments]]:
    """Opens a view to people with one of these roles.

    If none is named, every role may read it, and all but a viewer may post to it. `requires(*Role)` lets a viewer post
    too, which is for a person's own account and for questions that store nothing.

    The role must be held in the team of what the address names (`Bounded.route_start`), or else outside teams.
    `in_any_team` is for a view whose address names nothing, and which calls `require_role` for what it changes.
    """

    def protect(view: View[Arguments]) -> View[Arguments]:
        @wraps(view)
        def protected(request: Request, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponseBase:
            allowed = set(roles or (Role if request.method in READING_METHODS else ACTING_ROLES))
            place = _place.get()
            if in_any_team and place in (None, Scope.NOT_FOUND):
                place = Scope.ANY_TEAM
            if place is Scope.NOT_FOUND:
                raise Http404
            with acting_in(place):
                _require(request.user, place, allowed)
                return view(request, *args, **kwargs)

        return protected

    return protect


def template_context(request: HttpRequest) -> dict[str, Any]:
    """Lets a template ask `{% if "editor" in roles %}`, and `{% if may_act %}` for any role but the viewer's.

    A team's admin is `"admin" in roles` on that team's pages, so a link to the installation's settings asks `is_admin`.
    """
    user = getattr(request, "user", AnonymousUser())
    roles = roles_of(user)
    whole = Role.ADMIN in roles and (not isinstance(_place.get(), int) or is_admin(user))
    return {"roles": roles, "may_act": bool(roles & ACTING_ROLES), "is_admin": whole}
