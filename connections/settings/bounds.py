"""The admin's bounds on what plans may do through a connection, as far as they are alike for all packages."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from collectorweb.declarations.base import Declaration
from connections.fulfilment import Action

MOST_OPERATIONS = 100_000


class Bounds(Declaration):
    allow_changes: bool = False
    """Lets plans change this system, within the bounds below. While it is off, nothing is written."""
    most_operations: Annotated[int, Field(ge=1, le=MOST_OPERATIONS)] = 500
    """A plan with more operations than this is not applied."""

    tabs: ClassVar = {"Changes": ["allow_changes", "most_operations"]}

    def why_forbidden(self, action: Action) -> str:
        """Why the bounds rule out a kind of operation. Empty if they allow it."""
        if not self.allow_changes:
            return "Changes are turned off on this connection. An admin can turn on `allow_changes`."
        return ""


EntryAction = Literal[
    "create", "set", "add", "remove", "add_member", "remove_member", "move", "disable", "enable", "delete"
]


class EntryBounds(Bounds):
    """For a system of accounts and groups."""

    allowed_operations: list[EntryAction] = ["disable", "enable", "add_member", "remove_member"]
    """The kinds of operation that plans may apply. Set, add and remove are those on an attribute's values."""

    tabs: ClassVar = {"Changes": ["allowed_operations"]}

    def why_forbidden(self, action: Action) -> str:
        if self.allow_changes and action.value not in self.allowed_operations:
            return f'The connection does not allow "{action.value}". An admin can add it to `allowed_operations`.'
        return super().why_forbidden(action)
