"""The admin's bounds on what plans may do to a SCIM server."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from collectorweb.declarations.fields import Filled
from collectorweb.declarations.wording import did_you_mean
from connections.formats.scim_paths import NAME_ATTRIBUTES, AttributePath, Kind
from connections.fulfilment import Action
from connections.settings.bounds import EntryBounds

_Kinds = Literal["create", "set", "add", "remove", "add_member", "remove_member", "disable", "enable", "delete"]
MEMBERSHIPS = (Action.ADD_MEMBER, Action.REMOVE_MEMBER)
ON_VALUES = (Action.SET, Action.ADD, Action.REMOVE)


def _is_attribute(text: str) -> str:
    AttributePath.parse(text)
    return text.strip()


class ScimBounds(EntryBounds):
    allowed_operations: list[_Kinds] = ["disable", "enable", "add_member", "remove_member"]  # type: ignore[assignment]
    """The kinds of operation that plans may apply. Set, add and remove are those on an attribute's values."""
    allowed_attributes: list[Annotated[str, Filled, AfterValidator(_is_attribute)]] = []
    """Those that plans may write, such as title, name, emails or enterprise:department, each with all of its parts.
    If empty, none. A new user may always get a userName, an externalId and active."""
    change_groups: bool = Field(False, title="Change groups themselves")
    """Lets the allowed operations create, change and delete groups too. Memberships do not need it."""
    protected_users: list[Annotated[str, Filled]] = []
    """By userName, externalId or id. Plans change neither them nor their memberships. The login itself is protected."""
    protected_groups: list[Annotated[str, Filled]] = []
    """By displayName, externalId or id, such as the administrators. Their members, at any depth, are protected too."""

    tabs: ClassVar = {"Changes": ["allowed_attributes", "change_groups", "protected_users", "protected_groups"]}

    def why_out_of_bounds(self, action: Action, kind: Kind, attributes: Iterable[str]) -> str:
        """As far as the settings alone show. Empty if they allow it."""
        if reason := self.why_forbidden(action) or self.why_groups_are_closed(action, kind):
            return reason
        return next(filter(None, (self.why_not_writable(action, kind, name) for name in attributes)), "")

    def why_groups_are_closed(self, action: Action, kind: Kind) -> str:
        if kind == "Group" and action not in MEMBERSHIPS and not self.change_groups:
            return "The connection lets plans change only the members of groups. An admin can turn on `change_groups`."
        return ""

    def why_not_writable(self, action: Action, kind: Kind, attribute: str) -> str:
        if action not in (Action.CREATE, *ON_VALUES):
            return ""
        try:
            path = written_path(action, attribute)
        except ValueError as error:
            return str(error)
        is_free = action is Action.CREATE and path.is_core(NAME_ATTRIBUTES[kind], "externalId", "active")
        if is_free or any(AttributePath.parse(allowed).covers(path) for allowed in self.allowed_attributes):
            return ""
        hint = did_you_mean(attribute, self.allowed_attributes)
        return f'The connection does not let plans write "{path}".{hint} An admin can add it to `allowed_attributes`.'


def written_path(action: Action, attribute: str) -> AttributePath:
    """Raises `ValueError` for an attribute that this kind of operation cannot write, whatever the bounds."""
    path = AttributePath.parse(attribute)
    if action in ON_VALUES and path.is_core("active"):
        raise ValueError('"active" is changed by the operations disable and enable. Use those.')
    return path
