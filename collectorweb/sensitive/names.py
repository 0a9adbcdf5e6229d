"""Which names a mark covers, and what stands in for a hidden value. The engine reads this, so it uses no Django."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from collectorweb import sight

HIDDEN = "(hidden)"
ASK_FOR_THE_RIGHT = "Ask an admin for the right to see sensitive values."
_BETWEEN_LEVELS = re.compile(r"[./:;@\[\]]+")
_MOST_LEVELS = 12
_COPY_PREFIXES = re.compile(r"^(previous_|extra_)+")
"""A data filter and the ledger's views put these before an attribute's name."""


def folded(name: str) -> str:
    """A name without its letter case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


@lru_cache(maxsize=20_000)
def spellings(name: str) -> frozenset[str]:
    """The folded names that stand for an attribute: its own, and those of the levels of a nested one.

    >>> sorted(spellings("Pay.Gross"))
    ['gross', 'pay', 'paygross']
    """
    found = {folded(name) or name}
    for written in (name, _COPY_PREFIXES.sub("", name)):
        levels = [folded(level) for level in _BETWEEN_LEVELS.split(written)]
        for start in range(len(levels)):
            found.update("".join(levels[start : start + count]) for count in range(1, _MOST_LEVELS + 1))
    return frozenset(found - {""})


def is_among(name: str, folded_names: frozenset[str] | set[str]) -> bool:
    return not spellings(name).isdisjoint(folded_names)


def all_folded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(folded(name) or name for name in names)


def hidden_marks() -> frozenset[str]:
    """The folded names of the marks whose values are hidden from the present sight."""
    return all_folded(sight.current().hidden_attributes)


@contextmanager
def hiding_attributes(names: Iterable[str]) -> Iterator[None]:
    """The same teams are in sight, and the values of just these attributes are not."""
    with sight.seeing(replace(sight.current(), hidden_attributes=frozenset(names))):
        yield


@contextmanager
def unmasked() -> Iterator[None]:
    """For work whose result is stored for everyone. Also a decorator."""
    with hiding_attributes(()):
        yield
