"""The operations that change the tree: creating, moving and deleting entries."""

from collections import Counter
from collections.abc import Iterable

from connections.drivers.ldap_writing.conventions import starting_values
from connections.drivers.ldap_writing.finding import NotFound, Reference, Servers
from connections.drivers.ldap_writing.messages import Code, Scope, Search
from connections.drivers.ldap_writing.pipeline import Dialogue, together
from connections.drivers.ldap_writing.planning.draft import Draft, entry_reference, new_dn
from connections.drivers.ldap_writing.schema import comparable_dn
from connections.drivers.ldap_writing.server import Entry, Unreadable, is_same_name
from connections.drivers.ldap_writing.snapshots import EVERYTHING, snapshot
from connections.formats.directory import value_as_bytes
from connections.formats.dn import ancestors, naming_values, split_dn
from connections.fulfilment import Action, Wish
from connections.settings.ldap_bounds import LdapBounds


def wished_dn(wish: Wish, dn: str) -> str:
    """Where a move takes the entry that is at `dn`."""
    rdn, parent = split_dn(dn)
    return f"{wish.values.get('rdn', [rdn])[0]},{wish.values.get('parent', [parent])[0]}"


def _rebased(dn: str, old_ancestor: str, new_ancestor: str) -> str:
    """`old_ancestor` is a normal DN."""
    rdns = []
    while comparable_dn(dn) != old_ancestor:
        rdn, dn = split_dn(dn)
        rdns.append(rdn)
    return ",".join([*rdns, new_ancestor])


