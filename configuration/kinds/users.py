"""The users whom other files name. Who may sign in, and with which roles, is each installation's own affair."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from django.contrib.auth.models import User
from pydantic import StringConstraints

from collectorweb.declarations.fields import Filled
from configuration.documents import FORMAT, Data, Document, invalid
from configuration.kinds.base import Kind, Step


class UserFile(Document, title="User"):
    """Someone whom another file names. A missing account is made, with no password and no role."""

    name: Annotated[str, Filled, StringConstraints(max_length=150, pattern=r"^[\w.@+-]+$")]
    """The user name."""


class Users(Kind):
    key = "user"
    label = "Users whom these name"
    noun = "user"
    folder = "users"
    declaration = UserFile
    models = ("auth.User",)
    can_be_edited = False

    def __init__(self, naming_kinds: Sequence[Kind]) -> None:
        self._naming_kinds = naming_kinds

    def names(self) -> Iterable[str]:
        return {user.username for kind in self._naming_kinds for user in kind.users()}

    def stored(self, name: str) -> Data | None:
        return {"format": FORMAT, "name": name} if User.objects.filter(username=name).exists() else None

    def write(self, step: Step) -> None:
        if twin := User.objects.filter(username__iexact=step.name).first():
            raise invalid(f'There is already a user "{twin}". Write the name in the same letter case.', "name")
        User.objects.create_user(step.name)
        step.warnings.append("The account has no password and no role until an admin gives them.")
