"""Many records that went from one value to another, to one value, or to none."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lines.engine.columns import Mask, Rows
from lines.reports.patterns.chance import FEWEST, stands_out
from lines.reports.patterns.edits import Edits
from lines.reports.patterns.pattern import Found, brief

_MOST_TRIED = 200
_MOST_ORIGINS = 3
_MOSTLY = 0.75


def emptied(edits: Edits) -> Iterator[Found]:
    yield edits.found("emptied", f"{edits.name} was emptied", edits.frame["emptied"])


def filled(edits: Edits) -> Iterator[Found]:
    yield edits.found("filled", f"{edits.name} was filled in", edits.frame["filled"])


def exchanged(edits: Edits) -> Iterator[Found]:
    """By chance, those who leave a value go to the others in proportion to how common these are."""
    frame = edits.frame
    (before, old), (after, new) = _coded(frame["before"]), _coded(frame["after"])
    codes, counts = np.unique(before * len(new) + after, return_counts=True)
    top = np.argsort(-counts, kind="stable")[:_MOST_TRIED]
    top = top[counts[top] >= FEWEST]
    ways, counts, (origins, ends) = len(codes), counts[top], np.divmod(codes[top], len(new))
    lost = np.asarray(new[ends] == "")
    # What a list only lost is judged among all such losses, as what it only gained is among the gains.
    trials = np.where(lost, np.bincount(after)[ends], np.bincount(before)[origins])
    even = np.where(lost, 1 / max(len(old), 2), 1 / max(len(new), 2))
    chosen = stands_out(counts, trials, even, ways)
    left, reached = (edits.shares(values[chosen].to_series()) for values in (old[origins], new[ends]))
    chance = np.where(lost[chosen], left, reached / np.maximum(1 - left, 1e-9))
    chosen[chosen] = stands_out(counts[chosen], trials[chosen], np.maximum(chance, even[chosen]), ways)
    chosen |= edits.is_plain(counts, ways)
    chosen[chosen] = lost[chosen] | ~_from_all_sides(edits, new, after, ends[chosen], counts[chosen])
    for origin, end in zip(origins[chosen], ends[chosen], strict=True):
        text = _describe(edits, brief(old[origin]), brief(new[end]))
        rows = frame.index[(before == origin) & (after == end)].to_numpy()
        yield Found("value", text, rows, terms=[old[origin], new[end]])


def _coded(texts: "pd.Series[str]") -> tuple[Rows, "pd.Index[str]"]:
    codes, values = texts.factorize()
    return codes, pd.Index(values)


def _from_all_sides(edits: Edits, values: "pd.Index[str]", after: Rows, ends: Rows, counts: Rows) -> Mask:
    """Which of these exchanges are better told as one: many end in one value, or they are a part of a new value's."""
    told = np.bincount(ends, counts)[ends] / np.bincount(after)[ends]
    partial = (told < _MOSTLY) & (edits.shares(values[ends].to_series()) == 0) & (edits.base is not None)
    return np.where(np.bincount(ends)[ends] > _MOST_ORIGINS, True, partial)


def converged(edits: Edits) -> Iterator[Found]:
    after = edits.frame["after"]
    counts = after[after != ""].value_counts()
    ways, trials, even = len(counts), int(counts.sum()), 1 / max(len(counts), 2)
    counts = counts.iloc[:_MOST_TRIED]
    plain = edits.is_plain(counts, len(edits.frame) + FEWEST)
    chosen = stands_out(counts, trials, even, ways)
    chance = np.maximum(edits.shares(counts.index[chosen].to_series()), even)
    chosen[chosen] = stands_out(counts[chosen], trials, chance, ways)
    for value in counts.index[chosen | plain]:
        text = f"gained {brief(value)}, whatever it lost" if edits.is_list else f"became {brief(value)}"
        yield edits.found("became", f"{edits.name} {text}", after == value, value)


def _describe(edits: Edits, before: str, after: str) -> str:
    if not before:
        return f"{edits.name} gained {after}" if edits.is_list else f"{edits.name} was filled in with {after}"
    return f"{edits.name} {before} → {after}" if after else f"{edits.name} lost {before}"
