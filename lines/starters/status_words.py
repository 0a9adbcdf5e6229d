"""What the words in a status column mean. A line keeps them in two variables, with semicolons between them."""

import re
from collections.abc import Mapping, Sequence

from lines.starters.about import Meaning
from lines.starters.headings import plain_heading

EMPTY = "(empty)"
"""Stands for an empty cell in those variables."""
_YES_AND_NO = {"yes": "no", "y": "n", "true": "false", "1": "0", "x": EMPTY, "ja": "nein", "j": "n", "oui": "non"}
_YES_AND_NO |= {"wahr": "falsch", "vrai": "faux"}


def plain_word(text: str) -> str:
    """As the starters' scripts compare it."""
    return re.sub(r"[\s;]+", " ", text).strip().lower() or EMPTY


def guess_meanings(
    meanings: Sequence[Meaning], variables: Mapping[str, str], heading: str, words: Sequence[str]
) -> dict[str, str]:
    """For each word that leaves no doubt, the variable that it belongs in. A yes says what the heading says."""
    known = {word: meaning.variable for meaning in meanings for word in _listed(variables[meaning.variable])}
    for said, denied in (meanings, meanings[::-1]):
        if plain_heading(heading) in map(plain_heading, said.headings):
            known |= dict.fromkeys(_YES_AND_NO, said.variable) | dict.fromkeys(_YES_AND_NO.values(), denied.variable)
    if "x" not in words:
        known.pop(EMPTY, None)
    return {word: known[word] for word in words if word in known}


def word_variables(
    meanings: Sequence[Meaning], variables: Mapping[str, str], chosen: Mapping[str, str]
) -> dict[str, str]:
    """The two variables, given the one that was chosen for each of the file's words, or "" for neither.

    They also get the starter's own words and the opposite of each yes or no, since a later file may have those.
    """
    first, second = (meaning.variable for meaning in meanings)
    other = {first: second, second: first}
    opposites = [pair for yes, no in _YES_AND_NO.items() for pair in ((yes, no), (no, yes)) if pair[0] != EMPTY]
    everything = {word: name for name in other for word in _listed(variables[name])}
    everything |= {opposite: other[chosen[word]] for word, opposite in opposites if chosen.get(word)}
    everything |= chosen
    in_order = dict.fromkeys([*chosen, *everything])
    return {name: "; ".join(word for word in in_order if everything[word] == name) for name in other}


def _listed(words: str) -> list[str]:
    return [plain_word(word) for word in words.split(";") if word.strip()]
