"""Pairs expected records with found ones. One that names few attributes may fit several, so the first fit won't do."""

from collections import deque
from collections.abc import Sequence


def unpaired(candidates: Sequence[Sequence[int]], found: int) -> tuple[list[int], list[int]]:
    """`candidates` has, for each expected record, the found ones that fit. Gives those of each side that are left."""
    partners: dict[int, int] = {}
    """For each found record, its expected one."""
    missing = [wanted for wanted in range(len(candidates)) if not _make_room(wanted, candidates, partners)]
    return missing, [index for index in range(found) if index not in partners]


def _make_room(start: int, candidates: Sequence[Sequence[int]], partners: dict[int, int]) -> bool:
    """Looks for a chain of records that can each give way to the one before, and that ends at a free one."""
    asked_by: dict[int, int] = {}
    holds: dict[int, int] = {}
    waiting = deque([start])
    while waiting:
        wanted = waiting.popleft()
        for index in candidates[wanted]:
            if index in asked_by:
                continue
            asked_by[index] = wanted
            if index in partners:
                holds[partners[index]] = index
                waiting.append(partners[index])
                continue
            free: int | None = index
            while free is not None:
                partners[free] = asked_by[free]
                free = holds.get(asked_by[free])
            return True
    return False
