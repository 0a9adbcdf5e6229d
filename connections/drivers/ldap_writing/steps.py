"""What each kind of operation reads, sends, and expects to find afterwards."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from collectorweb.declarations.wording import listed
from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.conventions import (
    FOR_MEMBERSHIPS,
    Disabling,
    attributes_needing_a_member,
    is_primary_group,
    starting_values,
    values_for_member,
)
from connections.drivers.ldap_writing.finding import Servers
from connections.drivers.ldap_writing.messages import Code, Edit
from connections.drivers.ldap_writing.pipeline import Dialogue
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.drivers.ldap_writing.server import Entry, Server, is_same_name
from connections.drivers.ldap_writing.snapshots import EVERYTHING, changed_since
from connections.formats.directory import value_as_bytes
from connections.formats.dn import naming_values, split_dn
from connections.fulfilment import Action, Operation, Values
from connections.settings.ldap_bounds import LdapBounds


class Conflict(Exception):
    """What the operation was planned on has changed."""


@dataclass(slots=True)
class Sight:
    """What a look at the directory showed."""

    values: Values
    is_as_wanted: bool
    entry: Entry | None = None
    member: Entry | None = None
    destination: str = ""
    """As the server spells its parent."""


class Step(ABC):
    """One operation that is being applied."""

    def __init__(self, operation: Operation, settings: LdapBounds, servers: Servers) -> None:
        self.operation = operation
        self.settings = settings
        self.servers = servers
        self.last_dn = operation.place
        self.remark = ""
        """What else was done, for the outcome."""

    @abstractmethod
    def look(self) -> Dialogue[Sight]: ...

    @abstractmethod
    def request(self, sight: Sight, refusal: int) -> Dialogue[tuple[Server, bytes]] | tuple[Server, bytes]:
        """What to send, and where. `refusal` is the server's code for the last attempt. May raise `Conflict`."""

    def look_again(self, sight: Sight) -> Dialogue[Sight]:
        """After the server has accepted the request."""
        return self.look()

    def _entry(self, attributes: tuple[str, ...]) -> Dialogue[Entry]:
        entry = yield from self.servers.locate(self.operation.entry, self.last_dn, attributes)
        if entry is None:
            raise Conflict(f"{self.operation.place} is no longer there.")
        self.last_dn = entry.dn
        return entry

    def _as_spelt_by_server(self, dn: str) -> Dialogue[str]:
        """The bounds are held against the parent's own DN, which may have other spellings than we know."""
        rdn, parent = split_dn(dn)
        if not (holder := (yield from self.servers.read(parent))):
            raise Conflict(f"{parent}, which is to hold the entry, is not there.")
        return f"{rdn},{holder.dn}"


def _bytes(name: str, values: list[str]) -> list[bytes]:
    return [value_as_bytes(name.lower(), value) for value in values]


def _replacing(entry: Entry, values: Values) -> tuple[Server, bytes]:
    edits = [(Edit.REPLACE, name, _bytes(name, list(items))) for name, items in values.items()]
    return entry.server, messages.modify(entry.dn, edits) + entry.server.unchanged(entry)


def _shown(values: list[str]) -> str:
    return listed((f'"{value[:100]}"' for value in values), 5) if values else "empty"


class _Set(Step):
    def look(self) -> Dialogue[Sight]:
        after = self.operation.after
        entry = yield from self._entry(tuple(after))
        values = {name: entry.get(name) for name in after}
        return Sight(values, all(entry.server.schema.same(name, values[name], after[name]) for name in after), entry)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        assert sight.entry
        same, before, after = sight.entry.server.schema.same, self.operation.before, self.operation.after
        due = {name: wanted for name, wanted in after.items() if not same(name, sight.values[name], wanted)}
        for name in due:
            if not same(name, sight.values[name], before[name]):
                now, then = _shown(list(sight.values[name])), _shown(list(before[name]))
                raise Conflict(f"{name} is now {now}. It was {then} when this was planned.")
        return _replacing(sight.entry, due)


