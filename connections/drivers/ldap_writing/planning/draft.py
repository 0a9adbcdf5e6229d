"""A plan's wishes, and the entries that they are about."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from connections.drivers.ldap_writing.finding import NotFound, Reference
from connections.drivers.ldap_writing.server import Entry, name_in
from connections.fulfilment import Action, Operation, Values, Wish
from connections.settings.ldap_bounds import why_never_written


def entry_reference(wish: Wish) -> Reference:
    return Reference(wish.entry, wish.details.get("find_by", ""))


def member_reference(wish: Wish) -> Reference:
    return Reference(wish.member, wish.details.get("find_member_by", ""))


def kept_groups(wish: Wish) -> list[Reference]:
    return [Reference(*group) for group in wish.details.get("all_but", ())]


def references_of(wish: Wish) -> list[Reference]:
    return [entry_reference(wish), *([member_reference(wish)] if wish.member else []), *kept_groups(wish)]


def new_dn(wish: Wish) -> str:
    """Of a wish to create an entry."""
    return str(wish.details.get("dn") or wish.entry)


class Draft:
    """What the parts of planning share. Wishes are known by their positions."""

    def __init__(self, wishes: Sequence[Wish]) -> None:
        self.wishes = wishes
        self.found: dict[Reference, Entry | NotFound] = {}
        """One object stands for an entry, however it was referred to."""
        self.made: list[tuple[Operation, Entry | None, Entry | None]] = []
        """Each operation with its entry and its member."""
        self._by_dn: dict[str, Entry] = {}
        self._settled: set[int] = set()

    def note(self, found: dict[Reference, Entry | NotFound]) -> None:
        for reference, entry in found.items():
            self.found[reference] = self.known(entry) if isinstance(entry, Entry) else entry

    def known(self, entry: Entry) -> Entry:
        return self._by_dn.setdefault(entry.normal, entry)

    def entry_of(self, position: int) -> Entry | None:
        entry = self.found.get(entry_reference(self.wishes[position]))
        return entry if isinstance(entry, Entry) else None

    def is_absent(self, reference: Reference) -> bool:
        found = self.found.get(reference)
        return isinstance(found, NotFound) and found.is_absent

    def open(self, *actions: Action) -> list[int]:
        """The wishes of these kinds, or of any, that are not refused or passed over."""
        return [
            position
            for position, wish in enumerate(self.wishes)
            if position not in self._settled and (not actions or wish.action in actions)
        ]

    def open_by_entry(self, *actions: Action) -> dict[Entry, list[int]]:
        grouped: dict[Entry, list[int]] = {}
        for position in self.open(*actions):
            if entry := self.entry_of(position):
                grouped.setdefault(entry, []).append(position)
        return grouped

    def settle(self, positions: Iterable[int]) -> None:
        self._settled.update(positions)

    def refuse(self, positions: Iterable[int], problem: str) -> None:
        """Lists each wish as an operation that cannot be applied."""
        for position in positions:
            wish, entry = self.wishes[position], self.entry_of(position)
            member = self.found.get(member_reference(wish))
            # A password that was wished for must not be stored in the plan.
            values = {name: [] if why_never_written(name) else list(items) for name, items in wish.values.items()}
            operation = Operation(
                wish.action,
                entry.id if entry else wish.entry,
                entry.name if entry else name_in(wish.entry),
                entry.dn if entry and wish.action is not Action.CREATE else "",
                member.name if isinstance(member, Entry) else name_in(wish.member),
                before=values if wish.action is Action.REMOVE else {},
                after={} if wish.action is Action.REMOVE else values,
                wishes=[position],
                problem=problem,
            )
            self.made.append((operation, None, None))
            self._settled.add(position)

    def add(
        self,
        action: Action,
        entry: Entry,
        positions: Iterable[int],
        change: tuple[Values, Values],
        details: Mapping[str, Any] | None = None,
        *,
        member: Entry | None = None,
        problem: str = "",
    ) -> None:
        """`change` is the values before and after."""
        details = {"member": member.id, "member_dn": member.dn} if member else details or {}
        name, served = member.name if member else "", sorted(set(positions))
        operation = Operation(action, entry.id, entry.name, entry.dn, name, *change, details, served, problem=problem)
        self.made.append((operation, entry, member))
