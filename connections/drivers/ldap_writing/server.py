"""One server that has accepted the login, and its entries."""

import uuid
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

from connections.drivers.directory import Attributes, Directory
from connections.drivers.ldap_writing import messages
from connections.drivers.ldap_writing.messages import Code, Reply, Scope, Search
from connections.drivers.ldap_writing.pipeline import Dialogue, Pipeline
from connections.drivers.ldap_writing.schema import Schema, comparable_dn
from connections.errors import AccessError
from connections.formats.directory import IncompleteRangeError, is_binary, merge_ranges, value_as_text
from connections.formats.dn import is_within_normal, naming_values, normal_dn
from connections.settings.ldap import LdapServer

_ACTIVE_DIRECTORY = "1.2.840.113556.1.4.800"
_ABOUT_THE_SERVER = (
    "defaultNamingContext namingContexts subschemaSubentry supportedCapabilities supportedControl".split()
)


class Unreadable(Exception):
    """The server would not tell something about one entry. Other entries may be fine."""

    @classmethod
    def after(cls, reply: Reply, what: str) -> "Unreadable":
        if reply.code == Code.REFERRAL:
            return cls(f"{what} is on another server, and referrals are not followed. An admin can add that server.")
        return cls(f"The server would not tell about {what}. Check the login's rights. It said: {reply.words}.")


@dataclass(eq=False)
class Entry:
    server: "Server"
    dn: str
    values: dict[str, list[str]]
    """By the server's own names in lower case, as our readers spell them."""
    is_new: bool = False
    """The plan that is being made creates it."""
    is_gone: bool = False
    """It stands for a member that is no longer there."""
    unspellable: Collection[str] = ()
    """The attributes with bytes that our readers give as base64, though their names do not say so."""

    @cached_property
    def normal(self) -> str:
        return comparable_dn(self.dn)

    @property
    def id(self) -> str:
        """Its GUID, or else its DN."""
        return self.first(self.server.id_attribute).lower() or self.dn

    @property
    def name(self) -> str:
        return self.first("cn") or name_in(self.dn)

    def get(self, name: str) -> list[str]:
        return self.values.get(name.lower()) or self.values.get(self.server.schema.own_name(name), [])

    def first(self, name: str) -> str:
        return values[0] if (values := self.values.get(name.lower())) else ""

    @property
    def classes(self) -> set[str]:
        return {name.lower() for name in self.get("objectClass")}


def name_in(dn: str) -> str:
    try:
        return naming_values(dn)[0][1]
    except ValueError:
        return dn


def is_same_name(dn: str, other: str) -> bool:
    """Whether two DNs are the same, also in the letter case of the entry's own name."""
    if comparable_dn(dn) != comparable_dn(other):
        return False
    return sorted(value for _, value in naming_values(dn)) == sorted(value for _, value in naming_values(other))


@cache
def _search(scope: Scope, attributes: tuple[str, ...]) -> Search:
    return Search(scope, attributes)