class _AddOrRemove(Step):
    """Only its own values count, so that others can come and go meanwhile."""

    def look(self) -> Dialogue[Sight]:
        entry = yield from self._entry(tuple(self.operation.after))
        return Sight({name: entry.get(name) for name in self.operation.after}, not self._due(entry), entry)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        assert sight.entry
        edit = Edit.ADD if self.operation.action is Action.ADD else Edit.DELETE
        edits = [(edit, name, _bytes(name, values)) for name, values in self._due(sight.entry).items()]
        return sight.entry.server, messages.modify(sight.entry.dn, edits) + sight.entry.server.unchanged(sight.entry)

    def _due(self, entry: Entry) -> dict[str, list[str]]:
        without, due = entry.server.schema.without, {}
        for name, after in self.operation.after.items():
            before, present = self.operation.before[name], entry.get(name)
            if self.operation.action is Action.ADD:
                due[name] = without(name, without(name, after, before), present)
            else:
                due[name] = without(name, present, without(name, present, without(name, before, after)))
        return {name: values for name, values in due.items() if values}


class _DisableOrEnable(Step):
    def look(self) -> Dialogue[Sight]:
        disabling, operation = Disabling(self.settings), self.operation
        entry = yield from self._entry(disabling.attributes)
        values = disabling.state_of(entry)
        if {name.lower() for name in values} != {name.lower() for name in operation.after}:
            raise Conflict("The connection's `disabled_attribute` has changed since this was planned.")
        return Sight(values, disabling.is_disabled(entry) == (operation.action is Action.DISABLE), entry)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        assert sight.entry
        entry, operation = sight.entry, self.operation
        if operation.details.get("undoes") and not entry.server.is_active_directory:
            return _replacing(entry, operation.after)
        return _replacing(entry, Disabling(self.settings).switched(entry, disabled=operation.action is Action.DISABLE))


class _Membership(Step):
    def look(self) -> Dialogue[Sight]:
        operation = self.operation
        joins = operation.action is Action.ADD_MEMBER
        [(name, [planned])] = (operation.after if joins else operation.before).items()
        group = yield from self._entry(FOR_MEMBERSHIPS)
        member = yield from self._member(group, planned)
        values = values_for_member(member, name)
        if name == "memberUid":
            if not member.is_gone and planned not in values:
                raise Conflict(f"The uid of {member.dn} is no longer {planned}.")
            values = [planned]
        elif not joins and comparable_dn(planned) != member.normal and not (yield from self.servers.read(planned)):
            values.append(planned)  # It has moved, and this server may not have followed it.
        if is_primary_group(group, member):
            if not joins:
                raise Conflict(f"{operation.name} has become the primary group of {operation.member}.")
            return Sight({name: values}, True, group, member)
        self._asked = name, values
        return (yield from self.look_again(Sight({}, False, group, member)))

    def look_again(self, sight: Sight) -> Dialogue[Sight]:
        assert sight.entry
        (name, values), group, held = self._asked, sight.entry, []
        for value in values:
            if (yield from group.server.holds(group.dn, name, value)):
                held.append(value)
        return Sight({name: held}, bool(held) == (self.operation.action is Action.ADD_MEMBER), group, sight.member)

    def request(self, sight: Sight, refusal: int) -> Dialogue[tuple[Server, bytes]]:
        assert sight.entry
        group, (name, values), placeholder = sight.entry, self._asked, self.settings.placeholder_member
        needs_a_member = name in attributes_needing_a_member(group)
        if self.operation.action is Action.ADD_MEMBER:
            edits = [(Edit.ADD, name, _bytes(name, values))]
            if needs_a_member and (yield from self._has_only(group, name, placeholder)):
                edits.append((Edit.DELETE, name, [placeholder.encode()]))
        else:
            edits = [(Edit.DELETE, name, _bytes(name, list(sight.values[name])))]
            if needs_a_member and refusal == Code.CLASS_VIOLATION:
                edits.insert(0, (Edit.ADD, name, [placeholder.encode()]))
                self.remark = f"It was the last member, so {placeholder or 'the empty DN'} now stands in."
        return group.server, messages.modify(group.dn, edits)

    def _member(self, group: Entry, value: str) -> Dialogue[Entry]:
        identity, dn = self.operation.details["member"], self.operation.details["member_dn"]
        member = (yield from self.servers.locate(identity, dn, FOR_MEMBERSHIPS)) if dn else None
        if member:
            return member
        if self.operation.action is Action.ADD_MEMBER:
            raise Conflict(f"{dn or value} is no longer there.")
        if dn and (yield from self.servers.read(dn)):
            raise Conflict(f"{dn} is now another entry than when this was planned.")
        return Entry(group.server, dn, {"uid": [value]}, is_gone=True)

    def _has_only(self, group: Entry, name: str, value: str) -> Dialogue[bool]:
        if not (yield from group.server.holds(group.dn, name, value)):
            return False
        whole = yield from group.server.read(group.dn, (name,))
        return whole is not None and len(whole.get(name)) == 1


