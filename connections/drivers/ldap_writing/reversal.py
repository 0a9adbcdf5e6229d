"""The operations that undo those which were done."""

from collections.abc import Sequence
from dataclasses import replace

from connections.drivers.ldap_writing.bounds import ON_MEMBERS, Guard, destination_of
from connections.drivers.ldap_writing.order import with_needs
from connections.fulfilment import Action, Operation, Outcome, Reversal, Values
from connections.settings.ldap_bounds import LdapBounds

_PAIRS = {Action.ADD: Action.REMOVE, Action.ADD_MEMBER: Action.REMOVE_MEMBER, Action.DISABLE: Action.ENABLE}
_OPPOSITES = {**_PAIRS, **{other: one for one, other in _PAIRS.items()}, Action.CREATE: Action.DELETE}
_DELETED = (
    "A deleted entry cannot be brought back with its GUID, password and memberships. Restore it from a backup, or from "
    "Active Directory's Recycle Bin. The plan shows the values that it had."
)


def reversal(settings: LdapBounds, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
    guard = Guard(settings)
    deleted = {operation.entry for operation, _ in done if operation.action is Action.DELETE}
    operations, lost = [], {}
    for position, (operation, outcome) in reversed(list(enumerate(done))):
        if operation.action is Action.DELETE:
            lost[position] = _DELETED
        elif not deleted.isdisjoint([operation.entry, operation.details.get("member")]):
            lost[position] = "The same plan deleted the entry afterwards."
        elif outcome.details.get("member_is_gone"):
            lost[position] = "The member's own entry was already gone."
        else:
            reverse = _reverse(operation, outcome)
            problem = guard.refuses_by_settings(reverse, reverse.place, destination_of(reverse))
            operations.append(replace(reverse, wishes=[position], problem=problem))
    return Reversal(with_needs(operations), lost)


def _reverse(operation: Operation, outcome: Outcome) -> Operation:
    known, action = outcome.details, operation.action
    dn = known.get("dn", operation.place)
    before, after = _change_made(operation, outcome)
    details: dict[str, object] = {"undoes": True}
    if action in ON_MEMBERS:
        details |= {name: known.get(name, operation.details[name]) for name in ("member", "member_dn")}
    if action in (Action.MOVE, Action.CREATE):
        details["from"] = dn
    entry = known.get("id", operation.entry)
    return Operation(
        _OPPOSITES.get(action, action), entry, operation.name, dn, operation.member, after, before, details
    )


def _change_made(operation: Operation, outcome: Outcome) -> tuple[Values, Values]:
    """The values before and after. What someone else had already changed as the plan wanted is left out."""
    before = outcome.details.get("replaced", operation.before)
    after = operation.after if outcome.read_back is None else outcome.read_back
    if operation.action in ON_MEMBERS:
        return {name: values[:1] for name, values in before.items()}, {
            name: values[:1] for name, values in after.items()
        }
    if operation.action is Action.SET:
        changed = [name for name in after if set(before[name]) != set(after[name])]
        return {name: before[name] for name in changed}, {name: after[name] for name in changed}
    if operation.action in (Action.ADD, Action.REMOVE) and "replaced" not in outcome.details:
        return operation.before, operation.after
    return before, after
