"""The users whom other files name. Passwords, and roles outside teams, are each installation's own affair."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated, Self

from django.contrib.auth.models import User
from pydantic import StringConstraints, field_validator, model_validator

from collectorweb.declarations.fields import Filled
from configuration.documents import FORMAT, Data, Document, invalid
from configuration.kinds.base import Kind, Step
from signin.models import ProvidedAccount


class UserFile(Document, title="User"):
    """Someone whom another file names. A missing account is made, with no password. No account is ever changed."""

    name: Annotated[str, Filled, StringConstraints(max_length=150)]
    """The user name."""
    issuer: Annotated[str, StringConstraints(max_length=500)] = ""
    """For single sign-on: the provider that knows the person."""
    subject: Annotated[str, StringConstraints(max_length=255)] = ""
    """For single sign-on: the id by which it knows them."""

    @field_validator("name")
    @classmethod
    def _is_username(cls, name: str) -> str:
        if not re.match(User.username_validator.regex, name) or User.normalize_username(name) != name:
            raise ValueError("A user name has letters, digits and @ . + - _ only.")
        return name

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if bool(self.issuer) != bool(self.subject):
            raise ValueError("Give both `issuer` and `subject`, or neither.")
        return self


class Users(Kind):
    key = "user"
    label = "Users whom the files name"
    noun = "user"
    folder = "users"
    declaration = UserFile
    models = ("auth.User", "signin.ProvidedAccount")
    can_be_edited = False

    def __init__(self, naming_kinds: Sequence[Kind]) -> None:
        self._naming_kinds = naming_kinds

    def names(self) -> Iterable[str]:
        return {user.username for kind in self._naming_kinds for user in kind.users()}

    def stored(self, name: str) -> Data | None:
        if not User.objects.filter(username=name).exists():
            return None
        account = ProvidedAccount.objects.filter(user__username=name).first()
        identity = {"issuer": account.issuer, "subject": account.subject} if account else {}
        return {"format": FORMAT, "name": name} | identity

    def compared(self, stored: Data, wanted: Data, described: Collection[str]) -> Data:
        """A file with only a name fits whoever has it here."""
        return stored if "issuer" in wanted else {"format": FORMAT, "name": stored["name"]}

    def write(self, step: Step) -> None:
        identity = {name: step.document[name] for name in ("issuer", "subject") if name in step.document}
        if twin := User.objects.filter(username__iexact=step.name).first():
            if twin.username != step.name:
                raise invalid(f'There is already a user "{twin}". Write the name in the same letter case.', "name")
            message = (
                "Here this name belongs to another account. If it is the same person, leave out issuer and subject."
            )
            raise invalid(message, "subject")
        if identity and (known := ProvidedAccount.objects.filter(**identity).first()):
            raise invalid(f'Here this person is the user "{known.user}". Use that name in every file.', "name")
        user = User.objects.create_user(step.name)
        if identity:
            ProvidedAccount.objects.create(user=user, **identity)
        else:
            step.warnings.append("The account has no password, and no role outside teams, until an admin gives them.")
