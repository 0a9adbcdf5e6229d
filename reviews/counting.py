"""How far reviewers have got."""

from dataclasses import dataclass

import numpy as np

from reviews.standing import KEPT, REVOKED, UNDECIDED, Standing
from reviews.tables import Numbers, Tables


@dataclass(frozen=True)
class Counts:
    questions: int = 0
    answered: int = 0
    """Questions of which every item is decided."""
    items: int = 0
    kept: int = 0
    revoked: int = 0

    @property
    def undecided(self) -> int:
        return self.items - self.kept - self.revoked

    @property
    def open(self) -> int:
        return self.questions - self.answered

    @property
    def percent(self) -> int:
        """It is 100 only when all is decided."""
        return 100 * self.answered // self.questions if self.questions else 100


def counts_by_reviewer(tables: Tables, standing: Standing, among: Numbers | None = None) -> dict[int, Counts]:
    """By the number of each that has an item. A question that two share counts for both."""
    chosen = slice(None) if among is None else among
    holders, choices = standing.holder[chosen], standing.choice[chosen]
    asked = holders.astype(np.int64) << 32 | tables.items["question"][chosen]
    tallied = [
        np.unique(asked) >> 32,
        np.unique(asked[choices == UNDECIDED]) >> 32,
        holders,
        holders[choices == KEPT],
        holders[choices == REVOKED],
    ]
    size = int(holders.max(initial=0)) + 1
    rows = zip(*(np.bincount(each, minlength=size).tolist() for each in tallied), strict=True)
    return {
        number: Counts(questions, questions - still_open, items, kept, revoked)
        for number, (questions, still_open, items, kept, revoked) in enumerate(rows)
        if items
    }


def sum_of(counts: list[Counts]) -> Counts:
    return Counts(*map(sum, zip(*(vars(each).values() for each in counts), strict=True)))
