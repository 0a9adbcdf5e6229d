"""The operations that take back what was done to a SCIM server."""

from collections.abc import Sequence
from dataclasses import replace

from connections.formats.scim_paths import Key
from connections.fulfilment import Action, Operation, Outcome, Reversal, Values
from connections.settings.scim_bounds import ScimBounds

_OPPOSITES = {
    Action.CREATE: Action.DELETE,
    Action.SET: Action.SET,
    Action.ADD: Action.REMOVE,
    Action.REMOVE: Action.ADD,
    Action.ADD_MEMBER: Action.REMOVE_MEMBER,
    Action.REMOVE_MEMBER: Action.ADD_MEMBER,
    Action.DISABLE: Action.ENABLE,
    Action.ENABLE: Action.DISABLE,
}
_DELETED = "A deletion cannot be undone: a new resource would have another id, and none of the old one's data."


def reversal(bounds: ScimBounds, done: Sequence[tuple[Operation, Outcome]]) -> Reversal:
    deleted = {operation.details["key"] for operation, _ in done if operation.action is Action.DELETE}
    operations, lost = [], {}
    for position, (operation, outcome) in reversed(list(enumerate(done))):
        keys = {
            name: key for name, key in {**operation.details, **outcome.details}.items() if name in ("key", "member")
        }
        if operation.action is Action.DELETE:
            lost[position] = _DELETED
            continue
        if deleted & set(keys.values()):
            lost[position] = "The same plan deleted what it was done to."
            continue
        action, key, (before, after) = (
            _OPPOSITES[operation.action],
            Key.parse(keys["key"]),
            _swapped(operation, outcome),
        )
        details = {
            **keys,
            "brings_back": operation.details.get("takes_away", {}),
            "takes_away": operation.details.get("brings_back", {}),
        }
        opposite = replace(operation, action=action, entry=key.value, before=before, after=after, details=details)
        problem = bounds.why_out_of_bounds(action, key.kind, after)
        operations.append(replace(opposite, wishes=[position], needs=(), problem=problem))
    return Reversal(operations, lost)


def _swapped(operation: Operation, outcome: Outcome) -> tuple[Values, Values]:
    """The undo's values before and after. They leave out what somebody else had done by the time of applying."""
    stored = outcome.read_back or operation.after
    if operation.action is Action.CREATE:
        return stored, {}
    found: Values = outcome.details.get("found", {})
    names = list(found or operation.after)
    if operation.action not in (Action.ADD, Action.REMOVE):
        return {name: stored[name] for name in names}, {name: operation.before[name] for name in names}
    added = {name: [text for text in operation.after[name] if text not in found.get(name, ())] for name in names}
    removed = {name: [text for text in operation.before[name] if not found or text in found[name]] for name in names}
    return added, removed