class _Move(Step):
    def look(self) -> Dialogue[Sight]:
        [destination] = self.operation.after["dn"]
        entry = yield from self._entry(())
        if is_same_name(entry.dn, destination):
            return Sight({"dn": [entry.dn]}, True, entry, destination=entry.dn)
        destination = yield from self._as_spelt_by_server(destination)
        return Sight({"dn": [entry.dn]}, is_same_name(entry.dn, destination), entry, destination=destination)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        assert sight.entry
        entry, [source] = sight.entry, self.operation.before["dn"]
        if entry.normal != comparable_dn(source):
            raise Conflict(f"It is now at {entry.dn}. It was at {source} when this was planned.")
        rdn, parent = split_dn(sight.destination)
        stays = comparable_dn(parent) == entry.normal.partition(",")[2]
        # An entry that comes to be named by another attribute may well need the old one.
        old, new = ({name.lower() for name, _ in naming_values(dn)} for dn in (entry.dn, rdn))
        request = messages.rename(entry.dn, rdn, "" if stays else parent, drop_old_name=old == new)
        return entry.server, request + entry.server.unchanged(entry)

    def look_again(self, sight: Sight) -> Dialogue[Sight]:
        self.last_dn = sight.destination
        return self.look()


class _Create(Step):
    def look(self) -> Dialogue[Sight]:
        destination = yield from self._as_spelt_by_server(self.operation.place)
        return (yield from self.look_again(Sight({}, False, destination=destination)))

    def look_again(self, sight: Sight) -> Dialogue[Sight]:
        after, disabling = self.operation.after, Disabling(self.settings)
        entry = yield from self.servers.read(sight.destination, (*after, *disabling.attributes))
        if entry is None:
            return Sight({}, False, destination=sight.destination)
        # The server adds the classes from which the given ones derive.
        is_as_wanted = not any(entry.server.schema.without(name, after[name], entry.get(name)) for name in after)
        values = {name: entry.get(name) for name in after} | disabling.state_of(entry)
        return Sight(values, is_as_wanted, entry, destination=entry.dn)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        if sight.entry:
            raise Conflict(f"Since this was planned, an entry with other values has come to be at {sight.entry.dn}.")
        after, server = self.operation.after, self.servers.holder_of(sight.destination)
        new = Entry(server, sight.destination, {name.lower(): list(values) for name, values in after.items()})
        values = {**after, **starting_values(new, self.settings)}
        return server, messages.add(new.dn, [(name, _bytes(name, list(items))) for name, items in values.items()])


class _Delete(Step):
    def look(self) -> Dialogue[Sight]:
        attributes = (*EVERYTHING, self.settings.disabled_attribute)
        entry = yield from self.servers.locate(self.operation.entry, self.last_dn, attributes)
        return Sight({}, entry is None, entry)

    def request(self, sight: Sight, refusal: int) -> tuple[Server, bytes]:
        assert sight.entry
        entry, operation = sight.entry, self.operation
        if entry.normal not in (comparable_dn(operation.place), comparable_dn(operation.details["from"])):
            raise Conflict(f"It has moved to {entry.dn} since this was planned.")
        if changed := changed_since(operation, entry, self.settings.placeholder_member):
            raise Conflict(f"It has changed since this was planned, in {listed(changed, 10)}.")
        return entry.server, messages.delete(entry.dn) + entry.server.unchanged(entry)

    def look_again(self, sight: Sight) -> Dialogue[Sight]:
        assert sight.entry
        entry = yield from sight.entry.server.read(sight.entry.dn)
        return Sight({}, entry is None or entry.id != sight.entry.id)


STEPS: dict[Action, type[Step]] = {
    Action.CREATE: _Create,
    Action.SET: _Set,
    Action.ADD: _AddOrRemove,
    Action.REMOVE: _AddOrRemove,
    Action.ADD_MEMBER: _Membership,
    Action.REMOVE_MEMBER: _Membership,
    Action.MOVE: _Move,
    Action.DISABLE: _DisableOrEnable,
    Action.ENABLE: _DisableOrEnable,
    Action.DELETE: _Delete,
}
