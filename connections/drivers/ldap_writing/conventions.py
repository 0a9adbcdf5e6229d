"""How each kind of directory says that an account is disabled, and who is in a group."""

from connections.drivers.ldap_writing.server import Entry, Server, Unreadable
from connections.fulfilment import Values
from connections.settings.ldap_bounds import LdapBounds

ACCOUNT_CONTROL = "userAccountControl"
_DISABLED, _PERSON, _COMPUTER = 0x2, 0x200, 0x1000
_MEMBER_ATTRIBUTE_BY_CLASS = {
    "group": "member",
    "groupofnames": "member",
    "groupofmembers": "member",
    "groupofentries": "member",
    "groupofuniquenames": "uniqueMember",
    "posixgroup": "memberUid",
}
_NEEDING_A_MEMBER = {"groupofnames": "member", "groupofuniquenames": "uniqueMember"}
FOR_MEMBERSHIPS = ("objectClass", "uid", "objectSid", "primaryGroupID")
"""What must be read of groups and their members."""


class Disabling:
    def __init__(self, settings: LdapBounds) -> None:
        self._settings = settings
        self.attributes = (ACCOUNT_CONTROL, settings.disabled_attribute)

    def attribute_on(self, server: Server) -> str:
        return ACCOUNT_CONTROL if server.is_active_directory else self._settings.disabled_attribute

    def state_of(self, entry: Entry) -> dict[str, list[str]]:
        name = self.attribute_on(entry.server)
        return {name: entry.get(name)}

    def is_disabled(self, entry: Entry) -> bool:
        """Raises `Unreadable` for an entry that can be neither."""
        name, schema = self.attribute_on(entry.server), entry.server.schema
        if entry.server.is_active_directory:
            if not entry.get(name):
                raise Unreadable(f"{entry.dn} is no account, or the login may not read its {name}.")
            return bool(int(entry.first(name)) & _DISABLED)
        if not schema.knows(name):
            raise Unreadable(
                f"The directory has no attribute {name}. An admin can name the one that disables an account in the "
                "connection's `disabled_attribute`."
            )
        return not schema.without(name, [self._settings.disabled_value], entry.get(name))

    def switched(self, entry: Entry, *, disabled: bool) -> Values:
        name = self.attribute_on(entry.server)
        if entry.server.is_active_directory:
            flags = int(entry.first(name))
            return {name: [str(flags | _DISABLED if disabled else flags & ~_DISABLED)]}
        value = self._settings.disabled_value if disabled else self._settings.enabled_value
        return {name: [value] if value else []}


def member_attributes(group: Entry) -> list[str]:
    """Those that its classes give it. A new member goes into the first."""
    classes = group.classes
    return list(dict.fromkeys(name for kind, name in _MEMBER_ATTRIBUTE_BY_CLASS.items() if kind in classes))


def values_for_member(member: Entry, attribute: str) -> list[str]:
    """The values of a group's attribute that would stand for the member."""
    return list(member.get("uid")) if attribute == "memberUid" else [member.dn] * bool(member.dn)


def attributes_needing_a_member(group: Entry) -> list[str]:
    classes = group.classes
    return [name for kind, name in _NEEDING_A_MEMBER.items() if kind in classes]


def is_primary_group(group: Entry, member: Entry) -> bool:
    """Active Directory keeps this one membership with the account, as the end of the group's SID."""
    domain, _, rid = group.first("objectSid").rpartition("-")
    return bool(rid) and member.first("primaryGroupID") == rid and member.first("objectSid").startswith(f"{domain}-")


def starting_values(entry: Entry, settings: LdapBounds) -> dict[str, list[str]]:
    """What a new entry gets besides the line's values."""
    values = {name: [settings.placeholder_member] for name in attributes_needing_a_member(entry)}
    if entry.server.is_active_directory and entry.classes & {"user", "inetorgperson", "computer"}:
        # By default it would also be marked as needing no password, and could then be enabled without one.
        values[ACCOUNT_CONTROL] = [str(_DISABLED | (_COMPUTER if "computer" in entry.classes else _PERSON))]
    return values
