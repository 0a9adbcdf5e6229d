"""What an LDAP target can do with each record's entry."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, field_validator

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Filled, Macro
from connections.fulfilment import Action, Wish
from connections.settings.ldap_bounds import checked_attribute_name, writable_attribute_name
from lines.components.targets.dn_macros import DnMacro, dn_problem
from lines.components.targets.macros import TextMacro, ValuesMacro
from lines.engine.errors import Problem
from plans.components.actions import ConditionalAction, Given

FindBy = Annotated[str, AfterValidator(lambda name: name and checked_attribute_name(name))]
Form = type[ValuesMacro]
_LIKE_A_DN = re.compile(r"(?:cn|uid|ou)=.*,|\w+=.*, *(?:ou|dc|o)=", re.IGNORECASE)


class SeveralNames(Exception):
    def __init__(self, setting: str, count: int) -> None:
        super().__init__(f"This gives {count:,} names, and must give one. Split the record, or choose a value.")
        self.setting = setting


def one_name(given: Given, setting: str) -> str:
    """Empty if the macro needs a value that the record lacks. The plan lists that as a problem."""
    if len(names := given[setting,]) > 1:
        raise SeveralNames(setting, len(names))
    return "".join(names)


@dataclass(frozen=True)
class Subject:
    """The record's own entry."""

    entry: str
    find_by: str
    optional: bool

    def wish(self, action: Action, values: Mapping[str, list[str]] | None = None, **details: Any) -> Wish:
        return Wish(
            action, self.entry, values or {}, details=_filled(find_by=self.find_by, optional=self.optional, **details)
        )

    def as_member(self, action: Action, group: str, find_by: str) -> Wish:
        details = _filled(find_by=find_by, find_member_by=self.find_by, optional=self.optional)
        return Wish(action, group, member=self.entry, details=details)


def _filled(**details: Any) -> dict[str, Any]:
    return {name: value for name, value in details.items() if value}


def name_problems(macro: str, find_by: str, *path: str | int) -> Iterator[Problem]:
    if not find_by and (problem := dn_problem(macro, may_be_guid=True)):
        yield Problem(f"{problem} Correct it, or name the attribute that has this value.", path)


def _dn_problems(macro: str, *path: str) -> Iterator[Problem]:
    if problem := dn_problem(macro):
        yield Problem(problem, path)


class LdapAction(ConditionalAction):
    kinds: ClassVar[tuple[Action, ...]]

    @classmethod
    def layout(cls) -> dict[str, list[str]]:
        """Base classes declare the values and the condition, which would put them first."""
        return {"Action": sorted(cls.model_fields, key=lambda name: (name == "when", name == "values"))}

    def macros(self) -> dict[Path, tuple[Form, str]]:
        return {}

    def problems(self, find_by: str) -> Iterator[Problem]:
        """`find_by` is the target's."""
        return iter(())

    @abstractmethod
    def wishes(self, subject: Subject, given: Given) -> list[Wish]: ...


class _WithValues(LdapAction):
    values: dict[str, Macro]
    """By the directory's attribute. A macro that gives a list gives several values."""

    @field_validator("values")
    @classmethod
    def _can_be_written(cls, values: dict[str, str]) -> dict[str, str]:
        names = [writable_attribute_name(name).lower() for name in values]
        if len(set(names)) < len(names):
            raise ValueError("An attribute is there twice, as letter case does not count. Remove one.")
        return values

    def macros(self) -> dict[Path, tuple[Form, str]]:
        # Such as a manager's: uid={dataset.manager},ou=people,dc=example,dc=com
        return {("values", name): (DnMacro if _is_dn(text) else TextMacro, text) for name, text in self.values.items()}

    def filled_values(self, given: Given) -> dict[str, list[str]]:
        return {name: given["values", name] for name in self.values if given["values", name]}


def _is_dn(macro: str) -> bool:
    return bool(_LIKE_A_DN.match(macro)) and not dn_problem(macro)


class Create(_WithValues, title="Create"):
    """Creates the entry if it is not there. One that is there is left as it is: add a `set` to keep it up to date."""

    action: Literal["create"]
    dn: Macro = ""
    """The new entry's DN, if the target finds entries by an attribute. The entry then also gets that attribute."""
    classes: Annotated[list[Annotated[Macro, Filled]], Field(min_length=1)]
    """Its object classes, such as inetOrgPerson, or user in Active Directory."""
    values: dict[str, Macro] = {}
    """Its first values, by the directory's attribute. A macro that gives a list gives several."""

    kinds: ClassVar = (Action.CREATE,)

    def macros(self) -> dict[Path, tuple[Form, str]]:
        macros = super().macros()
        for at, text in enumerate(self.classes):
            macros["classes", at] = ValuesMacro, text
        if self.dn:
            macros["dn",] = DnMacro, self.dn
        return macros

    def problems(self, find_by: str) -> Iterator[Problem]:
        if find_by and not self.dn:
            yield Problem(f"Entries are found by {find_by}, so say which DN a new one gets.", ("dn",))
        if self.dn and not find_by:
            message = (
                "The next run would not find it there. Clear this, or have the target find entries by an attribute."
            )
            yield Problem(message, ("dn",))
        if "objectclass" in map(str.lower, self.values):
            yield Problem("Give the object classes under `classes`.", ("values",))
        yield from _dn_problems(self.dn, "dn")

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        classes = [name for at in range(len(self.classes)) for name in given["classes", at]]
        values = {"objectClass": classes, **self.filled_values(given)}
        return [subject.wish(Action.CREATE, values, dn=one_name(given, "dn") if self.dn else "")]


