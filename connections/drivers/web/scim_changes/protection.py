"""The users and groups that no plan may touch."""

import time
from collections.abc import Iterator
from contextlib import suppress

from collectorweb.declarations.wording import listed
from connections.drivers.web.client import Client
from connections.drivers.web.scim_changes.attributes import EntryError
from connections.drivers.web.scim_changes.server import Found, Server, folded, ids_of
from connections.errors import AccessError
from connections.formats.scim import member
from connections.formats.scim_paths import NAME_ATTRIBUTES, Key, Kind
from connections.fulfilment import Action, Values
from connections.settings.scim import ScimSettings
from connections.settings.scim_bounds import ScimBounds
from connections.settings.web import BasicLogin

_FRESH_FOR_SECONDS = 60


class Protection:
    def __init__(self, server: Server, settings: ScimSettings, bounds: ScimBounds) -> None:
        self._server = server
        self._group_names = bounds.protected_groups
        self._names = {"User": set(map(folded, bounds.protected_users)), "Group": set(map(folded, self._group_names))}
        login = settings.sign_in.login if isinstance(settings.sign_in, BasicLogin) else ""
        own_names = [name for name in (login, server.own_id()) if name]
        self._own_names, self._user_names = set(map(folded, own_names)), [*bounds.protected_users, *own_names]
        self._groups: list[tuple[Found, frozenset[str]]] = []
        self._read_at: float | None = None

    def why_untouchable(self, found: Found, action: Action) -> str:
        """Empty if an operation of this kind may touch it."""
        reason = self._why_protected(found)
        if not reason and action is Action.DELETE and found.kind == "Group" and self._has_protected_member(found):
            return f'"{found.name}" has a protected member, whose memberships plans do not end. Delete it by hand.'
        return reason

    def why_name_is_reserved(self, kind: Kind, values: Values) -> str:
        """An application may give rights by a name, so no resource may take a protected one."""
        reserved = self._names[kind] | (self._own_names if kind == "User" else set())
        for attribute, texts in values.items():
            is_name = attribute.lower() in (NAME_ATTRIBUTES[kind].lower(), "externalid")
            if is_name and (name := next((text for text in texts if folded(text) in reserved), None)):
                return f'The name "{name}" is protected on this connection, so plans give it to nobody.'
        return ""

    def _why_protected(self, found: Found) -> str:
        names = {folded(name) for name in (found.id, found.name, found.text("externalId")) if name}
        if found.kind == "User" and names & self._own_names:
            return f'"{found.name}" is the connection\'s own login, which plans never change.'
        if names & self._names[found.kind]:
            return f'"{found.name}" is protected on this connection. Change it by hand.'
        for group, members in self._protected_groups():
            if self._server.has_member(group, found, members):
                return f'"{found.name}" is a member of the protected group "{group.name}". Change it by hand.'
        return ""

    def _has_protected_member(self, group: Found) -> bool:
        members = ids_of(self._server.members(group.id))
        if any(members & {each.id, *its_members} for each, its_members in self._protected_groups()):
            return True
        users = (_named(self._server, "User", name) for name in self._user_names)
        return any(user and self._server.has_member(group, user, members) for user in users)

    def _protected_groups(self) -> list[tuple[Found, frozenset[str]]]:
        if self._read_at is None or time.monotonic() - self._read_at > _FRESH_FOR_SECONDS:
            try:
                self._groups = list(self._with_nested_groups())
            except EntryError as error:
                raise AccessError(f"The protected groups cannot be read, so nothing is changed. {error}") from None
            self._read_at = time.monotonic()
        return self._groups

    def _with_nested_groups(self) -> Iterator[tuple[Found, frozenset[str]]]:
        waiting = [group for name in self._group_names if (group := _named(self._server, "Group", name))]
        seen = {group.id for group in waiting}
        while waiting:
            group = waiting.pop()
            members = self._server.members(group.id)
            yield group, ids_of(members)
            for id in ids_of(each for each in members if str(member(each, "type")).lower() != "user") - seen:
                seen.add(id)
                if nested := self._server.read("Group", id):
                    waiting.append(nested)


def warning_of_unknown_names(settings: ScimSettings, bounds: ScimBounds) -> str:
    """For Test connection, since a misspelt name protects nobody."""
    names: dict[Kind, list[str]] = {"User": bounds.protected_users, "Group": bounds.protected_groups}
    if not any(names.values()):
        return ""
    with Client(settings, hurried=True) as client:
        server = Server(client, settings)
        try:
            unknown = [name for kind in names for name in names[kind] if not _named(server, kind, name)]
        except EntryError as error:
            raise AccessError(f"The protected users and groups cannot be read. {error}") from None
    return f" These are protected, but the server does not know them: {listed(unknown)}." if unknown else ""


def _named(server: Server, kind: Kind, name: str) -> Found | None:
    if found := server.find(Key(kind, NAME_ATTRIBUTES[kind], name)):
        return found
    for by in ("id", "externalId"):
        # A server may refuse what is no id of its own kind, or have no filter by externalId.
        with suppress(EntryError):
            if found := server.find(Key(kind, by, name)):
                return found
    return None
