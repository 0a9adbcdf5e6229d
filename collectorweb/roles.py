"""Who may do what. Every role can read lines, runs and reports; a viewer can do nothing else."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase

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


def roles_of(user: User | AnonymousUser) -> set[Role]:
    if not isinstance(user, User) or not user.is_active:
        return set()
    roles = {Role(name) for name in user.groups.filter(name__in=list(Role)).values_list("name", flat=True)}
    return set(ACTING_ROLES) if user.is_superuser or Role.ADMIN in roles else roles


def set_roles(user: User, *roles: Role) -> None:
    user.groups.set([Group.objects.get_or_create(name=role.value)[0] for role in roles])


def requires(*roles: Role) -> Callable[[View[Arguments]], View[Arguments]]:
    """Opens a view to people with one of these roles.

    If none is named, every role may read it, and all but a viewer may post to it. `requires(*Role)` lets a viewer post
    too, which is for a person's own account and for questions that store nothing.
    """

    def protect(view: View[Arguments]) -> View[Arguments]:
        @wraps(view)
        def protected(request: Request, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponseBase:
            allowed = set(roles or (Role if request.method in READING_METHODS else ACTING_ROLES))
            if not allowed & roles_of(request.user):
                raise PermissionDenied(f"This needs the role {' or '.join(sorted(allowed))}. Ask an admin for it.")
            return view(request, *args, **kwargs)

        return protected

    return protect


def template_context(request: HttpRequest) -> dict[str, Any]:
    """Lets a template ask `{% if "editor" in roles %}`, and `{% if may_act %}` for any role but the viewer's."""
    roles = roles_of(getattr(request, "user", AnonymousUser()))
    return {"roles": roles, "may_act": bool(roles & ACTING_ROLES)}
