"""Items as people read them: the frozen facts, with what has been decided."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from collectorweb.declarations.wording import listed
from reviews.models import Act, Reviewer, Round
from reviews.sensitive import shown_tables
from reviews.standing import CHOICES, KEPT, REVOKED, Standing, standing_of
from reviews.tables import Numbers, Row, Tables
from reviews.ways import Nesting
from reviews.wording import Reason, reasons_of

_AT_ONCE = 900
"""An older SQLite takes no more than 999 values in a statement."""


@dataclass(frozen=True)
class Way:
    """One of the account's own memberships or rights."""

    name: str
    kind: str
    path: list[str]
    """From itself to the item's group or permission."""


@dataclass(frozen=True)
class Item:
    number: int
    question: int
    person: str
    """Empty if the account is no person's own."""
    title: str
    organisation: str
    login: str
    system: str
    kind: str
    name: str
    description: str
    application: str
    reasons: list[Reason]
    direct: bool
    """The account holds it itself, and in no other way."""
    ways: list[Way]
    """All of them must go."""
    also: list[str]
    """What else the account then loses."""
    kept_too: list[str]
    """If it is revoked: those of `also` that were kept."""
    conflict: str
    choice: str
    together: bool
    comment: str
    decided_by: str
    decided_at: datetime | None


class Describer:
    """A round as it stands at one moment. Without a round, it describes a preview."""

    def __init__(self, tables: Tables, standing: Standing, round: Round | None = None) -> None:
        self.tables, self.standing, self.round = tables, standing, round
        self._nesting = Nesting(tables.things)
        self._names: dict[int, str] = {}

    @classmethod
    def of(cls, round: Round) -> "Describer":
        return cls(shown_tables(round), standing_of(round), round)

    def items(self, numbers: Numbers) -> list[Item]:
        rows = self.tables.items.rows(numbers)
        accounts = self.accounts(self.tables.items["account"][numbers])
        people = self.tables.people.by_node(account["person"] for account in accounts.values())
        things = self.tables.things.by_node(row["thing"] for row in rows)
        acts = self.acts(self.standing.decided_in[numbers])
        decided = self._decided_for(list(accounts))
        found = []
        for number, row in zip(numbers.tolist(), rows, strict=True):
            account, thing = accounts[row["account"]], things[row["thing"]]
            act = acts.get(self.standing.decided_in[number]) if self.standing.choice[number] else None
            facts = row, account, people.get(account["person"]), thing
            found.append(self._item(number, *facts, act, decided[row["account"]]))
        return found

    def accounts(self, nodes: Numbers) -> dict[int, Row]:
        return self.tables.accounts.by_node(nodes)

    def lost_with(self, numbers: Numbers) -> list[str]:
        """What else any of their accounts loses if all these items are revoked."""
        accounts, things = (self.tables.items[name][numbers] for name in ("account", "thing"))
        lost: set[int] = set()
        for node, account in self.accounts(accounts).items():
            targets = set(things[accounts == node].tolist())
            entries = [start for start in account["direct"] if not targets.isdisjoint(self._nesting.reach(start))]
            lost |= self._nesting.lost_without(account["direct"], entries) - targets
        return sorted(self._named(list(lost)))

    def in_troubled_accounts(self, numbers: Numbers) -> Numbers:
        """Choices can contradict each other only in an account with a revocation."""
        return numbers[np.isin(self.tables.items["account"][numbers], self._troubled)]

    @cached_property
    def _troubled(self) -> Numbers:
        return np.unique(self.tables.items["account"][self.standing.choice == REVOKED])

    def acts(self, numbers: Numbers) -> dict[int, Act]:
        wanted, found = np.unique(numbers[numbers > 0]).tolist(), dict[int, Act]()
        for start in range(0, len(wanted), _AT_ONCE):
            rows = Act._base_manager.filter(round=self.round, number__in=wanted[start : start + _AT_ONCE])
            found |= {act.number: act for act in rows.defer("items")}
        return found

    def reviewer_name(self, number: int) -> str:
        if number not in self._names:
            names = Reviewer._base_manager.filter(round=self.round, number=number).values_list("name", flat=True)
            self._names[number] = names.first() or ""
        return self._names[number]

    def _item(
        self,
        number: int,
        row: Row,
        account: Row,
        owner: Row | None,
        thing: Row,
        act: Act | None,
        decided: dict[int, int],
    ) -> Item:
        """`decided` has the choice on each thing of the same account that has one."""
        target, person = thing["node"], owner if owner and account["is_personal"] else {}
        entries = self._nesting.entries(account["direct"], target)
        also = sorted(self._nesting.lost_without(account["direct"], entries) - {target})
        choice = int(self.standing.choice[number])
        kept_too = self._named([node for node in also if decided.get(node) == KEPT] if choice == REVOKED else [])
        return Item(
            number=number,
            question=row["question"],
            person=person.get("name") or "",
            title=person.get("title") or "",
            organisation=person.get("organisation") or "",
            login=account["login"],
            system=account["system"],
            kind=thing["kind"],
            name=thing["name"],
            description=thing["description"] or "",
            application=thing["application"] or "",
            reasons=reasons_of(row, account, owner, thing),
            direct=entries == [target],
            ways=[self._way(start, target) for start in entries],
            also=self._named(also),
            kept_too=kept_too,
            conflict=self._conflict(account, entries, choice, kept_too, decided),
            choice=CHOICES[choice].value,
            together=bool(act and act.together),
            comment=act.comment if act else "",
            decided_by=self.reviewer_name(act.reviewer) if act else "",
            decided_at=act.at if act else None,
        )

    def _conflict(self, account: Row, entries: list[int], choice: int, kept: list[str], decided: dict[int, int]) -> str:
        """Where a keep and a revocation cannot both be had, the revocation counts."""
        if kept:
            return f"Removing this also removes what was to be kept: {listed(kept, 5)}."
        if choice == REVOKED:
            return ""
        revoked = [node for node, other in decided.items() if other == REVOKED]
        going = {node: self._nesting.entries(account["direct"], node) for node in revoked}
        if not set(entries) <= {start for starts in going.values() for start in starts}:
            return ""
        causes = self._named([node for node, starts in going.items() if set(starts) & set(entries)])
        return f"This will go whatever is decided here, when {listed(causes, 5)} is removed."

    def _decided_for(self, accounts: list[int]) -> dict[int, dict[int, int]]:
        items, found = self.tables.items, defaultdict[int, dict[int, int]](dict)
        troubled = np.intersect1d(accounts, self._troubled)
        for item in np.flatnonzero(np.isin(items["account"], troubled)) if len(troubled) else ():
            found[int(items["account"][item])][int(items["thing"][item])] = int(self.standing.choice[item])
        return found

    def _way(self, start: int, target: int) -> Way:
        name, kind = self._things[start]
        return Way(name, kind, self._named(self._nesting.path(start, target)))

    def _named(self, nodes: list[int]) -> list[str]:
        return [self._things[node][0] for node in nodes]

    @cached_property
    def _things(self) -> dict[int, tuple[str, str]]:
        things = self.tables.things
        return dict(zip(things["node"].tolist(), zip(things["name"], things["kind"], strict=True), strict=True))
