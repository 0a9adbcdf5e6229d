"""Effective access against a naive walk, with cycles, shared keys and keys that lead nowhere.

Many random worlds share one ledger, each with silos and keys of its own.
"""

import csv
import io
import random
from dataclasses import asdict
from itertools import pairwise

import pytest

from ledger import queries
from ledger.concepts import Concept
from tests.ledger.naive import World, named
from tests.ledger.support import held, holders, ledger, load

pytestmark = pytest.mark.usefixtures("db", "home")

ACCOUNTS = ["ann", "Ann", "cn=bob,dc=x", "both"]
GROUPS = ["g1", "g2", "g3", "g4", "cn=g5,dc=x", "both"]
PERMISSIONS = ["p1", "p2"]
SPELLED = ["CN=Bob, DC=x", "CN=G5,DC=X"]
RING = World(
    [("eu", "ann")],
    [("eu", "g1"), ("eu", "g2"), ("eu", "g3")],
    [("eu", "p1")],
    [("eu", "g1", "ann"), ("eu", "g1", "g1"), ("eu", "g2", "g1"), ("eu", "g3", "g2"), ("eu", "g1", "g3")],
    [("eu", "p1", "g3")],
)


def random_world(number):
    chance = random.Random(number)

    def rows(*choices, most):
        count = chance.randint(most // 2, most)
        picked = ([chance.choice(options) for options in (["eu", "eu", "us"], *choices)] for _ in range(count))
        return sorted({tuple(f"{text}-{number}" for text in row) for row in picked})

    return World(
        account=rows(ACCOUNTS, most=6),
        group=rows(GROUPS, most=10),
        permission=rows(PERMISSIONS, most=3),
        membership=rows(GROUPS + SPELLED[1:], ACCOUNTS + GROUPS + SPELLED, most=30),
        right=rows(PERMISSIONS, ACCOUNTS + GROUPS + SPELLED, most=5),
    )


def load_worlds(worlds):
    for concept in asdict(RING):
        rows = [row for world in worlds for row in getattr(world, concept)]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows([("silo", *Concept(concept).key), *rows])
        load(concept, text.getvalue())


def walked(start, path, edges):
    """Where a path ends and how long it is, once each of its steps has been checked."""
    steps = [start, *map(named, path)]
    assert set(pairwise(steps)) <= edges
    return steps[-1], len(path)


def test_the_view_agrees_with_a_naive_walk():
    worlds = [RING, *map(random_world, range(300))]
    load_worlds(worlds)
    expected = {pair: direct for world in worlds for pair, direct in world.held().items()}
    assert held() == expected
    assert set(expected.values()) == {True, False}


def test_the_pages_paths_agree_with_a_naive_walk():
    worlds = [RING, *map(random_world, range(5))]
    load_worlds(worlds)
    read = ledger()

    def record(name):
        return queries.find(read, Concept(name[0]), *name[1:])

    for world in worlds:
        edges, access = world.edges(), world.access()
        for start, expected in access.items():
            found = [walked(start, row["path"], edges) for row in queries.access(read, record(start))]
            assert sorted(found) == sorted(expected.items())
        for thing in world.records("group", "permission"):
            rows = {named(row["account"]): row for row in queries.holders(read, record(thing))}
            assert rows.keys() == {account for account in world.records("account") if thing in access[account]}
            for account, row in rows.items():
                assert walked(account, row["path"], edges) == (thing, access[account][thing])
            for account in sorted(rows)[:1]:
                paths = {}
                for step in queries.ways(read, record(thing), record(account)):
                    paths.setdefault(step["way"], []).append(step["to"])
                assert [walked(account, path, edges)[0] for path in paths.values()] == [thing] * rows[account]["ways"]
                first = {to for start, to in edges if start == account and thing in (to, *access.get(to, ()))}
                assert {named(path[0]) for path in paths.values()} == first


def test_a_ring_of_a_thousand_groups_is_followed():
    size = 1000
    ring = [("eu", f"g{(number + 1) % size}", f"g{number}") for number in range(size)]
    load_worlds([World([("eu", "ann")], [("eu", f"g{n}") for n in range(size)], [], [*ring, ("eu", "g0", "ann")])])
    assert len(holders("group", f"g{size - 1}", silo="eu")[0]["path"]) == size
    assert len(queries.access(ledger(), queries.find(ledger(), Concept.ACCOUNT, "eu", "ann"))) == size
    assert len(held()) == size
