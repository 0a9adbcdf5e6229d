"""From wishes to the operations that would change something. Of two wishes that contradict, the later counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from connections.drivers.web.scim_changes.attributes import Attribute, EntryError
from connections.drivers.web.scim_changes.memberships import MembershipChange, Memberships
from connections.drivers.web.scim_changes.messages import items_taken_away, steps_to
from connections.drivers.web.scim_changes.protection import Protection
from connections.drivers.web.scim_changes.server import Found, Server
from connections.drivers.web.scim_changes.subjects import Subject, Subjects, values_of
from connections.formats.scim_paths import NAME_ATTRIBUTES, Key
from connections.fulfilment import Action, Operation, Values, Wish
from connections.settings.scim_bounds import MEMBERSHIPS, ScimBounds

# Some servers refuse to change a user who is not active, so enabling comes early and disabling late.
_ORDER = (
    *(Action.CREATE, Action.ENABLE, Action.SET, Action.REMOVE, Action.ADD),
    *(Action.ADD_MEMBER, Action.REMOVE_MEMBER, Action.DISABLE, Action.DELETE),
)


@dataclass
class _Wanted:
    """What the wishes make of one attribute."""

    values: list[str]
    wishes: list[tuple[Action, int]] = field(default_factory=list)

    def positions(self, *actions: Action) -> list[int]:
        return [position for action, position in self.wishes if not actions or action in actions]


class _Difference(NamedTuple):
    before: list[str]
    after: list[str]
    wishes: list[int]


class Planner:
    """It serves one plan."""

    def __init__(self, server: Server, bounds: ScimBounds, protection: Protection, wishes: Sequence[Wish]) -> None:
        self._server, self._bounds, self._protection, self._wishes = server, bounds, protection, wishes
        self._subjects = Subjects(server, wishes)
        self._memberships = Memberships(server, self._subjects, wishes)
        self._wanted: dict[Subject, dict[Attribute, _Wanted]] = {}

    def operations(self) -> list[Operation]:
        impossible = []
        # What else is set or added goes on top of a new resource's first values.
        for position, wish in sorted(enumerate(self._wishes), key=lambda each: each[1].action is not Action.CREATE):
            try:
                self._take_in(position, wish)
            except EntryError as error:
                impossible.append(self._as_wished(position, str(error)))
        created_at = {
            subject: position for position, subject in enumerate(each for each in self._subjects if each.is_new)
        }
        later = [each for subject in self._subjects if subject.found for each in self._changes(subject, subject.found)]
        later += [self._membership(change, created_at) for change in self._memberships.changes()]
        return [
            *map(self._creation, created_at),
            *sorted(later + impossible, key=lambda each: _ORDER.index(each.action)),
        ]

    def _take_in(self, position: int, wish: Wish) -> None:
        if not self._subjects.can_be_served(wish):
            return
        if wish.action in MEMBERSHIPS:
            self._memberships.take_in(position)
        elif wish.action is not Action.CREATE or self._subjects[wish.entry].is_new:
            self._take_in_values(position, wish.action, self._subjects[wish.entry], values_of(wish))

    def _take_in_values(self, position: int, action: Action, subject: Subject, values: Values) -> None:
        checked = {}
        for name, texts in values.items():
            attribute = self._server.attribute(subject.key.kind, name)
            if action in (Action.ADD, Action.REMOVE) and not attribute.takes_several:
                raise EntryError(f'"{attribute}" holds one value, so none can be added or removed. Use set.')
            checked[attribute] = attribute.checked(texts)
        for attribute, texts in checked.items():
            wanted = self._wanted.setdefault(subject, {}).setdefault(attribute, _Wanted(subject.present(attribute)))
            wanted.wishes.append((action, position))
            if action is Action.ADD:
                wanted.values = wanted.values + attribute.without(texts, wanted.values)
            else:
                wanted.values = attribute.without(wanted.values, texts) if action is Action.REMOVE else texts

    def _creation(self, subject: Subject) -> Operation:
        wanted, key = self._wanted.get(subject, {}), subject.key
        after = {str(attribute): each.values for attribute, each in wanted.items() if each.values}
        wishes = {*subject.creating, *(position for each in wanted.values() for position in each.positions())}
        return self._operation(Action.CREATE, subject, sorted(wishes), after=after | {key.by: [key.value]})

    def _changes(self, subject: Subject, found: Found) -> Iterator[Operation]:
        changed = {
            attribute: wanted
            for attribute, wanted in self._wanted.get(subject, {}).items()
            if not attribute.same(subject.present(attribute), wanted.values)
        }
        by_action: dict[Action, dict[Attribute, _Difference]] = {}
        for attribute, wanted in changed.items():
            for action, difference in _differences(attribute, subject.present(attribute), wanted):
                by_action.setdefault(action, {})[attribute] = difference
        for action, parts in by_action.items():
            operation = self._operation(
                action,
                subject,
                sorted({position for each in parts.values() for position in each.wishes}),
                before={str(attribute): each.before for attribute, each in parts.items()},
                after={str(attribute): each.after for attribute, each in parts.items()},
            )
            yield _tried_out(operation, found, {attribute: changed[attribute].values for attribute in parts})
        if subject.deleting and not subject.fault:
            yield self._deletion(subject, found, {str(attribute) for attribute in changed})

    def _deletion(self, subject: Subject, found: Found, changing: set[str]) -> Operation:
        """Its `before` is what shows that it is still the same resource, and no more in use than it was."""
        telling = {name: found.text(name) for name in (NAME_ATTRIBUTES[found.kind], "externalId")}
        telling["active"] = found.text("active").lower()
        before = {name: [text] for name, text in telling.items() if text and name not in changing}
        operation = self._operation(Action.DELETE, subject, subject.deleting, before=before)
        return replace(operation, details={**operation.details, "members": sorted(subject.members)})

    def _membership(self, change: MembershipChange, created_at: dict[Subject, int]) -> Operation:
        operation, user = self._operation(change.action, change.group, change.wishes), change.user
        return replace(
            operation,
            member=user.name,
            details={**operation.details, "member": str(user.key)},
            needs=[created_at[each] for each in (change.group, user) if each in created_at],
            problem=operation.problem or self._why_untouchable(user, change.action),
        )

    def _operation(
        self,
        action: Action,
        subject: Subject,
        wishes: list[int],
        before: Values | None = None,
        after: Values | None = None,
    ) -> Operation:
        key, before, after = subject.key, before or {}, after or {}
        problem = (
            self._bounds.why_out_of_bounds(action, key.kind, after)
            or self._why_untouchable(subject, action)
            or self._protection.why_name_is_reserved(key.kind, after)
        )
        place = self._server.type_of(key.kind).url + (f"/{key.value}" if subject.found else "")
        operation = Operation(action, key.value, subject.name, place, before=before, after=after, wishes=wishes)
        return replace(operation, details={"key": str(key)}, problem=problem)

    def _why_untouchable(self, subject: Subject, action: Action) -> str:
        try:
            return self._protection.why_untouchable(subject.found, action) if subject.found else ""
        except EntryError as error:
            return f"It is not known whether it is protected. {error}"

    def _as_wished(self, position: int, problem: str) -> Operation:
        wish, name_of = self._wishes[position], self._subjects.name_of
        before, after = (wish.values, {}) if wish.action is Action.REMOVE else ({}, values_of(wish))
        operation = Operation(wish.action, Key.parse(wish.entry).value, name_of(wish.entry), before=before, after=after)
        return replace(operation, member=wish.member and name_of(wish.member), wishes=[position], problem=problem)


def _differences(attribute: Attribute, present: list[str], wanted: _Wanted) -> Iterator[tuple[Action, _Difference]]:
    """Values that are only added or removed leave the others free to change."""
    if wanted.positions(Action.ADD, Action.REMOVE) != wanted.positions():
        action = wanted.wishes[-1][0] if attribute.path.is_core("active") else Action.SET
        yield action, _Difference(present, wanted.values, wanted.positions())
        return
    if leaving := attribute.without(present, wanted.values):
        yield Action.REMOVE, _Difference(leaving, [], wanted.positions(Action.REMOVE))
    if coming := attribute.without(wanted.values, present):
        yield Action.ADD, _Difference([], coming, wanted.positions(Action.ADD))


def _tried_out(operation: Operation, found: Found, wanted: dict[Attribute, list[str]]) -> Operation:
    """With any problem that writing its patch would meet, and what an undo needs."""
    problem = ""
    if fixed := next((each for each in wanted if each.is_immutable and each.values_in(found.resource)), None):
        problem = f'The server lets nobody change "{fixed}" once it is set.'
    try:
        list(steps_to(found.resource, wanted, {}))
    except EntryError as error:
        problem = str(error)
    details = {**operation.details, "takes_away": items_taken_away(found.resource, wanted)}
    return replace(operation, details=details, problem=operation.problem or problem)
