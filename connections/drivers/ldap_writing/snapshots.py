"""What a plan keeps of an entry that it deletes, and how it tells that the entry has changed since."""

from connections.drivers.ldap_writing.server import Entry
from connections.formats.directory import MEMBER_ATTRIBUTES, is_binary, is_left_out
from connections.fulfilment import Operation

EVERYTHING = ("*",)
_IDENTIFIERS = ("objectguid", "objectsid")
_MEMBERS = {name.lower() for name in MEMBER_ATTRIBUTES}
_CHANGING_UNASKED = {
    *"badpasswordtime badpwdcount distinguishedname dscorepropagationdata entrycsn lastlogoff lastlogon".split(),
    *"logoncount memberof usnchanged usncreated whenchanged".split(),
}


def snapshot(entry: Entry) -> dict[str, list[str]]:
    """Without passwords, pictures and the server's own bookkeeping."""
    return {
        name: values
        for name, values in entry.values.items()
        if values
        and not (name in _CHANGING_UNASKED or is_left_out(name, ()))
        and (name in _IDENTIFIERS or not is_binary(name))
    }


def changed_since(deletion: Operation, entry: Entry, placeholder_member: str) -> list[str]:
    """The attributes that differ from those which the deletion was planned on."""
    schema = entry.server.schema
    then, now = {schema.own_name(name): values for name, values in deletion.before.items()}, snapshot(entry)
    names = {*then, *(_MEMBERS if deletion.details.get("undoes") else now)}
    changed = []
    for name in sorted(names):
        had, has = then.get(name, []), entry.get(name)
        if name in _MEMBERS:
            differs = bool(schema.without(name, has, [*had, placeholder_member]))
        elif name == "objectclass":
            differs = bool(schema.without(name, had, has))
        elif name in deletion.details.get("changing", ()):
            differs = False
        elif schema.holds_dns(name):
            # The server follows the entries that these name when they are moved or deleted.
            differs = len(has) > len(had)
        else:
            differs = not schema.same(name, had, has)
        changed += [name] * differs
    return changed
