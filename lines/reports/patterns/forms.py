"""Values that are only written differently."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from typing import TypeAlias

import pandas as pd

from lines.reports.patterns.chance import stands_out
from lines.reports.patterns.edits import Edits
from lines.reports.patterns.pattern import Found, brief
from lines.reports.rows import spread

Texts: TypeAlias = "pd.Series[str]"

_SAMPLE = 2_000
_MOST_TRIED = 10
_LEAST_VARIETY = 3
_WORDS = re.compile(r"@[\w.-]+|[^\W\d]+|\d+|.", re.DOTALL)


def without_case(texts: Texts) -> Texts:
    return texts.str.lower()


def without_spaces(texts: Texts) -> Texts:
    for space in " \t\n\xa0":
        texts = texts.str.replace(space, "", regex=False)
    return texts


def without_zeros(texts: Texts) -> Texts:
    return texts.str.lstrip("0")


def _without_accents(texts: Texts) -> Texts:
    accented = ~texts.str.isascii()
    return texts.mask(accented, texts[accented].str.normalize("NFD").str.replace("[\u0300-\u036f]", "", regex=True))


_FORMS: dict[str, tuple[str, Callable[[Texts], Texts]]] = {
    "case": ("letter case", without_case),
    "spaces": ("spaces", without_spaces),
    "accents": ("accents", _without_accents),
    "zeros": ("leading zeros", without_zeros),
}


def differ_only_in(form: str, edits: Edits) -> "pd.Series[bool]":
    before, after, plain = edits.frame["before"], edits.frame["after"], _FORMS[form][1]
    return (plain(before) == plain(after)) & (before != "") & (after != "")


def _only(form: str, edits: Edits) -> Iterator[Found]:
    yield edits.found(form, f"{edits.name}: only {_FORMS[form][0]} changed", differ_only_in(form, edits))


ONLY_THE_FORM: list[Callable[[Edits], Iterator[Found]]] = [partial(_only, form) for form in _FORMS]


def replaced(edits: Edits) -> Iterator[Found]:
    """The same part changed in many different values, such as the domain of mail addresses."""
    frame = edits.frame[(edits.frame["before"] != "") & (edits.frame["after"] != "")]
    sample = frame.iloc[spread(len(frame), _SAMPLE)][["before", "after"]].drop_duplicates()
    pairs = zip(sample["before"].tolist(), sample["after"].tolist(), strict=True)
    counts = pd.Series([edit for pair in pairs if (edit := _edit(*pair))], dtype=object).value_counts()
    if counts.empty:
        return
    ways = len(counts) + len(sample) - int(counts.sum())
    usual = max(1 / ways, float(counts.iloc[_MOST_TRIED:].to_numpy().max(initial=0)) / len(sample))
    plain = (counts >= _LEAST_VARIETY) & (counts >= 0.8 * len(sample))
    for where, old, new in counts.index[plain | stands_out(counts, len(sample), usual, ways)][:_MOST_TRIED]:
        fits = have_edit(frame, where, old, new)
        yield edits.found(
            "replaced", f"{edits.name}: {_describe(where, brief(old), brief(new))}", fits, where, old, new
        )
        frame = frame[~fits]


def have_edit(frame: pd.DataFrame, where: str, old: str, new: str) -> "pd.Series[bool]":
    before = frame["before"]
    made = {"start": new + before, "end": before + new}.get(where) if where else None
    return (before.str.replace(old, new, regex=False) if made is None else made) == frame["after"]


def _edit(before: str, after: str) -> tuple[str, str, str] | None:
    """Where something was added, or else the words that went and those that came. None if nothing stayed."""
    old, new = _WORDS.findall(before[:500]), _WORDS.findall(after[:500])
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    gone, come = "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail])
    # Digits that changed in an id, a date or a phone number make another value, not a respelt one.
    if not head + tail or (gone and come and not re.search(r"[^\W\d]", gone + come)):
        return None
    if gone:
        return "", gone, come
    return None if head and tail else ("end" if head else "start", "", come)


def _shared(old: list[str], new: list[str]) -> int:
    """How many words both start with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _describe(where: str, old: str, new: str) -> str:
    if where:
        return f'"{new}" added at the {where}'
    return f'"{old}" replaced by "{new}"' if new else f'"{old}" removed'
