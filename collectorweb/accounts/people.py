"""What the app for single sign-on and second factors knows of a user. It adds its functions to the lists here."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.utils.module_loading import import_string


@dataclass(frozen=True)
class Provided:
    employee_id: str
    roles_follow_a_claim: bool


finders: list[str] = []
"""Functions that take a user, and give `Provided`, or None for a local account."""
unlockers: list[str] = []
"""Functions that take a user, and forget their wrong attempts."""


def provided_for(user: User) -> Provided | None:
    return next(filter(None, (import_string(path)(user) for path in finders)), None)


def employee_id_of(user: User) -> str:
    """To compare with the id of a person in the ledger. Empty if there is none."""
    provided = provided_for(user)
    return provided.employee_id if provided else ""
