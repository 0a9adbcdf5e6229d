"""What the export and `apply` need to know of one kind of file."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db.models import QuerySet

from collectorweb.declarations.base import Declaration, Path
from collectorweb.declarations.wording import did_you_mean
from collectorweb.errors import Problem
from configuration.documents import Data, Invalid, canonical, validated
from configuration.references import PREFIX, path_of, variable_for
from configuration.schemas import Schema, schema_of
from lines.components.document import to_yaml

SOMEONE = "someone"
"""The editor of a thing that keeps no author."""


@dataclass
class Step:
    """The writing or removal of one thing."""

    name: str
    document: Data
    """As its file has it. For a removal, as it is stored."""
    publisher: User | None
    """In whose name lines are published. None is the command line."""
    changing: Collection[str]
    """All the things that this apply writes, by their `Kind.key_of`."""
    before: Data | None = None
    """What was stored, as far as it was `compared`."""
    secrets: dict[str, str] = field(default_factory=dict)
    """The values behind the document's references, by their places."""
    warnings: list[str] = field(default_factory=list)


class Kind(ABC):
    """A kind of thing that has one file each. Its methods raise `Explained`, and `write` touches only the database."""

    key: ClassVar[str]
    """Tells it from the other kinds, also in what is stored."""
    label: ClassVar[str]
    """What a page calls all of the kind."""
    noun: ClassVar[str]
    """What stands before a thing's name in a message."""
    folder: ClassVar[str] = ""
    """Without one there is a single file, named by `key`, and the one thing's name is empty."""
    suffix: ClassVar[str] = ""
    """What stands between a file's name and `.yaml`."""
    name_setting: ClassVar[str] = "name"
    declaration: ClassVar[type[Declaration]]
    models: ClassVar[tuple[str, ...]]
    """Those whose rows these files stand for, as `app.Model`."""
    removal: ClassVar[str] = "Delete"
    """The verb for what `remove` does."""
    can_be_edited: ClassVar[bool] = True
    """False for what is in an export only because other things need it."""
    conflict: ClassVar[str] = "Does it name a line that has no file in lines?"
    """The likely cause if the thing ends up otherwise than its file says."""
    affects_checks: ClassVar[bool] = False
    secrets_within: ClassVar[Path] = ("settings",)
    """The part of a document from which the places of secrets count."""

    # Reading the installation

    def names(self) -> Iterable[str]:
        """Those that an export asks for."""
        return [""]

    @abstractmethod
    def stored(self, name: str) -> Data | None:
        """The thing as `read` would give its file."""

    def is_blank(self, document: Data) -> bool:
        """Whether it says only what holds without it, as an empty list does. An export has no file for that."""
        return False

    def present(self, name: str) -> Data | None:
        document = self.stored(name)
        return None if document is None or self.is_blank(document) else document

    def compared(self, stored: Data, wanted: Data, described: Collection[str]) -> Data:
        """What is stored, without what a file need not mention. `described` has the `key_of` of all with a file."""
        return stored

    def digest(self, document: Data) -> str:
        """It differs after an edit in the browser."""
        return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:24]

    def users(self) -> Iterable[User]:
        """Those whom the stored things name."""
        return ()

    # Reading a file

    def read(self, data: Data) -> Data:
        """The canonical document of a file, in which every value is text. It asks nothing of the installation."""
        return dict(canonical(validated(self.declaration, data)))

    def name_of(self, document: Data) -> str:
        return str(document.get(self.name_setting, "")) if self.folder else ""

    def text(self, document: Data) -> str:
        return to_yaml(document)

    @property
    def schema_name(self) -> str:
        return self.key

    def schema(self) -> Schema:
        return schema_of(self.declaration)

    # Changing the installation

    def rows(self, name: str) -> QuerySet[Any] | None:
        """Those to lock, so that nobody changes the thing between the look at it and the change."""
        return None

    def editor(self, name: str) -> str:
        """Who last changed it in the browser or by the API. Empty if a command or a release did."""
        return SOMEONE if self.can_be_edited else ""

    def work_at_risk(self, name: str, document: Data) -> str:
        """A sentence on what writing would overwrite that no export holds, such as a draft."""
        return ""

    def in_order(self, documents: Mapping[str, Data]) -> Iterable[str]:
        return sorted(documents)

    def reserve(self, step: Step) -> None:
        """Comes before any `write`, for things to which earlier kinds refer."""

    @abstractmethod
    def write(self, step: Step) -> None: ...

    def finish(self, step: Step) -> None:
        """Comes after every `write` and `remove`, for what only the whole can show or settle."""

    def faults_of_the_unchanged(self, changing: Collection[str]) -> Iterable[str]:
        """Comes last: what the changes to other things have broken. `changing` has their `key_of`."""
        return ()

    def is_removable(self, name: str) -> bool:
        """False for history, and for what is as removed as it can be."""
        return self.can_be_edited

    def why_kept(self, name: str) -> str:
        """What stands in the way of removing it, at the moment at which it would be."""
        return ""

    def remove(self, step: Step) -> None:
        raise NotImplementedError

    # Secrets

    def stored_secrets(self, name: str) -> dict[str, str]:
        """By their places."""
        return {}

    def secret_places(self, document: Data) -> list[str]:
        """Where it refers to a stored secret."""
        return []

    def address(self, document: Data) -> object:
        """All that decides who gets to see its secrets."""
        return None

    def stand_in_secret(self, document: Data, place: str) -> str:
        """For one that is missing, so that the other errors are found too. It is never committed."""
        return "missing"

    def variable(self, name: str, place: str) -> str:
        return variable_for(self.key, name, place)

    def references(self, name: str, places: Iterable[str]) -> dict[str, str]:
        return {place: PREFIX + self.variable(name, place) for place in places}

    def require_references(self, name: str, found: Mapping[str, object]) -> None:
        """`found` is what stands in a file at the places for secrets. No message may repeat it."""
        problems = [
            Problem(
                f"A file holds no secret. Write {reference} here, and give the secret in that environment variable.",
                (*self.secrets_within, *path_of(place)),
            )
            for place, reference in self.references(name, found).items()
            if found[place] != reference
        ]
        if problems:
            raise Invalid(problems)

    # Words

    def key_of(self, name: str) -> str:
        return f"{self.key}/{name}"

    def title(self, name: str) -> str:
        return f'{self.noun} "{name}"' if self.folder else self.noun


def rows_named(rows: QuerySet[Any], column: str, names: list[str], noun: str, *path: str | int) -> list[Any]:
    """The rows that the setting at `path` names. Raises `Invalid` for those that are not there."""
    found = {getattr(row, column): row for row in rows.filter(**{f"{column}__in": names})}
    if unknown := [name for name in names if name not in found]:
        known = list(rows.values_list(column, flat=True))
        raise Invalid(
            Problem(f'There is no {noun} "{name}".{did_you_mean(name, known) or " Add its file."}', path)
            for name in unknown
        )
    return [found[name] for name in names]


def users_named(names: list[str], *path: str | int) -> list[User]:
    return rows_named(User.objects.all(), "username", names, "user", *path)
