from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Filled, Macro
from connections.access import Access
from connections.fulfilment import Action, Wish
from connections.settings.ldap_bounds import LdapBounds
from lines.components.targets.dn_macros import DnMacro
from lines.components.targets.macros import ValuesMacro
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.step import Step
from plans.components.actions import ActionMacros
from plans.components.base import FulfilTarget, Wisher
from plans.components.ldap_actions import AnyAction, FindBy, SeveralNames, Subject, name_problems, one_name
from plans.components.packages import package_of


class LdapTarget(FulfilTarget, title="LDAP target"):
    """Changes an LDAP directory or Active Directory, by a plan that holds only what is not yet as the records want."""

    type: Literal["ldap_target"]
    entry: Annotated[Macro, Filled]
    """What finds the record's entry: its objectGUID or entryUUID, which outlast a move, or its DN. In
    uid={dataset.uid},ou=people,dc=example,dc=com the record's value is escaped."""
    find_by: FindBy = Field("", examples=["sAMAccountName", "employeeID", "uid", "employeeNumber"])
    """The directory's attribute that has that value, if it is no GUID or DN."""
    if_missing: Literal["report", "skip"] = "report"
    """When there is no such entry: list that in the plan as a problem, or pass the record over."""
    actions: Annotated[list[AnyAction], Field(min_length=1)]
    """What to do with each entry. The plan puts the operations in an order that works."""

    tabs: ClassVar = {"Connection": ["entry", "find_by", "if_missing"], "Actions": ["actions"]}
    icon: ClassVar = "person-gear"
    package: ClassVar = "ldap"

    @classmethod
    def suggestions(cls, settings: Mapping[str, Any], access: Access) -> dict[str, list[str]]:
        return {"actions": access.package.allowed_attributes} if isinstance(access.package, LdapBounds) else {}

    def kinds_of_operation(self) -> Collection[Action]:
        return dict.fromkeys(kind for action in self.actions for kind in action.kinds)

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        yield from name_problems(self.entry, self.find_by, "entry")
        for index, action in enumerate(self.actions):
            for problem in action.problems(self.find_by):
                yield replace(problem, path=("actions", index, *problem.path))
        yield from self._attributes_out_of_bounds(step)

    def wisher(self, step: Step) -> Wisher:
        return _Wisher(self, step)

    def _attributes_out_of_bounds(self, step: Step) -> Iterator[Problem]:
        bounds = package_of(step, self.connection)
        if not (isinstance(bounds, LdapBounds) and bounds.allow_changes):
            return
        for index, action in enumerate(self.actions):
            places: dict[str, Path] = {name: ("values", name) for name in getattr(action, "values", ())}
            if action.action == "create" and self.find_by:
                places.setdefault(self.find_by, ("dn",))
            for name, place in places.items():
                if reason := bounds.why_attribute_forbidden(name):
                    yield Problem(reason, ("actions", index, *place), warning=True)


class _Wisher:
    def __init__(self, target: LdapTarget, step: Step) -> None:
        self._target = target
        self._step = step
        self._entry = (ValuesMacro if target.find_by else DnMacro)(step, target.entry, "entry")
        self._macros = []
        for index, action in enumerate(target.actions):
            macros = {path: form(step, text, "actions", index, *path) for path, (form, text) in action.macros().items()}
            self._macros.append(ActionMacros(step, index, action.when, macros))

    def __call__(self, batch: Batch) -> tuple[Batch, list[tuple[int, Wish]]]:
        target = self._target
        batch, entries = self._entry.evaluate(batch, np.arange(len(batch)))
        wishes: list[tuple[int, Wish]] = []
        for index, (action, macros) in enumerate(zip(target.actions, self._macros, strict=True)):
            batch, values = macros.evaluate(batch)
            for row, given in values.items():
                place: Path = ()
                try:
                    entry = one_name({("entry",): entries[row]}, "entry")
                    place = ("actions", index)
                    made = action.wishes(Subject(entry, target.find_by, target.if_missing == "skip"), given)
                except SeveralNames as error:
                    raise self._step.error(str(error), *place, error.setting, at=(batch, row)) from None
                wishes += [(row, wish) for wish in made]
        return batch, _keeping_joined_groups(wishes)


def _keeping_joined_groups(wishes: list[tuple[int, Wish]]) -> list[tuple[int, Wish]]:
    """A wish may be planned again alone, so the one to leave all other groups must itself say which it joins."""
    joined: dict[int, list[list[str]]] = {}
    for row, wish in wishes:
        if wish.action is Action.ADD_MEMBER:
            joined.setdefault(row, []).append([wish.entry, wish.details.get("find_by", "")])
    return [
        (row, replace(wish, details={**wish.details, "all_but": wish.details["all_but"] + joined[row]}))
        if "all_but" in wish.details and row in joined
        else (row, wish)
        for row, wish in wishes
    ]
