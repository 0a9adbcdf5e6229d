from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from collectorweb.declarations.base import Path
from collectorweb.declarations.fields import Filled, Macro
from connections.access import Access
from connections.formats.scim_paths import NAME_ATTRIBUTES, Kind
from connections.fulfilment import Action, Wish
from connections.settings.scim_bounds import ScimBounds
from lines.components.targets.macros import TextMacro
from lines.engine.batch import Batch
from lines.engine.errors import Problem
from lines.engine.step import Step
from plans.components.actions import ActionMacros
from plans.components.base import FulfilTarget, Wisher
from plans.components.packages import package_of
from plans.components.scim_actions import AnyAction, Create, FindBy, Subject, WithValues, key_of


class ScimTarget(FulfilTarget, title="SCIM target"):
    """Changes an application's users or groups, by a plan that holds only what is not yet as the records want."""

    type: Literal["scim_target"]
    resource: Kind = "User"
    """What each record stands for. Groups are joined and left in a target for users."""
    entry: Annotated[Macro, Filled]
    """What finds the record's user or group, such as {dataset.login}."""
    find_by: FindBy = "name"
    """What that value is. A name is a userName, or a group's displayName. To change names, find by another."""
    if_missing: Literal["report", "skip"] = "report"
    """When there is no such user or group: list that in the plan as a problem, or pass the record over."""
    actions: Annotated[list[AnyAction], Field(min_length=1)]
    """What to do with each. The plan puts the operations in an order that works."""

    tabs: ClassVar = {"Connection": ["resource", "entry", "find_by", "if_missing"], "Actions": ["actions"]}
    icon: ClassVar = "people"
    package: ClassVar = "scim"

    @classmethod
    def suggestions(cls, settings: Mapping[str, Any], access: Access) -> dict[str, list[str]]:
        return {"actions": access.package.allowed_attributes} if isinstance(access.package, ScimBounds) else {}

    def kinds_of_operation(self) -> Collection[Action]:
        return dict.fromkeys(action.kind for action in self.actions)

    def problems(self, step: Step) -> Iterator[Problem]:
        yield from super().problems(step)
        bounds = package_of(step, self.connection)
        for index, action in enumerate(self.actions):
            place = ("actions", index)
            if self.resource == "Group" and not action.is_for_groups_too:
                yield Problem(f"{action.action} is for users. Remove it, or set `resource` to User.", place)
                continue
            if isinstance(action, Create):
                yield from self._creation_problems(action, place)
            if isinstance(bounds, ScimBounds) and bounds.allow_changes:
                # Warnings, as an admin may yet widen the bounds. Until then, the plan lists these as refused.
                if self.resource == "Group" and (reason := bounds.why_groups_are_closed(action.kind, "Group")):
                    yield Problem(reason, place, warning=True)
                for name in action.values if isinstance(action, WithValues) else ():
                    if reason := bounds.why_not_writable(action.kind, self.resource, name):
                        yield Problem(reason, (*place, "values", name), warning=True)

    def wisher(self, step: Step) -> Wisher:
        return _Wisher(self, step)

    def _creation_problems(self, action: Create, place: Path) -> Iterator[Problem]:
        noun, name = self.resource.lower(), NAME_ATTRIBUTES[self.resource]
        by, given = name if self.find_by == "name" else self.find_by, [each.strip().lower() for each in action.values]
        if by == "id":
            yield Problem(f"The server gives out the ids, so find a new {noun} by name or externalId.", ("find_by",))
        elif by.lower() in given:
            yield Problem(f"A new {noun} gets the {by} that finds it. Take {by} out of the values.", (*place, "values"))
        elif by != name and name.lower() not in given:
            yield Problem(f"A new {noun} needs a {name}. Add it to the values.", (*place, "values"))


class _Wisher:
    def __init__(self, target: ScimTarget, step: Step) -> None:
        self._target, self._step = target, step
        self._entry = TextMacro(step, target.entry, "entry")
        self._macros = []
        for index, action in enumerate(target.actions):
            macros = {path: TextMacro(step, text, "actions", index, *path) for path, text in action.macros().items()}
            self._macros.append(ActionMacros(step, index, action.when, macros))

    def __call__(self, batch: Batch) -> tuple[Batch, list[tuple[int, Wish]]]:
        batch, entries = self._entry.evaluate(batch, np.arange(len(batch)))
        by_row: dict[int, list[Wish]] = {}
        for action, macros in zip(self._target.actions, self._macros, strict=True):
            batch, values = macros.evaluate(batch)
            for row, given in values.items():
                by_row.setdefault(row, []).extend(action.wishes(self._subject(entries[row], (batch, row)), given))
        return batch, [(row, wish) for row, wishes in by_row.items() for wish in _staying_in_joined_groups(wishes)]

    def _subject(self, names: list[str], record: tuple[Batch, int]) -> Subject:
        """A record without a name gets an empty key, which the plan lists as a problem."""
        target = self._target
        if len(names) > 1:
            message = f"This gives {len(names):,} values, and must give one. Split the record, or choose a value."
            raise self._step.error(message, "entry", at=record)
        return Subject(key_of(target.resource, target.find_by, "".join(names)), target.if_missing)


def _staying_in_joined_groups(wishes: list[Wish]) -> Iterator[Wish]:
    joined = [wish.entry for wish in wishes if wish.action is Action.ADD_MEMBER]
    for wish in wishes:
        details = wish.details
        yield (
            replace(wish, details={**details, "all_but": details["all_but"] + joined}) if "all_but" in details else wish
        )
