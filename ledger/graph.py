"""Effective access: who reaches a group or permission through memberships and rights, and by which of them."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ledger.concepts import Concept
from ledger.references import AMBIGUOUS, Contents, Reference
from lines.engine.columns import Rows

_UNREACHED = -1


class Link(NamedTuple):
    """One step of a path: a membership, which leads to its group, or a right, which leads to its permission."""

    concept: Concept
    row: int


Path = list[Link]
LEADS_TO = {Concept.MEMBERSHIP: "group", Concept.RIGHT: "permission"}


class _Adjacent:
    """Some rows, looked up by a node that each has."""

    def __init__(self, rows: Rows, nodes: Rows) -> None:
        self._rows = rows[np.argsort(nodes[rows], kind="stable")]
        self._starts = [0, *np.cumsum(np.bincount(nodes[rows])).tolist()]

    def __getitem__(self, node: int) -> list[int]:
        inside = node + 1 < len(self._starts)
        return list(self._rows[self._starts[node] : self._starts[node + 1]].tolist()) if inside else []


class Graph:
    """Its nodes are the accounts' rows, and then the groups'."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.accounts = len(contents.records(Concept.ACCOUNT))
        self.size = self.accounts + len(contents.records(Concept.GROUP))
        self.permission = contents.resolved(Concept.RIGHT, "permission")
        self.holder = contents.resolved(Concept.RIGHT, "holder")
        # Memberships come last, since they take longest to read ahead.
        groups = contents.resolved(Concept.MEMBERSHIP, "group")
        self.group = np.where(groups < 0, groups, groups + self.accounts)
        self.member = contents.resolved(Concept.MEMBERSHIP, "member")
        self.nested = np.flatnonzero((self.member >= self.accounts) & (self.group >= 0))

    def references(self, paths: list[Path]) -> list[list[Reference]]:
        """What each link of each path leads to."""
        found: dict[Link, Reference] = {}
        for concept, name in LEADS_TO.items():
            links = list({link for path in paths for link in path if link.concept is concept})
            rows = np.array([link.row for link in links], np.int64)
            found.update(zip(links, self.contents.values(concept, name, rows), strict=True))
        return [[found[link] for link in path] for path in paths]


class Holders:
    """Everything that holds one group or permission."""

    def __init__(self, graph: Graph, concept: Concept, row: int) -> None:
        self._graph = graph
        rights = np.flatnonzero(graph.permission == row) if concept is Concept.PERMISSION else np.zeros(0, np.int64)
        self._rights = rights[graph.holder[rights] >= 0]
        self._depth = np.full(graph.size - AMBIGUOUS, _UNREACHED)
        """The last entries answer for the references that lead to no node."""
        self._right = np.full(graph.size, _UNREACHED)
        self._membership = np.full(graph.size, _UNREACHED)
        """A node's first step on a shortest path, unless that is its `_right`."""
        self._right[graph.holder[self._rights]] = self._rights
        self._depth[graph.holder[self._rights]] = 1
        if concept is Concept.GROUP:
            self._depth[graph.accounts + row] = 0
        self._descend()
        inside = (self._depth >= 0)[graph.group]
        self._entries = np.flatnonzero(inside & (graph.member >= 0) & (graph.member < graph.accounts))
        self._enter_accounts()
        starts = np.concatenate([graph.member[self._entries], graph.holder[self._rights]])
        self.ways = np.bincount(starts, minlength=graph.size)[: graph.accounts]
        """For each account, how many of its own memberships and rights lead there."""
        self.accounts = np.flatnonzero(self.ways)
        self.unknown = int((inside & (graph.member < 0)).sum()) + len(rights) - len(self._rights)
        """How many members and holders on the way could not be followed."""

    def path(self, node: int) -> Path:
        """A shortest one."""
        links = []
        while (row := int(self._membership[node])) >= 0:
            links.append(Link(Concept.MEMBERSHIP, row))
            node = int(self._graph.group[row])
        return [*links, Link(Concept.RIGHT, int(self._right[node]))] if self._right[node] >= 0 else links

    def paths(self, account: int) -> list[Path]:
        """A shortest path for each of an account's `ways`."""
        graph = self._graph
        direct = [[Link(Concept.RIGHT, row)] for row in self._rights[graph.holder[self._rights] == account].tolist()]
        entries = self._entries[graph.member[self._entries] == account].tolist()
        return direct + sorted(
            ([Link(Concept.MEMBERSHIP, row), *self.path(graph.group[row])] for row in entries), key=len
        )

    def through(self, groups: Rows) -> Rows:
        """The accounts whose shortest path passes one of these group nodes."""
        passes = np.zeros(self._graph.size, np.bool_)
        passes[groups] = True
        for node in self._order:
            if (row := self._membership[node]) >= 0:
                passes[node] |= passes[self._graph.group[row]]
        entering = self.accounts[self._membership[self.accounts] >= 0]
        return np.compress(passes[self._graph.group[self._membership[entering]]], entering)

    def _descend(self) -> None:
        graph = self._graph
        inner = _Adjacent(graph.nested, graph.group)
        self._order = (graph.accounts + np.flatnonzero(self._depth[graph.accounts :] >= 0)).tolist()
        for node in self._order:
            for row in inner[node]:
                if self._depth[member := graph.member[row]] == _UNREACHED:
                    self._depth[member], self._membership[member] = self._depth[node] + 1, row
                    self._order.append(member)

    def _enter_accounts(self) -> None:
        graph, count = self._graph, len(self._graph.member)
        best = np.full(graph.accounts, far := np.iinfo(np.int64).max)
        np.minimum.at(
            best, graph.member[self._entries], (self._depth * count)[graph.group[self._entries]] + self._entries
        )
        entering = np.flatnonzero((best < far) & (self._right[: graph.accounts] < 0))
        self._membership[entering] = best[entering] % max(count, 1)


class Held(NamedTuple):
    """A group or permission that a node holds: the last link of a shortest path, and what came before."""

    start: int
    link: Link
    before: "Held | None"

    @property
    def path(self) -> Path:
        links, held = [self.link], self.before
        while held:
            links.append(held.link)
            held = held.before
        return links[::-1]


def held_by(graph: Graph, nodes: Rows) -> Iterator[Held]:
    """Every group and permission of each node, once."""
    own = np.flatnonzero(np.isin(graph.member, nodes) & (graph.group >= 0))
    outer = _Adjacent(np.union1d(own, graph.nested), graph.member)
    rights = _Adjacent(np.flatnonzero((graph.holder >= 0) & (graph.permission >= 0)), graph.holder)
    for start in nodes.tolist():
        groups, permissions = {start}, set()
        waiting: deque[tuple[int, Held | None]] = deque([(start, None)])
        while waiting:
            node, before = waiting.popleft()
            for row in rights[node]:
                if (permission := int(graph.permission[row])) not in permissions:
                    permissions.add(permission)
                    yield Held(start, Link(Concept.RIGHT, row), before)
            for row in outer[node]:
                if (group := int(graph.group[row])) not in groups:
                    groups.add(group)
                    waiting.append((group, held := Held(start, Link(Concept.MEMBERSHIP, row), before)))
                    yield held