class _OnValues(_WithValues):
    def problems(self, find_by: str) -> Iterator[Problem]:
        if not self.values:
            yield Problem("Name at least one attribute.", ("values",))

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        values = self.filled_values(given)
        return [subject.wish(self.kinds[0], values)] if values else []


class Set(_OnValues, title="Set values"):
    """Makes attributes have exactly these values."""

    action: Literal["set"]
    when_empty: Literal["keep", "clear"] = "keep"
    """When a macro gives no value: keep what the directory has, or remove it."""

    kinds: ClassVar = (Action.SET,)

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        if self.when_empty == "keep":
            return super().wishes(subject, given)
        return [subject.wish(Action.SET, {name: given["values", name] for name in self.values})]


class Add(_OnValues, title="Add values"):
    """Adds values to attributes, which keep their others."""

    action: Literal["add"]

    kinds: ClassVar = (Action.ADD,)


class Remove(_OnValues, title="Remove values"):
    """Removes values from attributes, which keep their others."""

    action: Literal["remove"]

    kinds: ClassVar = (Action.REMOVE,)


class _OnGroups(LdapAction):
    groups: Annotated[list[Annotated[Macro, Filled]], Field(min_length=1)]
    """Each gives a group's DN or GUID, or a list of them, such as cn={dataset.teams},ou=groups,dc=example,dc=com."""
    find_groups_by: FindBy = Field("", examples=["cn", "sAMAccountName"])
    """The attribute that has those values, if they are no DNs or GUIDs."""

    def macros(self) -> dict[Path, tuple[Form, str]]:
        form = ValuesMacro if self.find_groups_by else DnMacro
        return {("groups", at): (form, text) for at, text in enumerate(self.groups)}

    def problems(self, find_by: str) -> Iterator[Problem]:
        for at, text in enumerate(self.groups):
            yield from name_problems(text, self.find_groups_by, "groups", at)

    def named_groups(self, given: Given) -> list[str]:
        return list(dict.fromkeys(group for at in range(len(self.groups)) for group in given["groups", at]))

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        return [subject.as_member(self.kinds[0], group, self.find_groups_by) for group in self.named_groups(given)]


class JoinGroups(_OnGroups, title="Join groups"):
    """Adds the entry to groups, which keep their other members."""

    action: Literal["join_groups"]

    kinds: ClassVar = (Action.ADD_MEMBER,)


class LeaveGroups(_OnGroups, title="Leave groups"):
    """Removes the entry from groups, which keep their other members."""

    action: Literal["leave_groups"]

    kinds: ClassVar = (Action.REMOVE_MEMBER,)


class LeaveOtherGroups(_OnGroups, title="Leave all other groups"):
    """Removes the entry from every group in a subtree, but for those named here and those that the line has it join."""

    action: Literal["leave_other_groups"]
    groups: list[Annotated[Macro, Filled]] = Field([], title="Groups to stay in")
    """Each gives the DN or GUID of a group that it does not leave, or a list of them."""
    under: Annotated[Macro, Filled]
    """The subtree's DN, such as ou=groups,dc=example,dc=com."""

    kinds: ClassVar = (Action.REMOVE_MEMBER,)

    def macros(self) -> dict[Path, tuple[Form, str]]:
        return super().macros() | {("under",): (DnMacro, self.under)}

    def problems(self, find_by: str) -> Iterator[Problem]:
        yield from super().problems(find_by)
        yield from _dn_problems(self.under, "under")

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        wish = subject.as_member(Action.REMOVE_MEMBER, one_name(given, "under"), "")
        kept = [[group, self.find_groups_by] for group in self.named_groups(given)]
        return [Wish(wish.action, wish.entry, member=wish.member, details={**wish.details, "all_but": kept})]


class Move(LdapAction, title="Move or rename"):
    """Puts the entry below another one, gives it another name, or both."""

    action: Literal["move"]
    under: Macro = ""
    """The DN of its new parent. If empty, it stays where it is."""
    name: Macro = ""
    """The first part of its new DN, such as cn={dataset.full_name}. If empty, it keeps its name."""

    kinds: ClassVar = (Action.MOVE,)

    def macros(self) -> dict[Path, tuple[Form, str]]:
        return {(key,): (DnMacro, text) for key, text in (("under", self.under), ("name", self.name)) if text}

    def problems(self, find_by: str) -> Iterator[Problem]:
        if not (self.under or self.name):
            yield Problem("Give a new parent, a new name, or both.", ("under",))
        yield from _dn_problems(self.under, "under")
        yield from _dn_problems(self.name, "name")

    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        parts = {"parent": "under", "rdn": "name"}
        return [
            subject.wish(Action.MOVE, {part: [one_name(given, key)] for part, key in parts.items() if (key,) in given})
        ]


class _Plain(LdapAction):
    def wishes(self, subject: Subject, given: Given) -> list[Wish]:
        return [subject.wish(self.kinds[0])]


class Disable(_Plain, title="Disable"):
    """In Active Directory, sets one bit of userAccountControl. Elsewhere, the connection says what it means."""

    action: Literal["disable"]

    kinds: ClassVar = (Action.DISABLE,)


class Enable(_Plain, title="Enable"):
    """Enables an account that is disabled."""

    action: Literal["enable"]

    kinds: ClassVar = (Action.ENABLE,)


class Delete(_Plain, title="Delete"):
    """Deletes the entry, last of all. This cannot be undone."""

    action: Literal["delete"]

    kinds: ClassVar = (Action.DELETE,)


AnyAction = Annotated[
    Create | Set | Add | Remove | JoinGroups | LeaveGroups | LeaveOtherGroups | Move | Disable | Enable | Delete,
    Field(discriminator="action"),
]
