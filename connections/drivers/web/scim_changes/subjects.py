"""The users and groups that a plan's wishes concern: as they are now, and whether they are to be created or deleted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from connections.drivers.web.scim_changes.attributes import Attribute, EntryError
from connections.drivers.web.scim_changes.server import Found, Server, folded, ids_of
from connections.formats.scim_paths import BY_PREFIX, NAME_ATTRIBUTES, Key
from connections.fulfilment import Action, Values, Wish
from connections.settings.scim_bounds import MEMBERSHIPS

_ACTIVE = {Action.ENABLE: {"active": ["true"]}, Action.DISABLE: {"active": ["false"]}}


@dataclass(eq=False)
class Subject:
    """A user or group, however many keys the wishes have for it."""

    key: Key
    name: str
    found: Found | None = None
    fault: str = ""
    """Why nothing can be planned for it."""
    members: frozenset[str] = frozenset()
    """Those that the server lists for a group, if a wish concerns them."""
    creating: list[int] = field(default_factory=list)
    """The positions of the wishes that it be there."""
    deleting: list[int] = field(default_factory=list)

    @property
    def is_new(self) -> bool:
        return bool(self.creating) and not (self.found or self.fault)

    def present(self, attribute: Attribute) -> list[str]:
        return attribute.values_in(self.found.resource) if self.found else []


class Subjects:
    def __init__(self, server: Server, wishes: Sequence[Wish]) -> None:
        self._server, self._wishes = server, wishes
        self._by_key: dict[str, Subject] = {}
        self._by_identity: dict[Key, Subject] = {}
        self._look_up()
        self._settle_existence()

    def __getitem__(self, key: str) -> Subject:
        return self._by_key[key]

    def __iter__(self) -> Iterator[Subject]:
        return iter(self._by_identity.values())

    def can_be_served(self, wish: Wish) -> bool:
        """False if what it concerns is gone and may be. Raises `EntryError` if that is a problem."""
        concerned = [self[key] for key in (wish.entry, wish.member) if key in self._by_key]
        if fault := next((each.fault for each in concerned if each.fault), ""):
            raise EntryError(fault)
        for each in concerned:
            if not (each.found or each.creating):
                if each.deleting or (wish.details.get("if_missing") == "skip" and each is concerned[-1]):
                    return False
                raise EntryError(each.key.not_there())
        return True

    def name_of(self, key: str) -> str:
        return self[key].name if key in self._by_key else f"{Key.parse(key).value}…"

    def groups_starting_with(self, prefixes: set[str]) -> list[Subject]:
        """Each with the members that the server lists."""

        def with_members(group: Found) -> Iterator[Subject]:
            yield Subject(group.key, group.name, group, members=ids_of(self._server.members(group.id)))

        groups = sorted(self._server.groups(), key=lambda group: group.name)
        fitting = (each for each in groups if folded(each.name).startswith(tuple(prefixes)))
        read = self._server.client.in_order(partial(with_members, each) for each in fitting)
        return [self._merged(group) for group in read]

    def _look_up(self) -> None:
        concerns: dict[str, list[Wish]] = {}
        for wish in self._wishes:
            if Key.parse(wish.entry).by != BY_PREFIX:
                concerns.setdefault(wish.entry, []).append(wish)
            if wish.member:
                concerns.setdefault(wish.member, [])
        read = self._server.client.in_order(partial(self._read, Key.parse(key), concerns[key]) for key in concerns)
        self._by_key = {key: self._merged(subject) for key, subject in zip(concerns, read, strict=True)}

    def _merged(self, subject: Subject) -> Subject:
        first = self._by_identity.setdefault(_identity(subject.key), subject)
        if first.found and subject.found:
            first.found = replace(first.found, resource=first.found.resource | subject.found.resource)
            first.members |= subject.members
        return first

    def _read(self, key: Key, wishes: list[Wish]) -> Iterator[Subject]:
        attributes = []
        for name in {name for wish in wishes if wish.action is not Action.CREATE for name in values_of(wish)}:
            with suppress(EntryError):  # It is reported with its wish.
                attributes.append(self._server.attribute(key.kind, name))
        try:
            found, members = self._server.find(key), frozenset[str]()
            if found and not all(each.values_in(found.resource) for each in attributes):
                found = self._server.read(key.kind, found.id, attributes)  # Lists may leave attributes out.
            if found and key.kind == "Group" and any(wish.action in (*MEMBERSHIPS, Action.DELETE) for wish in wishes):
                members = ids_of(self._server.members(found.id))
            yield Subject(found.key, found.name, found, members=members) if found else Subject(key, key.value)
        except EntryError as error:
            yield Subject(key, key.value, fault=str(error))

    def _settle_existence(self) -> None:
        """Also lets any key of a new resource find it."""
        by_new_key: dict[Key, Subject] = {}
        for position, wish in enumerate(self._wishes):
            if wish.action is Action.DELETE:
                self[wish.entry].creating.clear()
                self[wish.entry].deleting.append(position)
            elif wish.action is Action.CREATE:
                subject = self[wish.entry]
                subject.deleting.clear()
                subject.creating.append(position)
                subject.fault = subject.fault or self._why_not_creatable(subject, wish)
                if not subject.found:
                    kind = subject.key.kind
                    subject.name = _given(wish, NAME_ATTRIBUTES[kind]) or subject.name
                    for by in (NAME_ATTRIBUTES[kind], "externalId"):
                        by_new_key.setdefault(_identity(Key(kind, by, _given(wish, by))), subject)
        for key, subject in self._by_key.items():
            if not (subject.found or subject.creating or subject.deleting or subject.fault):
                self._by_key[key] = by_new_key.get(_identity(subject.key), subject)

    def _why_not_creatable(self, subject: Subject, wish: Wish) -> str:
        """A joiner with a namesake must not be taken for that person, who would then get the joiner's groups."""
        key, first = subject.key, self._wishes[subject.creating[0]]
        own = subject.found.text("externalId") if subject.found else _given(first, "externalId")
        if own and (wished := _given(wish, "externalId")) and own != wished:
            return f'"{subject.name}" stands for both the externalId "{own}" and "{wished}". Give one another name.'
        if subject.found:
            return ""
        name = NAME_ATTRIBUTES[key.kind]
        try:
            if key.by == "id":
                raise EntryError("The server gives out the ids.")
            if key.by != name and not _given(wish, name):
                raise EntryError(f"It needs a {name}.")
            for attribute, texts in wish.values.items():
                self._server.attribute(key.kind, attribute).checked(texts)
        except EntryError as error:
            return f'"{subject.name}" cannot be created. {error}'
        return ""


def values_of(wish: Wish) -> Values:
    return _ACTIVE.get(wish.action, wish.values)


def _given(wish: Wish, attribute: str) -> str:
    return next(("".join(texts) for name, texts in wish.values.items() if name.lower() == attribute.lower()), "")


def _identity(key: Key) -> Key:
    return replace(key, value=folded(key.value)) if key.by == NAME_ATTRIBUTES[key.kind] else key
