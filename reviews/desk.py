"""One reviewer's questions. It shows nothing of anybody else's, and needs neither the ledger nor a role."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from collectorweb.errors import Refused
from reviews.counting import Counts, counts_by_reviewer
from reviews.describing import Describer, Item
from reviews.models import Act, Reviewer, Round
from reviews.slices import Slices
from reviews.standing import CHOICES, KEPT, REVOKED, UNDECIDED
from reviews.tables import Numbers
from reviews.wording import Reason, holders_of, sentence_of

NOT_YOURS = "This question is not with you any more. Reload the page to see those that are."
_MOST_NAMES = 20
_MOST_FOLLOWERS_READ = 20
_MOST_ACCOUNTS_READ = 100


@dataclass(frozen=True)
class Question:
    """What one click decides, as far as one reviewer has its items."""

    number: int
    is_group: bool
    """If not, it is about `lead`, and any other items are held only through that."""
    is_routine: bool
    sentence: str
    reasons: list[Reason]
    lead: Item
    size: int
    people: int
    people_names: list[str]
    access_names: list[str]
    choice: str
    """Without the exceptions. It is "mixed" if the others differ."""
    kept: int
    revoked: int
    exceptions: int
    comment: str
    also: list[str]
    """What else goes if all of it is revoked."""
    also_is_whole: bool
    """False for a group of so many accounts that only the first were looked at."""
    conflict: str
    """That of one of its items."""
    came_from: str
    """Who had it before, if it has changed hands."""
    note: str


@dataclass(frozen=True)
class Passed:
    question: Question
    to: str
    can_take_back: bool


class Desk:
    def __init__(self, reviewer: Reviewer | None = None, round: Round | None = None) -> None:
        """With only a round, it has the items that have nobody."""
        round = reviewer.round if reviewer else round
        assert round
        self._round, self._number = round, reviewer.number if reviewer else 0
        self._describer = Describer.of(round)
        self._tables, self._standing = self._describer.tables, self._describer.standing
        self._own = np.flatnonzero(self._standing.holder == self._number)

    @cached_property
    def counts(self) -> Counts:
        return counts_by_reviewer(self._tables, self._standing, self._own).get(self._number, Counts())

    def questions(self, routine: bool | None = None, only_open: bool = False) -> Slices[Question]:
        """The most urgent first, and then by account."""
        items = self._own[self._standing.choice[self._own] == UNDECIDED] if only_open else self._own
        numbers = np.unique(self._tables.items["question"][items])
        reasons = self._tables.question_reasons[numbers]
        if routine is not None:
            numbers, reasons = (each[(reasons == 0) == routine] for each in (numbers, reasons))
        firsts = self._tables.question_starts[numbers]
        sizes = self._tables.question_starts[numbers + 1] - firsts
        urgency = np.frexp(reasons)[1]
        numbers = numbers[np.lexsort([self._tables.items["account"][firsts], -sizes * (reasons == 0), -urgency])]
        return Slices(len(numbers), lambda part: self._questions([self._held(number) for number in numbers[part]]))

    def question(self, number: int) -> Question:
        return self._questions([self._held(number)])[0]

    def items(self, question: int, search: str = "") -> Slices[Item]:
        """By person and access. `search` is part of the name of either, or of a login."""
        held, tables = self._held(question), self._tables
        accounts = tables.accounts.table.take(np.searchsorted(tables.accounts["node"], tables.items["account"][held]))
        people = pc.index_in(accounts["person"], tables.people.table["node"])
        names = {
            "person": pc.coalesce(tables.people.table["name"].take(people), accounts["login"]),
            "login": accounts["login"],
            "access": tables.things.table["name"].take(
                np.searchsorted(tables.things["node"], tables.items["thing"][held])
            ),
        }
        rows = pa.table(names | {"item": held})
        if text := search.encode(errors="replace").decode().strip()[:200]:
            rows = rows.filter(
                reduce(pc.or_, (pc.match_substring(each, text, ignore_case=True) for each in names.values()))
            )
        held = rows.sort_by([(name, "ascending") for name in names])["item"].to_numpy()
        return Slices(len(held), lambda part: self._describer.items(held[part]))

    def item(self, number: int) -> Item:
        if not 0 <= number < len(self._tables.items) or self._standing.holder[number] != self._number:
            raise Refused(NOT_YOURS, "not_yours")
        return self._describer.items(np.array([number]))[0]

    def questions_among(self, numbers: list[int]) -> list[Question]:
        """Those of them that are theirs."""
        own = np.intersect1d(numbers, self._tables.items["question"][self._own]).astype(np.int64)
        return self._questions([self._held(number) for number in own]) if len(own) else []

    def items_among(self, numbers: list[int]) -> list[Item]:
        """Those of them that are theirs."""
        own = np.intersect1d(numbers, self._own).astype(np.int64)
        return self._describer.items(own) if len(own) else []

    def passed(self) -> Slices[Passed]:
        """What they have passed on, and is still with the one whom they chose."""
        passings = Act._base_manager.filter(round=self._round, kind=Act.Kind.PASSED, reviewer=self._number)
        acts = np.intersect1d(list(passings.values_list("number", flat=True)), self._standing.handed_in)[::-1]

        def fetch(part: slice) -> list[Passed]:
            parts = [np.flatnonzero(self._standing.handed_in == number) for number in acts[part]]
            return [
                Passed(
                    question,
                    self._describer.reviewer_name(int(self._standing.holder[items[0]])),
                    bool((self._standing.choice[items] == UNDECIDED).any()),
                )
                for question, items in zip(self._questions(parts), parts, strict=True)
            ]

        return Slices(len(acts), fetch)

    def _held(self, question: int) -> Numbers:
        if not len(held := self._tables.held_of(question, self._standing.holder, self._number)):
            raise Refused(NOT_YOURS, "not_yours")
        return held

    def _questions(self, parts: list[Numbers]) -> list[Question]:
        shown = [self._telling(items) for items in parts]
        described = {item.number: item for item in self._describer.items(np.concatenate(shown))}
        numbers = [(self._standing.decided_in[self._ordinary(items)[0]], self._last_handing(items)) for items in parts]
        acts = self._describer.acts(np.array(numbers).ravel())
        return [
            self._question(items, [described[number] for number in telling], acts.get(decision), acts.get(handing))
            for items, telling, (decision, handing) in zip(parts, shown, numbers, strict=True)
        ]

    def _is_group(self, items: Numbers) -> bool:
        return bool(self._tables.items["in_group"][items[0]]) and len(items) > 1

    def _telling(self, items: Numbers) -> Numbers:
        """The first item, and those that come with it and have a reason which it lacks, the most urgent first."""
        reasons = self._tables.items["reasons"][items]
        further = reasons & ~reasons[0]
        places = np.flatnonzero(further)
        most_urgent = places[np.argsort(-further[places], kind="stable")][:_MOST_FOLLOWERS_READ]
        return np.append(items[0], items[most_urgent])

    def _exceptions(self, items: Numbers) -> Numbers:
        is_single = (self._standing.choice[items] != UNDECIDED) & ~self._standing.together[items]
        return np.asarray(is_single & self._is_group(items))

    def _ordinary(self, items: Numbers) -> Numbers:
        return items if (exceptions := self._exceptions(items)).all() else items[~exceptions]

    def _conflict_in(self, items: Numbers) -> str:
        troubled = self._describer.in_troubled_accounts(items)
        revoked_first = troubled[np.argsort(-self._standing.choice[troubled], kind="stable")][:_MOST_ACCOUNTS_READ]
        described = self._describer.items(revoked_first) if len(troubled) else []
        conflicts = (
            f"{item.person or item.login}, {item.name}: {item.conflict}" for item in described if item.conflict
        )
        return next(conflicts, "")

    def _last_handing(self, items: Numbers) -> int:
        return int(self._standing.handed_in[items].max())

    def _question(self, items: Numbers, telling: list[Item], decision: Act | None, handing: Act | None) -> Question:
        tables, choices, (lead, *followers) = self._tables, self._standing.choice[items], telling
        holders, things = np.unique(holders_of(tables, items)), np.unique(tables.items["thing"][items])
        named = [*tables.people.by_node(holders[:_MOST_NAMES]).values()]
        others = tables.accounts.by_node(holders[:_MOST_NAMES]).values()
        ordinary, own_kinds = np.unique(self._standing.choice[self._ordinary(items)]), {r.kind for r in lead.reasons}
        further = [
            replace(reason, text=f"It also gives {item.name}. {reason.text}")
            for item in followers
            for reason in item.reasons
            if reason.kind not in own_kinds
        ]
        handing = handing if handing and handing.kind != Act.Kind.TAKEN_BACK else None
        accounts = tables.items["account"][items]
        looked_at = items[accounts <= np.unique(accounts)[:_MOST_ACCOUNTS_READ][-1]]
        return Question(
            number=lead.question,
            is_group=self._is_group(items),
            is_routine=not tables.question_reasons[lead.question],
            sentence=sentence_of(tables, items if self._is_group(items) else items[:1]),
            reasons=[*lead.reasons, *further],
            lead=lead,
            size=len(items),
            people=len(holders),
            people_names=sorted([*(person["name"] for person in named), *(account["login"] for account in others)]),
            access_names=sorted(thing["name"] for thing in tables.things.by_node(things[:_MOST_NAMES]).values()),
            choice=CHOICES[ordinary[0]].value if len(ordinary) == 1 else "mixed",
            kept=int((choices == KEPT).sum()),
            revoked=int((choices == REVOKED).sum()),
            exceptions=int(self._exceptions(items).sum()),
            comment=decision.comment if decision else "",
            also=self._describer.lost_with(looked_at) if self._is_group(items) else lead.also,
            also_is_whole=len(looked_at) == len(items),
            conflict=self._conflict_in(items) if self._is_group(items) else lead.conflict,
            came_from=self._describer.reviewer_name(handing.reviewer) if handing else "",
            note=handing.comment if handing else "",
        )
