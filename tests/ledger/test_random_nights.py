"""Random nights of real runs and rollbacks. Each day's answers, and each history, agree with a naive walk."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

from collectorweb.errors import Refused
from ledger.concepts import Concept
from ledger.history import history
from tests.ledger.naive import World, named
from tests.ledger.support import go_back, holders, ledger, load, march

ACCOUNTS, GROUPS, PERMISSIONS, SILOS = ["a1", "a2", "a3"], ["g1", "g2", "g3", "g4"], ["p1", "p2"], ["eu", "eu", "us"]
CHOICES = {
    "account": (5, ACCOUNTS),
    "group": (8, GROUPS),
    "permission": (4, PERMISSIONS),
    "membership": (12, GROUPS, ACCOUNTS + GROUPS),
    "right": (4, PERMISSIONS, ACCOUNTS + GROUPS),
}


def live(chance):
    """Gives the world as it was at the end of each day. One load moves a day."""
    days, past = [World()], []
    for day, concept in enumerate([*CHOICES, *chance.choices([*CHOICES, "membership", "membership"], k=11)], 1):
        earlier = [(done, rows) for name, done, rows in past if name == concept][:-1]
        if earlier and chance.random() < 0.5:
            done, rows = chance.choice(earlier)
            try:
                go_back(done, march(day))
            except Refused:
                assert rows == getattr(days[-1], concept)
        else:
            count, *choices = CHOICES[concept]
            rows = sorted({tuple(map(chance.choice, [SILOS, *choices])) for _ in range(count)})
            text = " ".join(map(",".join, [("silo", *Concept(concept).key), *rows]))
            past.append((concept, load(concept, text, at=march(day), force=True), rows))
        days.append(replace(days[-1], **{concept: rows}))
    return days


@pytest.mark.parametrize("seed", range(3))
def test_every_day_and_every_history(db, home, seed):
    days = live(random.Random(seed))
    answers = [world.access() for world in days]
    for day, (world, access) in list(enumerate(zip(days, answers, strict=True)))[1:]:
        for concept, silo, key in world.records("group", "permission"):
            thing = concept, silo, key
            found = {named(row["account"]): len(row["path"]) for row in holders(concept, key, day, silo)}
            assert found == {one: access[one][thing] for one in world.records("account") if thing in access[one]}

    told = set()
    for account in set().union(*(world.records("account") for world in days)):
        expected = []
        for day, (before, after) in enumerate(pairwise(answers), 1):
            if (account in before) != (account in after):
                expected.append((day, "added" if account in after else "removed", account))
            if account in after:
                had, has = set(before.get(account, ())), set(after[account])
                expected += [(day, "gained", thing) for thing in has - had]
                expected += [(day, "lost", thing) for thing in had - has]
        rows = history(ledger(), Concept.ACCOUNT, *account[1:])
        found = [(row["at"].day, row["change"], named(row["after"] or row["before"] or row["record"])) for row in rows]
        assert sorted(found) == sorted(expected)
        told |= {change for _, change, _ in found}
    assert told >= {"added", "gained", "lost"}
