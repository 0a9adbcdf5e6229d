"""A silo's matching rules: what an account and its person have in common."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Self

from collectorweb.errors import Refused
from ledger.concepts import Concept

MOST_RULES = 10
MOST_PARTS = 10
LONGEST_PATTERN = 200

MATCHABLE_FIELDS = {
    Concept.ACCOUNT: ("login", "id", "identity"),
    Concept.IDENTITY: ("id", "mail", "given_name", "surname"),
}
"""A rule may name these, and any extra attribute. An account's `identity` is the key that its load gave."""

_PLACEHOLDER = re.compile(r"\{([^{}]+?)(?::([1-9][0-9]?))?\}")


class Comparison(StrEnum):
    NUMBER = "number"
    MAIL = "mail"
    TEXT = "text"
    PATTERN = "pattern"

    @property
    def words(self) -> str:
        return "is made by the pattern" if self is Comparison.PATTERN else f"is the same {self} as"


class Placeholder(NamedTuple):
    attribute: str
    letters: int | None
    """How many of its first letters to take, or None for all."""


@dataclass(frozen=True)
class Rule:
    compare: Comparison
    account: str
    """An attribute of the account."""
    identity: str
    """An attribute of the person, or a pattern such as `{given_name:1}{surname}`."""
    identity_silo: str = ""
    """The only silo whose people count. The default is all."""

    def __str__(self) -> str:
        person = self.identity if self.compare is Comparison.PATTERN else f"the person’s {self.identity}"
        return f"{self.account} {self.compare.words} {person}" + f", in {self.identity_silo}" * bool(self.identity_silo)

    @property
    def parts(self) -> list[str | Placeholder]:
        """The person's side. Raises `Refused` for a pattern that cannot be read."""
        return _parts_of(self.identity) if self.compare is Comparison.PATTERN else [Placeholder(self.identity, None)]

    def attributes(self, concept: Concept) -> list[str]:
        if concept is Concept.ACCOUNT:
            return [self.account]
        return [part.attribute for part in self.parts if isinstance(part, Placeholder)]


@dataclass(frozen=True)
class RuleSet:
    """All that an editor sets for one silo. The defaults hold for a silo that has none."""

    rules: tuple[Rule, ...] = ()
    exempt_by: str = "kind"
    exempt_values: tuple[str, ...] = ("computer", "system")
    """An account with one of these in the attribute `exempt_by` needs no owner."""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        exempt = data.get("exempt_by", cls.exempt_by), tuple(data.get("exempt_values", cls.exempt_values))
        return cls(rules_from(data["rules"]), *exempt)

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        rules = "; ".join(f"{place}. {rule}" for place, rule in enumerate(self.rules, 1)) or "No rules"
        exempt = f"{self.exempt_by} is {' or '.join(self.exempt_values)}"
        return f"{rules}; no owner is needed if {exempt}" if self.exempt_by and self.exempt_values else rules


def rules_from(data: Iterable[dict[str, str]]) -> tuple[Rule, ...]:
    return tuple(
        Rule(Comparison(item["compare"]), item["account"], item["identity"], item.get("identity_silo", ""))
        for item in data
    )


def _parts_of(pattern: str) -> list[str | Placeholder]:
    example = "Write it like {given_name:1}{surname}."
    if len(pattern) > LONGEST_PATTERN:
        raise Refused(f"A pattern may have up to {LONGEST_PATTERN} characters.", "invalid")
    pieces = _PLACEHOLDER.split(pattern)
    texts, names, lengths = pieces[::3], pieces[1::3], pieces[2::3]
    if any("{" in text or "}" in text for text in texts):
        raise Refused(f"The pattern has a brace without its partner. {example}", "invalid")
    if not 0 < len(names) <= MOST_PARTS:
        raise Refused(f"A pattern names 1 to {MOST_PARTS} of the person's attributes in braces. {example}", "invalid")
    parts: list[str | Placeholder] = [texts[0]]
    for name, length, text in zip(names, lengths, texts[1:], strict=True):
        parts += [Placeholder(name.strip(), int(length) if length else None), text]
    return [part for part in parts if part]
