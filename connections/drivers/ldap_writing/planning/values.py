"""The operations on an entry's values, and on whether it is disabled."""

from collections.abc import Iterable

from connections.drivers.ldap_writing.bounds import ON_VALUES
from connections.drivers.ldap_writing.conventions import Disabling, starting_values
from connections.drivers.ldap_writing.planning.draft import Draft, entry_reference
from connections.drivers.ldap_writing.planning.tree import Tree
from connections.drivers.ldap_writing.server import Entry, Unreadable
from connections.formats.directory import value_as_bytes
from connections.formats.dn import naming_values
from connections.fulfilment import Action, Values
from connections.settings.ldap_bounds import LdapBounds


class _Wanted:
    """All wishes on one attribute of one entry."""

    def __init__(self, entry: Entry, name: str) -> None:
        self.name = name
        self._entry = entry
        self._schema = entry.server.schema
        self.positions: list[int] = []
        self._lists: dict[Action, list[list[str]]] = {action: [] for action in ON_VALUES}

    def take(self, position: int, action: Action, values: Iterable[str]) -> None:
        self.positions.append(position)
        self._lists[action].append(self._schema.distinct(self.name, values))

    @property
    def is_set(self) -> bool:
        return bool(self._lists[Action.SET])

    def problem(self) -> str:
        name, schema, sets = self.name, self._schema, self._lists[Action.SET]
        added = self._all(Action.ADD)
        if not schema.knows(name):
            return f"The directory has no attribute {name}. Check its spelling."
        if any(not schema.same(name, other, sets[0]) for other in sets):
            return f"The line sets {name} of {self._entry.name} to different values. Correct it."
        if schema.without(name, added, self._all(Action.REMOVE)) != added:
            return f"The line both adds and removes a value of {name} of {self._entry.name}. Correct it."
        if schema.own_name(name) in self._entry.unspellable:
            return f"{name} of {self._entry.name} holds bytes that are no text, which a plan could not restore."
        try:
            for value in (*self._all(Action.SET), *added):
                value_as_bytes(name.lower(), value)
        except ValueError as error:
            return str(error)
        return ""

    def with_additions(self, present: list[str]) -> list[str]:
        start = self._lists[Action.SET][0] if self.is_set else present
        return [*start, *self._schema.without(self.name, self._all(Action.ADD), start)]

    def result(self, present: list[str]) -> list[str]:
        return self._schema.without(self.name, self.with_additions(present), self._all(Action.REMOVE))

    def _all(self, action: Action) -> list[str]:
        return self._schema.distinct(self.name, (value for values in self._lists[action] for value in values))


def plan_values(settings: LdapBounds, draft: Draft, tree: Tree) -> None:
    """An entry gets at most one operation of each kind. A new one is created with the values that it is to have."""
    on_values = draft.open_by_entry(*ON_VALUES)
    for entry, positions in on_values.items():
        if not entry.is_new:
            _plan_changes(draft, tree, entry, _wanted(draft, tree, entry, positions))
    for entry, positions in draft.open_by_entry(Action.CREATE).items():
        if entry.is_new:
            _plan_creation(settings, draft, entry, positions, _wanted(draft, tree, entry, on_values.get(entry, [])))


def plan_disabling(settings: LdapBounds, draft: Draft) -> None:
    disabling = Disabling(settings)
    for entry, positions in draft.open_by_entry(Action.DISABLE, Action.ENABLE).items():
        action, *others = {draft.wishes[position].action for position in positions}
        if others:
            draft.refuse(positions, f"The line both disables and enables {entry.name}. Correct it.")
            continue
        wanted = action is Action.DISABLE
        try:
            if disabling.is_disabled(entry) != wanted:
                change = disabling.state_of(entry), disabling.switched(entry, disabled=wanted)
                draft.add(action, entry, positions, change)
        except Unreadable as error:
            draft.refuse(positions, str(error))


