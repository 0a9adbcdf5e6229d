"""Three-way merging of what has an order: the items of a list, and the lines of a text."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from typing import Any

Likeness = Callable[[int, Any], Hashable]
"""Of an item's index and the item. Two items with the same result are one, unless that is None."""

_MOST_PAIRS = 10_000_000
"""Matching lines takes time for each pair of them."""


def paired(base: Sequence[Any], side: Sequence[Any], likenesses: Iterable[Likeness]) -> dict[int, int]:
    """For each item of `side` that was in `base`, its index there. Each likeness pairs what the earlier ones left."""
    found: dict[int, int] = {}
    for likeness in likenesses:
        taken = set(found.values())
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(base):
            if index not in taken and (mark := likeness(index, item)) is not None:
                free[mark].append(index)
        for index, item in enumerate(side):
            if index not in found and (candidates := free.get(likeness(index, item))):
                found[index] = candidates.popleft()
    return found


def merged_order(base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """The keys that all three have, with both sides' moves. None if those do not go together."""
    common = set(base) & set(mine) & set(theirs)
    slots = list(zip(*([key for key in keys if key in common] for keys in (base, mine, theirs)), strict=True))
    order = [my if my != old else their for old, my, their in slots]
    agreed = all(len(set(slot)) < 3 for slot in slots) and len(set(order)) == len(order)
    return order if agreed else None


def with_additions(order: Sequence[str], side: Sequence[str]) -> list[str]:
    """Puts each key that only `side` has before the one that follows it there."""
    known = set(order)
    before: dict[str, list[str]] = {}
    waiting: list[str] = []
    for key in side:
        if key in known:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    return [key for anchor in order for key in (*before.get(anchor, ()), anchor)] + waiting


def merged_text(base: str, mine: str, theirs: str) -> str | None:
    """The text with both sides' changes. None if they changed the same lines, or added at the same place."""
    lines, sides = base.split("\n"), (mine.split("\n"), theirs.split("\n"))
    if len(lines) * max(map(len, sides)) > _MOST_PAIRS:
        return None
    edits = {
        (start, end, tuple(side[new_start:new_end]))
        for side in sides
        for tag, start, end, new_start, new_end in SequenceMatcher(None, lines, side).get_opcodes()
        if tag != "equal"
    }
    merged: list[str] = []
    last_start, done = -1, 0
    for start, end, new in sorted(edits):
        if start < done or start == last_start:
            return None
        merged += [*lines[done:start], *new]
        last_start, done = start, end
    return "\n".join(merged + lines[done:])
