"""Which of an account's own memberships and rights must go for some access to end, and what goes with them."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from reviews.tables import Records


class Nesting:
    """What came with each group on a round's day. Groups may contain each other."""

    def __init__(self, things: Records) -> None:
        self._things = things
        self._reached: dict[int, dict[int, int]] = {}

    def reach(self, start: int) -> dict[int, int]:
        """All that comes with it, itself too, each with the step before it on a shortest path."""
        if start not in self._reached:
            before, queue = {start: 0}, [start]
            for node in queue:
                for parent in self._parents(node):
                    if parent not in before:
                        before[parent] = node
                        queue.append(parent)
            self._reached[start] = before
        return self._reached[start]

    def path(self, start: int, target: int) -> list[int]:
        before, path = self.reach(start), [target]
        while path[-1] != start:
            path.append(before[path[-1]])
        return path[::-1]

    def entries(self, direct: Iterable[int], target: int) -> list[int]:
        """Those of an account's own that lead to the target."""
        return sorted(start for start in direct if target in self.reach(start))

    def lost_without(self, direct: Iterable[int], entries: Iterable[int]) -> set[int]:
        """What the account no longer has once these are gone."""
        gone = set(entries)
        lost = {node for start in gone for node in self.reach(start)}
        for start in set(direct) - gone:
            lost -= lost & self.reach(start).keys()
        return lost

    def _parents(self, node: int) -> list[int]:
        offsets, parents = self._lists
        place = np.searchsorted(self._things["node"], node)
        return list(parents[offsets[place] : offsets[place + 1]].tolist())

    @cached_property
    def _lists(self) -> tuple[np.ndarray, np.ndarray]:
        lists = self._things.table["parents"].combine_chunks()
        return lists.offsets.to_numpy(), lists.values.to_numpy()