class Server:
    def __init__(self, directory: Directory, address: LdapServer) -> None:
        self.directory = directory
        self.host = address.host
        self.base = address.base_dn
        self.normal_base = normal_dn(address.base_dn)
        self.pipeline = Pipeline(directory.socket, address.host)
        about = self._texts("", _ABOUT_THE_SERVER, messages.ANY_ENTRY)
        self.is_active_directory = _ACTIVE_DIRECTORY in about.get("supportedcapabilities", [])
        self.takes_conditions = messages.ASSERTION_CONTROL in about.get("supportedcontrol", [])
        self.partitions = [dn for dn in about.get("namingcontexts", []) if dn]
        around_base = [dn for dn in self.partitions if is_within_normal(self.normal_base, comparable_dn(dn))]
        self.top = max(around_base, key=len, default=self.base)
        """The top of the tree that the base DN is in."""
        self.domain = next(iter(about.get("defaultnamingcontext", [])), self.top)
        self.id_attribute = "objectGUID" if self.is_active_directory else "entryUUID"
        self._always = ("objectGUID", "adminCount") if self.is_active_directory else ("entryUUID", "entryCSN")
        subschema = messages.equal("objectClass", b"subschema")
        self.schema = Schema(
            definition
            for dn in about.get("subschemasubentry", [])
            for definition in self._texts(dn, ["attributeTypes"], subschema).get("attributetypes", [])
        )

    def read(self, dn: str, attributes: tuple[str, ...] = ()) -> Dialogue[Entry | None]:
        reply = yield self.pipeline, _search(Scope.ENTRY, self._always + attributes).at(dn)
        if reply.code not in (Code.SUCCESS, Code.NO_SUCH_ENTRY):
            raise Unreadable.after(reply, dn)
        if reply.code == Code.SUCCESS and not reply.entries:
            raise Unreadable(f"{dn} is there, but the login may not read it. Grant it the right.")
        return self._entry(*reply.entries[0]) if reply.entries else None

    def search(self, base: str, condition: bytes, attributes: tuple[str, ...] = ()) -> Dialogue[list[Entry]]:
        """For a condition that few entries meet. Past the server's size limit it raises `Unreadable`."""
        reply = yield self.pipeline, _search(Scope.SUBTREE, self._always + attributes).at(base, condition)
        if reply.code != Code.SUCCESS:
            raise Unreadable.after(reply, f"the entries below {base}")
        return [self._entry(*found) for found in reply.entries]

    def holds(self, dn: str, name: str, value: str) -> Dialogue[bool]:
        """Asks about one value, so that a group of any size costs the same, and the server's own rules decide."""
        if self.is_active_directory:
            # Samba pastes the value of a comparison into a filter, without escaping it.
            reply = yield self.pipeline, _search(Scope.ENTRY, ()).at(dn, messages.equal(name, value.encode()))
            if reply.code != Code.SUCCESS:
                raise Unreadable.after(reply, f"{name} of {dn}")
            return bool(reply.entries)
        # Unlike a search, a comparison says so if the login may not read the attribute.
        reply = yield self.pipeline, messages.compare(dn, name, value)
        if reply.code not in (Code.COMPARE_TRUE, Code.COMPARE_FALSE, Code.NO_SUCH_ATTRIBUTE):
            raise Unreadable.after(reply, f"{name} of {dn}")
        return reply.code == Code.COMPARE_TRUE

    def has_id(self, guid: str) -> bytes:
        """The filter for a GUID."""
        parsed = uuid.UUID(guid)
        return messages.equal(self.id_attribute, parsed.bytes_le if self.is_active_directory else str(parsed).encode())

    def unchanged(self, entry: Entry) -> bytes:
        """To append to a write: a server that can then refuses it if the entry has changed since it was read."""
        known = [name for name in ("entryUUID", "entryCSN") if self.takes_conditions and entry.first(name)]
        conditions = [messages.equal(name, entry.first(name).encode()) for name in known]
        return messages.only_if(messages.all_of(conditions)) if conditions else b""

    def _entry(self, dn: str, attributes: Attributes) -> Entry:
        is_ranged = ";range=" in "".join(attributes)
        if is_ranged:
            attributes = self.directory.with_all_ranges(dn, dict(attributes))
        texts = {name: [value_as_text(name, value) for value in values] for name, values in attributes.items()}
        unspellable = [
            name
            for name, values in texts.items()
            if "".join(values).encode() != b"".join(attributes[name]) and not is_binary(name)
        ]
        try:
            return Entry(self, dn, merge_ranges(texts) if is_ranged else texts, unspellable=unspellable)
        except IncompleteRangeError as error:
            raise AccessError(f"{dn}: {error} It may have changed while it was read.") from None

    def _texts(self, dn: str, attributes: Iterable[str], condition: bytes) -> dict[str, list[str]]:
        reply = self.pipeline.ask(Search(Scope.ENTRY, list(attributes)).at(dn, condition))
        return {
            name: [value.decode(errors="replace") for value in values]
            for _, found in reply.entries
            for name, values in found.items()
        }
