"""Guesses by their headings which columns of a file are those that a starter wants."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from lines.starters.about import WantedColumn

_REMARK = re.compile(r"\(.*?\)|\[.*?\]")
_NUMBER_WORD = re.compile(r"#|(?i:\bn[°º]|\b(?:no|nr|num|nbr)\b)|(?<=[a-z])(?:No|Nr|Num)\b")


def plain_heading(heading: str) -> str:
    """`Employee No. (6 digits)` and `employee_number` both give `employeenumber`."""
    spelt_out = _NUMBER_WORD.sub("number", _REMARK.sub("", heading).replace("_", " "))
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", spelt_out.casefold())))


def guess_columns(
    wanted: Sequence[WantedColumn], headings: Sequence[str], suits: Callable[[WantedColumn, int], bool]
) -> dict[str, int]:
    """For each attribute, the number of its column. `suits` judges a column by its values.

    A column goes to the first attribute that wants it. Only a key shares its column, as a login that is the mail does.
    """
    plain = list(map(plain_heading, headings))
    guessed: dict[str, int] = {}
    for column in wanted:
        named = [at for known in map(plain_heading, column.headings) for at, own in enumerate(plain) if own == known]
        taken = [guessed.get(other.attribute) for other in wanted if "key" not in (other.kind, column.kind)]
        free = [at for at in named if at not in taken]
        if (number := next((at for at in free if suits(column, at)), None)) is not None:
            guessed[column.attribute] = number
    return guessed
