"""The order of a plan's operations, and which of them need which."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from connections.drivers.ldap_writing.bounds import destination_of
from connections.drivers.ldap_writing.finding import is_guid
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.formats.dn import ancestors
from connections.fulfilment import Action, Operation

# Access is taken away first. A server that does not keep references up to date also finds a member only by its old DN.
_PHASES = {
    Action.DISABLE: 0,
    Action.REMOVE_MEMBER: 1,
    Action.CREATE: 2,
    Action.MOVE: 2,
    Action.SET: 3,
    Action.ADD: 4,
    Action.REMOVE: 5,
    Action.ENABLE: 6,
    Action.ADD_MEMBER: 7,
    Action.DELETE: 8,
}
_CIRCLE = "It waits for operations that wait for each other, as when two entries swap names. Make it in two plans."


def in_working_order(operations: Sequence[Operation]) -> list[Operation]:
    """With their `needs`. What needs an operation that has a problem gets one too."""
    needs = _needs(operations)
    sorter = TopologicalSorter(dict(enumerate(needs)))
    with suppress(CycleError):
        sorter.prepare()
    ranks: dict[int, tuple[int, int]] = {}
    while ready := sorter.get_ready():
        for at in ready:
            after_needs = [(ranks[need][0], ranks[need][1] + 1) for need in needs[at]]
            ranks[at] = max([(_PHASES.get(operations[at].action, 0), 0), *after_needs])
        sorter.done(*ready)
    order = sorted(ranks, key=lambda at: (ranks[at], operations[at].action, min(operations[at].wishes)))
    positions = {at: position for position, at in enumerate(order)}
    ordered: list[Operation] = []
    for at in order:
        operation = operations[at]
        if earlier := sorted(positions[need] for need in needs[at]):
            stuck = next((ordered[need] for need in earlier if ordered[need].problem), None)
            inherited = f"It needs the operation on {stuck.name}, which cannot be applied." if stuck else ""
            operation = replace(operation, needs=earlier, problem=operation.problem or inherited)
        ordered.append(operation)
    circular = (operation for at, operation in enumerate(operations) if at not in ranks)
    return ordered + [replace(operation, problem=operation.problem or _CIRCLE) for operation in circular]


def with_needs(operations: Sequence[Operation]) -> list[Operation]:
    """For operations whose order is settled, such as those that undo a plan."""
    needs = _needs(operations)
    arrivals_below: dict[str, list[int]] = {}
    for at, operation in enumerate(operations):
        if operation.action is Action.MOVE:
            needs[at].update(arrivals_below.get(_source(operation), ()))
            for above in ancestors(comparable_dn(destination_of(operation))):
                arrivals_below.setdefault(above, []).append(at)
    return [
        replace(operation, needs=sorted(need for need in needs[at] if need < at))
        for at, operation in enumerate(operations)
    ]


def _source(operation: Operation) -> str:
    """The normal DN that it vacates, if any."""
    return comparable_dn(operation.details["from"]) if "from" in operation.details else ""


def _needs(operations: Sequence[Operation]) -> list[set[int]]:
    arrivals: dict[str, int] = {}
    departures: dict[str, int] = {}
    departures_from: dict[str, list[int]] = {}
    for at, operation in enumerate(operations):
        if destination := destination_of(operation):
            arrivals[comparable_dn(destination)] = at
        if source := _source(operation):
            departures[source] = at
            departures_from.setdefault(source.partition(",")[2], []).append(at)

    needs: list[set[int]] = []
    for at, operation in enumerate(operations):
        found: set[int | None] = set()
        destination = comparable_dn(destination_of(operation))
        source = _source(operation)
        # An entry without a GUID is one that the plan creates. One with a GUID is found wherever it is.
        named = [each for each in (operation.entry, operation.details.get("member", "")) if each and not is_guid(each)]
        if operation.action is not Action.REMOVE_MEMBER:
            found.update(arrivals.get(comparable_dn(dn)) for dn in [*named, *operation.details.get("refers_to", ())])
        for place in filter(None, (source, destination)):
            found.add(next((arrivals[above] for above in ancestors(place) if above in arrivals), None))
        if destination in departures and operations[departures[destination]].action is Action.MOVE:
            found.add(departures[destination])
        if operation.action is Action.DELETE and source:
            found.update(departures_from.get(source, ()))
        needs.append({need for need in found if need is not None and need != at})
    return needs
