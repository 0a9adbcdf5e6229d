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

    A column goes to the first attribute that it suits. Only a key shares its column, as a login that is the mail does.
    A date or a status then takes a column that is left even if it does not suit, so that a person is told why not.
    """
    plain = list(map(plain_heading, headings))
    guessed: dict[str, int] = {}

    def free_columns(column: WantedColumn) -> list[int]:
        named = [at for known in map(plain_heading, column.headings) for at, own in enumerate(plain) if own == known]
        taken = [guessed.get(other.attribute) for other in wanted if "key" not in (other.kind, column.kind)]
        return [at for at in named if at not in taken]

    for column in wanted:
        if fitting := [at for at in free_columns(column) if suits(column, at)]:
            guessed[column.attribute] = fitting[0]
    for column in wanted:
        if column.kind in ("date", "status") and column.attribute not in guessed and (left := free_columns(column)):
            guessed[column.attribute] = left[0]
    return guessed
