"""What a connection package declares and does."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from collectorweb.declarations.base import Declaration, Path, describe, kind_of
from collectorweb.declarations.fields import Kind, environment_variable
from connections.choices import Choices
from connections.errors import AccessError
from connections.files import FileStore
from connections.fulfilment import Action, Fulfiller, Operation, Outcome, Reversal
from connections.tables import Change, Naming, Reading, Table

_OWN_VARIABLES = ("COLLECTOR_MASTER_KEY", "SECRET_KEY", "DATABASE_URL")
_Package = TypeVar("_Package", covariant=True)


@dataclass(frozen=True)
class Write(Generic[_Package]):
    """A change to one table of one connection."""

    package: _Package
    dataset: str
    change: Change
    naming_failures: Naming


class Package(Declaration):
    """A kind of connection. It knows its tables by their dataset names, without the connection's identifier."""

    key: ClassVar[str]
    icon: ClassVar[str] = "plug"
    """The name of a Bootstrap icon."""
    fulfills: ClassVar[bool] = True
    has_tables: ClassVar[bool] = True
    picked: ClassVar[dict[str, str]] = {}
    """The settings, at any depth, that can be picked from the server's own list, each with its button's words."""

    @classmethod
    def secret_names(cls) -> list[str]:
        """Those at the top of the settings."""
        return [name for name, field in cls.model_fields.items() if kind_of(field) is Kind.SECRET]

    def resolved(self) -> Self:
        """A copy in which each `env:NAME`, at any depth, is that variable's value."""
        resolved = self
        for setting in self.settings():
            if setting.kind is Kind.SECRET and (variable := environment_variable(setting.text)):
                name = describe(setting.path)
                if variable in _OWN_VARIABLES:
                    raise AccessError(f"{variable} is Collectorweb's own secret. Name another variable in `{name}`.")
                if not os.environ.get(variable):
                    raise AccessError(
                        f"The environment variable {variable}, which `{name}` names, is not set. "
                        "Set it for the server and for every worker."
                    )
                resolved = _replaced(resolved, setting.path, os.environ[variable])
        return resolved

    @abstractmethod
    def place(self) -> str:
        """Where the data is, for a list of connections."""

    @abstractmethod
    def reach(self) -> str:
        """Makes sure that the place is there, and says what was found."""

    @classmethod
    def settings_to_reach(cls, data: dict[str, Any], path: Path) -> dict[str, Any]:
        """Of a form that is being filled in, valid settings with which to ask for the choices of the one at `path`."""
        return data

    def choices(self, setting: str) -> Choices:
        """What the server offers for one of `picked`."""
        raise NotImplementedError

    def datasets(self) -> list[str]:
        """The tables that exist."""
        return []

    def read(self, dataset: str, reading: Reading) -> Table:
        """Opens one of `datasets`."""
        raise NotImplementedError

    def check_readable(self, dataset: str) -> None:
        """Refuses a table that the settings rule out. It contacts no server."""

    def check_writable(self, dataset: str) -> None:
        """Refuses a table that the settings do not let lines write. It contacts no server."""
        raise NotImplementedError

    def write(self, dataset: str, change: Change) -> None:
        """Applies all of the change, or none of it. `update` changes the rows that it finds, and adds none."""
        raise NotImplementedError

    def destination(self, dataset: str) -> str:
        """Names the database or file that holds a table, alike for all connections to it. It contacts no server.

        A run's changes to one destination are written together. With no name, the connection is the destination.
        """
        return ""

    @classmethod
    def write_together(cls, writes: Sequence[Write[Self]]) -> None:
        """Applies a run's changes to one destination, which come with the deletes first. If it can, all or none."""
        for write in writes:
            with write.naming_failures():
                write.package.write(write.dataset, write.change)

    def check_fulfillable(self, action: Action) -> None:
        """Refuses a kind of operation that the settings do not let plans apply. It contacts no server."""
        raise AccessError(f"Plans cannot change {self.title()} connections. Choose another connection.")

    def system(self) -> str:
        """Names what plans change. A plan is applied only while this is as it was planned. It contacts no server."""
        return self.place()

    def fulfiller(self) -> Fulfiller:
        """Signs in. The caller closes it."""
        raise NotImplementedError

    def reversal(self, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
        """What undoes operations that were applied in this order. It contacts no server."""
        raise NotImplementedError

    def folder(self) -> FileStore:
        raise AccessError("It has tables, not files. Use a `connection_source` or `connection_target` with it.")


def require_listed(dataset: str, datasets: Sequence[str]) -> None:
    """For a package whose tables are those that the admin lists."""
    if dataset not in datasets:
        raise AccessError(f'"{dataset}" is not one of its tables. Correct the name, or ask an admin to list it.')


def _replaced(value: Any, path: Path, text: str) -> Any:
    """A copy of a declaration, list or dict, with `text` at `path`."""
    if not path:
        return text
    if isinstance(value, Declaration):
        name = next(name for name, field in type(value).model_fields.items() if (field.alias or name) == path[0])
        return value.model_copy(update={name: _replaced(getattr(value, name), path[1:], text)})
    copy = value.copy()
    copy[path[0]] = _replaced(value[path[0]], path[1:], text)
    return copy
