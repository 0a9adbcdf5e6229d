"""Tries a check, or a draft of one, on any day. Nothing is stored."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from findings.declaration import CheckDefinition
from findings.querying.question import Question
from findings.querying.readable import describe_check_views
from findings.querying.rows import Found
from ledger.asking.sandbox import one_of_the_places
from ledger.reading import Ledger

__all__ = ["Trial", "describe_check_views", "try_check"]


@dataclass(frozen=True)
class Trial:
    columns: list[str]
    count: int
    rows: list[Found]
    """The first of them."""
    not_checked: str
    """Why an evaluation would close nothing."""


def try_check(definition: CheckDefinition, day: date | None = None, count: int = 100) -> Trial:
    """Raises `QueryFault`, `Busy`, and what a `Ledger` raises."""
    ledger = Ledger.at(day)
    ledger.require_known()
    with one_of_the_places():
        question = Question(definition, ledger)
        answer = question.answer()
        doubts = question.missing() or [*question.stale(), *question.warnings()]
    return Trial(answer.columns, len(answer), [answer[key] for key in islice(answer, count)], " ".join(doubts))