class Tree:
    """The directory's tree as the plan leaves it."""

    def __init__(self, settings: LdapBounds, servers: Servers, draft: Draft, attributes: tuple[str, ...]) -> None:
        self._settings = settings
        self._servers = servers
        self._draft = draft
        self._attributes = attributes
        self.moves: dict[Entry, str] = {}
        """Each moved entry's new DN."""
        self._moved: dict[str, Entry] = {}
        self._arriving: dict[str, Entry] = {}
        self.doubts: dict[Reference, str] = {}
        """DNs that are gone, for which an entry at their move's destination stands in."""

    def final_dn(self, entry: Entry) -> str:
        return entry.dn if entry.is_new else self.moves.get(entry) or self._below_moves(entry.dn)

    def find_moved_before(self) -> None:
        """A line that names an entry by its DN still gives the old one after the move."""
        draft, destinations = self._draft, {}
        for position in draft.open(Action.MOVE):
            reference = entry_reference(draft.wishes[position])
            if reference.is_dn and draft.is_absent(reference):
                destinations[reference] = Reference(wished_dn(draft.wishes[position], reference.text))
        found = self._servers.find(destinations.values(), self._attributes)
        for reference, destination in destinations.items():
            if isinstance(entry := found[destination], Entry):
                draft.note({reference: entry})
                self.doubts[reference] = (
                    f"There is no entry {reference}. {entry.dn} may be the same one, or a namesake. "
                    "Give its new DN, or its GUID."
                )

    def note_moves(self) -> None:
        draft = self._draft
        # A renamed entry's parent may itself move, so those nearer the top come first.
        for entry, positions in sorted(draft.open_by_entry(Action.MOVE).items(), key=lambda it: len(it[0].normal)):
            present = self._below_moves(entry.dn)
            wished = {
                (key, comparable_dn(value)): value
                for position in positions
                for key, (value,) in draft.wishes[position].values.items()
            }
            if len({key for key, _ in wished}) < len(wished):
                draft.refuse(positions, f"The line gives {entry.name} more than one place or name. Correct it.")
                continue
            destination = present
            for position in positions:
                destination = wished_dn(draft.wishes[position], destination)
            if is_same_name(destination, present) or is_same_name(destination, entry.dn):
                draft.settle(positions)
            else:
                self.moves[entry] = destination
                self._moved[entry.normal] = self._arriving[comparable_dn(destination)] = entry

    def find_by_later_dns(self) -> None:
        """A wish may name an entry by the DN that it has once the plan's moves are made."""
        absent = [reference for reference in self._draft.found if reference.is_dn and self._draft.is_absent(reference)]
        later = [reference for reference in absent if self._present_dn(reference.text) != reference.text]
        found = self._occupants(reference.text for reference in later)
        self._draft.note({reference: found[reference.text] for reference in later})

    def note_new_entries(self) -> None:
        """Makes them found, so that other wishes can be about them."""
        draft = self._draft
        by_reference: dict[Reference, list[int]] = {}
        for position in draft.open(Action.CREATE):
            if draft.is_absent(reference := entry_reference(draft.wishes[position])):
                by_reference.setdefault(reference, []).append(position)
        by_dn: dict[str, list[int]] = {}
        for reference, positions in by_reference.items():
            dns = {comparable_dn(new_dn(draft.wishes[position])) for position in positions}
            if len(dns) > 1:
                draft.refuse(positions, f"The line creates {reference} in more than one place. Correct it.")
            else:
                by_dn.setdefault(dns.pop(), []).extend(positions)
        new: dict[str, Entry] = {}
        for normal, positions in by_dn.items():
            try:
                new[normal] = self._new_entry([draft.wishes[position] for position in positions])
            except ValueError as error:
                draft.refuse(positions, str(error))
        problems = self._obstacles(new)
        for normal, entry in new.items():
            if problems[normal]:
                draft.refuse(by_dn[normal], problems[normal])
                continue
            self._arriving[normal] = entry
            draft.found |= {entry_reference(draft.wishes[position]): entry for position in by_dn[normal]}
        self._find_among(entry for normal, entry in new.items() if not problems[normal])

    def plan_moves(self) -> None:
        draft = self._draft
        by_entry = draft.open_by_entry(Action.MOVE)
        destinations = {comparable_dn(dn): entry for entry, dn in self.moves.items()}
        takers = Counter(comparable_dn(dn) for dn in self.moves.values())
        problems = self._obstacles(destinations)
        for entry, positions in by_entry.items():
            if entry.is_new:
                if any(not is_same_name(wished_dn(draft.wishes[at], entry.dn), entry.dn) for at in positions):
                    draft.refuse(positions, f"The line creates {entry.dn}, and moves it. Create it where it belongs.")
                continue
            destination, source = self.moves[entry], self._below_moves(entry.dn)
            normal = comparable_dn(destination)
            if takers[normal] > 1:
                problem = f"The line moves several entries to {destination}. Give each a name of its own."
            elif not {entry.normal, comparable_dn(source)}.isdisjoint(ancestors(normal)):
                problem = f"{entry.dn} cannot be moved below itself."
            elif self._servers.with_base_above(destination) not in (entry.server, None):
                problem = f"{destination} is on another server than {entry.dn}. An entry cannot move between them."
            else:
                problem = problems[normal]
            change = {"dn": [source]}, {"dn": [destination]}
            draft.add(Action.MOVE, entry, positions, change, {"from": source}, problem=problem)

    def plan_deletions(self) -> None:
        draft = self._draft
        doomed = draft.open_by_entry(Action.DELETE)
        leaving = Counter(entry.normal.partition(",")[2] for entry in {*doomed, *self.moves})
        changing: dict[Entry | None, set[str]] = {}
        for operation, entry, _ in draft.made:
            changing.setdefault(entry, set()).update(name.lower() for name in operation.after)
        examined = together(self._examine(entry, leaving[entry.normal]) for entry in doomed)
        for (entry, positions), whole in zip(doomed.items(), examined, strict=True):
            if isinstance(whole, str):
                draft.refuse(positions, whole)
                continue
            details = {"from": self.final_dn(entry), "changing": sorted(changing.get(entry, ()))}
            draft.add(Action.DELETE, entry, positions, (snapshot(whole), {}), details)

    def _examine(self, entry: Entry, leaving: int) -> Dialogue[Entry | str]:
        """The entry with all its values, or why it cannot be deleted. `leaving` children go before it."""
        children = yield entry.server.pipeline, Search(Scope.CHILDREN, [], most=leaving + 1).at(entry.dn)
        is_cut_short = children.code == Code.SIZE_LIMIT and not leaving
        if len(children.entries) > leaving or is_cut_short:
            return f"{entry.dn} holds other entries. Delete or move those too."
        try:
            whole = yield from entry.server.read(entry.dn, (*EVERYTHING, self._settings.disabled_attribute))
        except Unreadable as error:
            return str(error)
        return whole or f"There is no entry {entry.dn}."

    def _new_entry(self, wishes: list[Wish]) -> Entry:
        dn, wish = new_dn(wishes[0]), wishes[0]
        if len({entry_reference(other) for other in wishes if "dn" in other.details}) > 1 or any(
            other.values != wish.values for other in wishes
        ):
            raise ValueError(f"The line creates {dn} more than once, with different values. Give each a DN of its own.")
        entry = Entry(self._servers.holder_of(dn), dn, {}, is_new=True)
        schema, reference = entry.server.schema, entry_reference(wish)
        identifying = [(reference.attribute, reference.text)] if reference.attribute else []
        given = [(name, value) for name, values in wish.values.items() for value in values]
        for name, value in (*given, *naming_values(dn), *identifying):
            if not schema.knows(name):
                raise ValueError(f"The directory has no attribute {name}. Check its spelling.")
            value_as_bytes(name.lower(), value)
            entry.values[schema.own_name(name)] = schema.distinct(name, [*entry.get(name), value])
        entry.values |= {name.lower(): values for name, values in starting_values(entry, self._settings).items()}
        return entry

    def _find_among(self, new: Iterable[Entry]) -> None:
        draft = self._draft
        absent = [reference for reference in draft.found if draft.is_absent(reference)]
        attributes = {reference.attribute for reference in absent} - {""}
        by_value: dict[Reference, list[Entry]] = {}
        for entry in new:
            by_value[Reference(entry.normal)] = [entry]
            for name in attributes:
                for value in entry.get(name):
                    by_value.setdefault(Reference(value.casefold(), name), []).append(entry)
        for reference in absent:
            text = reference.text.casefold() if reference.attribute else comparable_dn(reference.text)
            if len(entries := by_value.get(Reference(text, reference.attribute), [])) == 1:
                draft.found[reference] = entries[0]

    def _obstacles(self, arriving: dict[str, Entry]) -> dict[str, str]:
        """Why each entry cannot come to be at its final DN. Empty if it can."""
        dns = {normal: self.final_dn(entry) for normal, entry in arriving.items()}
        found = self._occupants([*dns.values(), *(split_dn(dn)[1] for dn in dns.values())])
        problems = dict.fromkeys(dns, "")
        for normal in sorted(dns, key=len):
            dn, parent = dns[normal], split_dn(dns[normal])[1]
            occupant, holder, above = found[dn], found[parent], normal.partition(",")[2]
            if isinstance(occupant, NotFound) and not occupant.is_absent:
                problems[normal] = occupant.reason
            elif isinstance(occupant, Entry) and occupant is not arriving[normal] and self._stays_at(occupant, normal):
                problems[normal] = f"Another entry is at {dn}, or moves there. Give this one another name."
            elif above in self._arriving or (above in dns and not problems[above]):
                continue
            elif isinstance(holder, NotFound):
                problems[normal] = f"{holder.reason} It is to hold {dn}, so create it first."
            elif not self._stays_at(holder, above):
                problems[normal] = f"The plan moves {parent}. Give the DN that it has afterwards."
        return problems

    def _stays_at(self, entry: Entry, normal: str) -> bool:
        return comparable_dn(self.final_dn(entry)) == normal

    def _occupants(self, dns: Iterable[str]) -> dict[str, Entry | NotFound]:
        """What is at each DN now, or will be by a move."""
        wanted = {
            dn: list(map(Reference, (dn, self._present_dn(dn, own_move=False), self._present_dn(dn)))) for dn in dns
        }
        draft = self._draft
        unknown = [reference for places in wanted.values() for reference in places if reference not in draft.found]
        found = draft.found | self._servers.find(unknown, self._attributes)
        occupants: dict[str, Entry | NotFound] = {}
        for dn, places in wanted.items():
            candidates = [each for place in places if isinstance(each := found[place], Entry)]
            entries = [each if each.is_new else draft.known(each) for each in candidates]
            staying = [entry for entry in entries if self._stays_at(entry, comparable_dn(dn))]
            occupants[dn] = (staying or entries)[0] if entries else found[places[0]]
        return occupants

    def _below_moves(self, dn: str) -> str:
        """The DN once the plan has moved the entries above it."""
        for above in ancestors(comparable_dn(dn)) if self._moved else ():
            if above in self._moved:
                return _rebased(dn, above, self.moves[self._moved[above]])
        return dn

    def _present_dn(self, later_dn: str, *, own_move: bool = True) -> str:
        """Where the entry is now that a move above it, or else its `own_move`, brings to this DN."""
        normal = comparable_dn(later_dn)
        for place in (*[normal] * own_move, *ancestors(normal)) if self._moved else ():
            if (entry := self._arriving.get(place)) and not entry.is_new:
                return _rebased(later_dn, place, entry.dn)
        return later_dn
