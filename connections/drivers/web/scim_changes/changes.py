"""For each kind of operation: how things stand with it now, and the request that carries it out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from collectorweb.declarations.wording import counted, listed
from connections.drivers.web.client import with_query
from connections.drivers.web.scim_changes.attributes import Attribute, EntryError, Resource
from connections.drivers.web.scim_changes.messages import new_resource, patch, step, steps_to
from connections.drivers.web.scim_changes.server import WITHOUT_MEMBERS, Found, Server, ids_of
from connections.formats.scim import member
from connections.formats.scim_paths import AttributePath, Key
from connections.fulfilment import Action, Operation, Values
from connections.settings.scim_bounds import MEMBERSHIPS


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    body: Resource | None = None
    version: str = ""


@dataclass(frozen=True)
class State:
    """It has a `request` if things are as the plan found them, a `difference` if they are neither so nor as wanted."""

    touched: Sequence[Found] = ()
    values: Values | None = None
    request: Request | None = None
    difference: str = ""
    is_unchanged: bool = False
    """Some of it is as the plan found it, though there is a difference."""

    @property
    def is_as_wanted(self) -> bool:
        return not (self.request or self.difference)


@dataclass
class Change(ABC):
    server: Server
    operation: Operation
    for_undo: dict[str, Any] = field(default_factory=dict)
    was_accepted: bool = False

    def __post_init__(self) -> None:
        self.key = Key.parse(self.operation.details["key"])

    @abstractmethod
    def look(self) -> State: ...

    def note_answer(self, document: Resource) -> None:
        """Takes what the server answered when it accepted the request."""
        self.was_accepted = True

    def _attributes(self, values: Values) -> dict[Attribute, Sequence[str]]:
        return {self.server.attribute(self.key.kind, name): texts for name, texts in values.items()}

    def _read(self, key: Key, attributes: Mapping[Attribute, object]) -> Found | None:
        if key.by == "id":
            return self.server.read(key.kind, key.value, attributes)
        listed = self.server.find(key)
        return listed and self.server.read(key.kind, listed.id, attributes)

    def _request(self, method: str, found: Found, body: Resource | None = None) -> Request:
        lighter = WITHOUT_MEMBERS if body and found.kind == "Group" else {}
        return Request(method, with_query(self.server.url(found.kind, found.id), lighter), body, found.version)


class Creation(Change):
    def look(self) -> State:
        wanted = self._attributes(self.operation.after)
        if not (found := self._read(self.key, wanted)):
            type = self.server.type_of(self.key.kind)
            return State(request=Request("POST", type.url, new_resource(type.schema, wanted)))
        self.for_undo["key"] = str(found.key)
        return State([found], _values(found, wanted), difference=_difference(found, wanted))

    def note_answer(self, document: Resource) -> None:
        super().note_answer(document)
        if (id := member(document, "id")) is not None:
            self.key = Key(self.key.kind, "id", str(id))  # A server's search may lag behind its writes.


class ChangeOfValues(Change):
    def look(self) -> State:
        operation = self.operation
        before, after = self._attributes(operation.before), self._attributes(operation.after)
        if not (found := self._read(self.key, after)):
            return State(difference=self.key.not_there())
        present = {attribute: attribute.values_in(found.resource) for attribute in after}
        if operation.action in (Action.ADD, Action.REMOVE):
            kept = {each: each.without(present[each], before[each]) for each in after}
            wanted = {each: kept[each] + each.without(after[each], present[each]) for each in after}
            surprises = {}
        else:
            wanted = {each: list(texts) for each, texts in after.items()}
            surprises = {
                each: before[each]
                for each in after
                if not any(each.same(present[each], side[each]) for side in (before, after))
            }
        due = {each: texts for each, texts in wanted.items() if not each.same(present[each], texts)}
        values = _values(found, after)
        if surprises:
            expected = {each: after[each] for each in surprises} if self.was_accepted else surprises
            difference = _difference(found, expected)
            return State([found], values, difference=difference, is_unchanged=len(due) > len(surprises))
        if not due:
            return State([found], values)
        self.for_undo["found"] = {str(each): present[each] for each in due}
        steps = steps_to(found.resource, due, operation.details.get("brings_back", {}))
        return State([found], values, self._request("PATCH", found, patch(*steps)))


class ChangeOfMembership(Change):
    def look(self) -> State:
        user_key = Key.parse(self.operation.details["member"])
        is_joining = self.operation.action is Action.ADD_MEMBER
        group, user = self._read(self.key, {}), self.server.find(user_key)
        if not (group and user):
            return State(difference=(user_key if group else self.key).not_there() if is_joining else "")
        self.for_undo |= {"key": str(group.key), "member": str(user.key)}
        is_member = self.server.has_member(group, user)
        values = {"members": [user.name] if is_member else []}
        if is_member == is_joining:
            return State([group, user], values)
        if is_joining:
            change = step("add", AttributePath("", "members"), [{"value": user.id}])
        else:
            change = step("remove", AttributePath("", "members", chooser="value", chosen=user.id))
        return State([group, user], values, self._request("PATCH", group, patch(change)))


class Deletion(Change):
    def look(self) -> State:
        before = {self._readable(name): texts for name, texts in self.operation.before.items()}
        if not (found := self._read(self.key, before)):
            return State()
        difference = _difference(found, before)
        if found.kind == "Group" and not difference:
            joined = ids_of(self.server.members(found.id)) - set(self.operation.details.get("members", ()))
            difference = f"It has gained {counted(len(joined), 'member')}." if joined else ""
        request = None if difference else self._request("DELETE", found)
        return State([found], _values(found, before), request, difference, is_unchanged=True)

    def _readable(self, name: str) -> Attribute:
        try:
            return self.server.attribute(self.key.kind, name)
        except EntryError:  # A name that nobody may write can still be compared.
            return Attribute(AttributePath.parse(name), "boolean" if name == "active" else "string")


def change_for(server: Server, operation: Operation) -> Change:
    if operation.action in MEMBERSHIPS:
        return ChangeOfMembership(server, operation)
    if operation.action is Action.CREATE:
        return Creation(server, operation)
    return (Deletion if operation.action is Action.DELETE else ChangeOfValues)(server, operation)


def _values(found: Found, attributes: Mapping[Attribute, object]) -> Values:
    return {str(attribute): attribute.values_in(found.resource) for attribute in attributes}


def _difference(found: Found, expected: Mapping[Attribute, Sequence[str]]) -> str:
    return " ".join(
        f"Its {attribute} is {_said(present)}, not {_said(texts)}."
        for attribute, texts in expected.items()
        if not attribute.same(present := attribute.values_in(found.resource), texts)
    )


def _said(texts: Sequence[str]) -> str:
    return listed((f'"{text[:100]}"' for text in texts), most=5) if texts else "empty"
