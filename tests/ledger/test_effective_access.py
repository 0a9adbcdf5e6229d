"""Both directions of the graph against a naive walk, with cycles, shared keys and keys that lead nowhere."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ledger.concepts import SILO, Concept
from ledger.graph import Graph, Holders, held_by
from ledger.queries import find, holding_nodes
from ledger.records import UTC, Coded, Records, coded_names
from ledger.references import Contents
from tests.ledger.naive import World, named

ACCOUNTS = ["ann", "Ann", "cn=bob,dc=x", "both"]
GROUPS = ["g1", "g2", "g3", "g4", "cn=g5,dc=x", "both"]
PERMISSIONS = ["p1", "p2"]
SPELLED = ["CN=Bob, DC=x", "CN=G5,DC=X"]


def rows(*choices, most):
    row = st.tuples(st.sampled_from(["eu", "eu", "us"]), *map(st.sampled_from, choices))
    return st.lists(row, min_size=most // 2, max_size=most, unique=True)


worlds = st.builds(
    World,
    account=rows(ACCOUNTS, most=6),
    group=rows(GROUPS, most=10),
    permission=rows(PERMISSIONS, most=3),
    membership=rows(GROUPS + SPELLED[1:], ACCOUNTS + GROUPS + SPELLED, most=30),
    right=rows(PERMISSIONS, ACCOUNTS + GROUPS + SPELLED, most=5),
)
RING = World(
    [("eu", "ann")],
    [("eu", "g1"), ("eu", "g2"), ("eu", "g3")],
    [("eu", "p1")],
    [("eu", "g1", "ann"), ("eu", "g1", "g1"), ("eu", "g2", "g1"), ("eu", "g3", "g2"), ("eu", "g1", "g3")],
    [("eu", "p1", "g3")],
)


def contents_of(world):
    def read(concept):
        given = [dict(zip([SILO, *concept.key], row, strict=True)) for row in getattr(world, concept, [])]
        texts = {
            name: pa.chunked_array([[row.get(name) for row in given]], pa.string()) for name in coded_names(concept)
        }
        return Records.concat(
            concept, [Records(concept, {name: Coded.of(texts[name].chunks) for name in texts}, {})], [UTC]
        )

    return Contents(read)


def walked(graph, start, path, edges):
    """Where a path ends and how long it is, once each of its steps has been checked."""
    steps = [start, *map(named, graph.references([path])[0])]
    assert set(pairwise(steps)) <= edges
    return steps[-1], len(path)


@given(worlds)
@example(RING)
@example(World(group=[("eu", "g1")], permission=[("eu", "p1")]))
@settings(max_examples=150)
def test_who_has_this_agrees_with_a_naive_walk(world):
    contents, edges, access = contents_of(world), world.edges(), world.access()
    graph = Graph(contents)
    for thing in world.records("group", "permission"):
        found = Holders(graph, Concept(thing[0]), find(contents, Concept(thing[0]), *thing[1:]).row)
        accounts = list(map(named, contents.references(Concept.ACCOUNT, found.accounts)))
        assert sorted(accounts) == sorted(account for account in world.records("account") if thing in access[account])
        for account, row in zip(accounts, found.accounts.tolist(), strict=True):
            assert walked(graph, account, found.path(row), edges) == (thing, access[account][thing])
            ways = found.paths(row)
            assert len(ways) == found.ways[row]
            assert {walked(graph, account, way, edges)[0] for way in ways} == {thing}
            first = {outer for inner, outer in edges if inner == account and thing in (outer, *access.get(outer, ()))}
            assert {named(way[0]) for way in graph.references(ways)} == first


@given(worlds)
@example(RING)
@settings(max_examples=150)
def test_what_each_account_and_group_holds_agrees_with_a_naive_walk(world):
    contents, edges = contents_of(world), world.edges()
    graph = Graph(contents)
    for start, expected in world.access().items():
        nodes = holding_nodes(contents, find(contents, Concept(start[0]), *start[1:]))
        assert sorted(walked(graph, start, held.path, edges) for held in held_by(graph, nodes)) == sorted(
            expected.items()
        )


def test_a_ring_of_thousands_of_groups_is_followed():
    size = 3000
    groups = [("eu", f"g{number}") for number in range(size)]
    ring = [("eu", f"g{(number + 1) % size}", f"g{number}") for number in range(size)]
    graph = Graph(contents_of(World([("eu", "ann")], groups, [], [*ring, ("eu", "g0", "ann")])))
    assert len(Holders(graph, Concept.GROUP, size - 1).path(0)) == size
    assert len(list(held_by(graph, np.array([0])))) == size
