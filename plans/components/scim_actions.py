"""What a SCIM target can do with each record's user or group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, field_validator

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Filled, Macro
from connections.formats.scim_paths import BY_PREFIX, NAME_ATTRIBUTES, Key, Kind
from connections.fulfilment import Action, Values, Wish
from connections.settings.scim_bounds import written_path
from plans.components.actions import ConditionalAction, Given

FindBy = Literal["name", "externalId", "id"]


def key_of(kind: Kind, find_by: FindBy, value: str) -> str:
    return str(Key(kind, NAME_ATTRIBUTES[kind] if find_by == "name" else find_by, value.strip()))


@dataclass(frozen=True)
class Subject:
    """The record's own user or group."""

    key: str
    if_missing: str

    def wish(self, action: Action, values: Values) -> Wish:
        return Wish(action, self.key, values, details={"if_missing": self.if_missing})

    def as_member(self, action: Action, group: str, **details: Any) -> Wish:
        return Wish(action, group, member=self.key, details={"if_missing": self.if_missing, **details})


class ScimAction(ConditionalAction):
    kind: ClassVar[Action]
    is_for_groups_too: ClassVar[bool] = False

    def macros(self) -> dict[Path, str]:
        return {}

    def wishes(self, subject: Subject, given: Given) -> Iterator[Wish]:
        yield subject.wish(self.kind, {})


class WithValues(ScimAction):
    values: Annotated[dict[str, Macro], Field(min_length=1)]
    """By attribute, such as title, name.familyName, enterprise:department, roles or emails[type eq "work"].value. A
    macro that gives a list gives several values."""

    is_for_groups_too: ClassVar = True

    @field_validator("values")
    @classmethod
    def _can_be_written(cls, values: dict[str, str]) -> dict[str, str]:
        if len({str(written_path(cls.kind, name)).lower() for name in values}) < len(values):
            raise ValueError("An attribute is there twice, in two spellings. Remove one.")
        return values

    def macros(self) -> dict[Path, str]:
        return {("values", name): text for name, text in self.values.items()}

    def wishes(self, subject: Subject, given: Given) -> Iterator[Wish]:
        if values := self._filled_values(given):
            yield subject.wish(self.kind, values)

    def _filled_values(self, given: Given) -> Values:
        return {name: given["values", name] for name in self.values if given["values", name]}


class Create(WithValues, title="Create"):
    """Creates it if it is not there. One that is there is left as it is: add a `set` to keep it up to date."""

    action: Literal["create"]
    values: dict[str, Macro] = {}
    """Its first values besides the one that finds it, such as active, externalId, name.familyName or
    emails[type eq "work"].value."""

    kind: ClassVar = Action.CREATE

    def wishes(self, subject: Subject, given: Given) -> Iterator[Wish]:
        yield subject.wish(self.kind, self._filled_values(given))


class Set(WithValues, title="Set values"):
    """Makes attributes have exactly these values."""

    action: Literal["set"]
    when_empty: Literal["keep", "clear"] = "keep"
    """When a macro gives no value: keep what the server has, or remove it."""

    kind: ClassVar = Action.SET

    def _filled_values(self, given: Given) -> Values:
        every = {name: given["values", name] for name in self.values}
        return every if self.when_empty == "clear" else super()._filled_values(given)


class Add(WithValues, title="Add values"):
    """Adds values to lists such as roles or entitlements, which keep their others."""

    action: Literal["add"]

    kind: ClassVar = Action.ADD


class Remove(WithValues, title="Remove values"):
    """Removes values from lists such as roles or entitlements, which keep their others."""

    action: Literal["remove"]

    kind: ClassVar = Action.REMOVE


class OnGroups(ScimAction):
    groups: Annotated[list[Annotated[Macro, Filled]], Field(min_length=1)]
    """Each gives a group, such as Treasury, or a list of them, such as {dataset.teams}."""
    find_groups_by: FindBy = "name"
    """What those values are. A group's name is its displayName."""

    def macros(self) -> dict[Path, str]:
        return {("groups", at): text for at, text in enumerate(self.groups)}

    def group_keys(self, given: Given) -> list[str]:
        names = (name for at in range(len(self.groups)) for name in given["groups", at])
        return list(dict.fromkeys(key_of("Group", self.find_groups_by, name) for name in names))

    def wishes(self, subject: Subject, given: Given) -> Iterator[Wish]:
        return (subject.as_member(self.kind, group) for group in self.group_keys(given))


class JoinGroups(OnGroups, title="Join groups"):
    """Adds the user to groups, which keep their other members."""

    action: Literal["join_groups"]

    kind: ClassVar = Action.ADD_MEMBER


class LeaveGroups(OnGroups, title="Leave groups"):
    """Removes the user from groups, which keep their other members."""

    action: Literal["leave_groups"]

    kind: ClassVar = Action.REMOVE_MEMBER


class LeaveOtherGroups(OnGroups, title="Leave all other groups"):
    """Removes the user from every group, but for those named here and those that this target has the user join."""

    action: Literal["leave_other_groups"]
    groups: list[Annotated[Macro, Filled]] = Field([], title="Groups to stay in")
    """Each gives a group that the user does not leave, or a list of them."""
    starting_with: str = ""
    """Only the groups whose names start with this are left, such as Team. Letter case does not count."""

    kind: ClassVar = Action.REMOVE_MEMBER

    def wishes(self, subject: Subject, given: Given) -> Iterator[Wish]:
        groups = str(Key("Group", BY_PREFIX, self.starting_with))
        yield subject.as_member(self.kind, groups, all_but=self.group_keys(given))


class Disable(ScimAction, title="Disable"):
    """Sets the user's `active` to false."""

    action: Literal["disable"]

    kind: ClassVar = Action.DISABLE


class Enable(ScimAction, title="Enable"):
    """Sets the user's `active` to true."""

    action: Literal["enable"]

    kind: ClassVar = Action.ENABLE


class Delete(ScimAction, title="Delete"):
    """Deletes it, last of all. This cannot be undone."""

    action: Literal["delete"]

    kind: ClassVar = Action.DELETE
    is_for_groups_too: ClassVar = True


AnyAction = Annotated[
    Create | Set | Add | Remove | JoinGroups | LeaveGroups | LeaveOtherGroups | Disable | Enable | Delete,
    Field(discriminator="action"),
]
