"""Holding an operation to the admin's bounds. Planning and applying both ask here."""

from collections.abc import Iterable

from connections.drivers.ldap_writing.protection import Protection
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.drivers.ldap_writing.server import Entry
from connections.formats.directory import ATTRIBUTE_NAME
from connections.formats.dn import ancestors, naming_values
from connections.fulfilment import Action, Operation
from connections.settings.ldap_bounds import LdapBounds, why_never_written

ON_VALUES = (Action.SET, Action.ADD, Action.REMOVE)
ON_MEMBERS = (Action.ADD_MEMBER, Action.REMOVE_MEMBER)


def naming_attributes(dn: str) -> set[str]:
    return {name.lower() for name, _ in naming_values(dn)}


def destination_of(operation: Operation) -> str:
    """The DN that an operation gives its entry, if it gives one."""
    if operation.action is Action.MOVE:
        return next(iter(operation.after.get("dn", ())), "")
    return operation.place if operation.action is Action.CREATE else ""


class Guard:
    """Each method says why something is refused, or gives an empty text."""

    def __init__(self, settings: LdapBounds) -> None:
        self._settings = settings
        self._subtrees = {comparable_dn(dn) for dn in settings.allowed_subtrees}

    def refuses_kind(self, action: Action, attributes: Iterable[str], new_dn: str = "") -> str:
        """A new entry needs no leave for its classes, nor for the attribute in its `new_dn`."""
        settings = self._settings
        if reason := settings.why_forbidden(action):
            return reason
        if action is not Action.CREATE and action not in ON_VALUES:
            return ""
        free = {"objectclass", *naming_attributes(new_dn)} if new_dn else set()
        reasons = (settings.why_attribute_forbidden(name) for name in attributes if name.lower() not in free)
        return next(filter(None, reasons), "")

    def refuses_by_settings(self, operation: Operation, dn: str, destination: str) -> str:
        """For an entry that is at `dn`, which is empty for a new one."""
        action = operation.action
        names = [*operation.before, *operation.after]
        if reason := self.refuses_kind(action, names, destination if action is Action.CREATE else ""):
            return reason
        # The top of a subtree may be changed, but must stay what and where it is.
        top_too = action not in (Action.CREATE, Action.MOVE, Action.DELETE)
        for place in filter(None, (dn, destination)):
            normal = comparable_dn(place)
            if self._subtrees.isdisjoint(ancestors(normal)) and not (top_too and normal in self._subtrees):
                return f"{place} is not below any of the connection's `allowed_subtrees`. An admin can add one."
        return self._refuses_name(dn, destination) if destination else ""

    def refuses(
        self, operation: Operation, protection: Protection, entry: Entry | None, member: Entry | None, destination: str
    ) -> str:
        whole = operation.action in (Action.MOVE, Action.DELETE)
        return (
            (protection.why_protected(entry, with_children=whole) if entry else "")
            or (protection.why_protected(member) if member else "")
            or (protection.why_place_protected(destination) if destination else "")
            or self.refuses_by_settings(operation, entry.dn if entry else "", destination)
        )

    def _refuses_name(self, dn: str, destination: str) -> str:
        """A server writes the values in an entry's name to its attributes."""
        had = naming_attributes(dn) if dn else None
        for name, _ in naming_values(destination):
            if not ATTRIBUTE_NAME.fullmatch(name):
                return f"{destination} names an attribute by its number. Use its name."
            if had is None or name.lower() in had:
                reason = why_never_written(name, self._settings.disabled_attribute)
            else:
                reason = self._settings.why_attribute_forbidden(name)
            if reason:
                return reason
        return ""