def _wanted(draft: Draft, tree: Tree, entry: Entry, positions: list[int]) -> list[_Wanted]:
    """Refuses each wish that has a problem with any of its attributes."""
    schema = entry.server.schema
    by_name: dict[str, _Wanted] = {}
    for position in positions:
        wish = draft.wishes[position]
        for name, values in wish.values.items():
            by_name.setdefault(schema.own_name(name), _Wanted(entry, name)).take(position, wish.action, values)
    problems: dict[int, str] = {}
    for wanted in by_name.values():
        problem = wanted.problem()
        result = wanted.result(_after_renaming(entry, tree, wanted.name))
        if not problem and schema.without(wanted.name, _in_name(entry, tree.final_dn(entry), wanted.name), result):
            problem = f"{wanted.name} gives {entry.dn} its name. Rename it with a move."
        problems |= dict.fromkeys(wanted.positions if problem else (), problem)
    for position, problem in problems.items():
        draft.refuse([position], problem)
    if problems:
        return _wanted(draft, tree, entry, [position for position in positions if position not in problems])
    return list(by_name.values())


def _in_name(entry: Entry, dn: str, name: str) -> list[str]:
    own_name = entry.server.schema.own_name
    return [value for kind, value in naming_values(dn) if own_name(kind) == own_name(name)]


def _after_renaming(entry: Entry, tree: Tree, name: str) -> list[str]:
    if entry not in tree.moves or not (new := _in_name(entry, tree.moves[entry], name)):
        return entry.get(name)
    return entry.server.schema.without(name, entry.get(name), [*_in_name(entry, entry.dn, name), *new]) + new


def _dns_among(entry: Entry, values: Values) -> list[str]:
    return [value for name, items in values.items() if entry.server.schema.holds_dns(name) for value in items]


def _plan_changes(draft: Draft, tree: Tree, entry: Entry, attributes: list[_Wanted]) -> None:
    steps: dict[Action, list[tuple[_Wanted, list[str], list[str]]]] = {}
    for wanted in attributes:
        present = _after_renaming(entry, tree, wanted.name)
        grown, result = wanted.with_additions(present), wanted.result(present)
        by_value = [(Action.ADD, present, grown), (Action.REMOVE, grown, result)]
        for action, before, after in [(Action.SET, present, result)] if wanted.is_set else by_value:
            if not entry.server.schema.same(wanted.name, before, after):
                steps.setdefault(action, []).append((wanted, before, after))
    for action, changes in steps.items():
        old = {wanted.name: before for wanted, before, _ in changes}
        new = {wanted.name: after for wanted, _, after in changes}
        positions = [
            position
            for wanted, _, _ in changes
            for position in wanted.positions
            if action in (Action.SET, draft.wishes[position].action)
        ]
        awaits_renaming = any(_after_renaming(entry, tree, name) != entry.get(name) for name in new)
        dns = _dns_among(entry, new) + [tree.final_dn(entry)] * awaits_renaming
        draft.add(action, entry, positions, (old, new), {"refers_to": dns} if dns else {})


def _plan_creation(
    settings: LdapBounds, draft: Draft, entry: Entry, positions: list[int], attributes: list[_Wanted]
) -> None:
    schema, wish = entry.server.schema, draft.wishes[positions[0]]
    spellings = [*(name for name, _ in naming_values(entry.dn)), entry_reference(wish).attribute, *wish.values]
    for wanted in attributes:
        entry.values[schema.own_name(wanted.name)] = wanted.result(entry.get(wanted.name))
        spellings.append(wanted.name)
        positions = positions + wanted.positions
    names = {schema.own_name(name): name for name in spellings}
    automatic = {name.lower() for name in starting_values(entry, settings)}
    values = {names[name]: items for name, items in entry.values.items() if items and name not in automatic}
    draft.add(Action.CREATE, entry, positions, ({}, values), {"refers_to": _dns_among(entry, values)})
