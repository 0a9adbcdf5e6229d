from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lines.engine.columns import Rows
from lines.reports.lists import unit_label

REST = "rest"
BY_CAUSE = ("dropped", "key_changed")
"""The rules of the patterns that deleted records make by their cause."""
_LONGEST = 80


@dataclass(frozen=True)
class Pattern:
    """Changes that one sentence describes, or the `REST` of a kind or of a changed attribute."""

    id: str
    """It shows no value, so it may stand in an address and in the database."""
    kind: str
    attribute: str
    rule: str
    text: str
    count: int
    in_base: int = 0
    """For new or deleted records that share a value: how many of the base have it."""
    terms: list[str] | None = field(default=None, compare=False)
    """What its rule needs to know the same change in another run. None if there is no such rule."""

    @classmethod
    def rest(cls, place: str, kind: str, unit: Sequence[str], count: int, has_others: bool) -> "Pattern":
        """`unit` has the attribute that changed, or the aligned lists that changed together."""
        text = f"{'other ' if has_others else ''}{f'changes of {unit_label(unit)}' if unit else f'{kind} records'}"
        return cls(f"{place}-{REST}", kind, next(iter(unit), ""), REST, text[0].upper() + text[1:], count)

    @property
    def is_rest(self) -> bool:
        return self.rule == REST


class Found(NamedTuple):
    rule: str
    text: str
    rows: Rows
    in_base: int = 0
    terms: list[str] | None = None


def brief(value: str) -> str:
    return value if len(value) <= _LONGEST else f"{value[: _LONGEST - 1]}…"
