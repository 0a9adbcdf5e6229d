"""Random nights of real runs and rollbacks. Each day's access, histories and changes agree with a naive walk."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from collectorweb.errors import Refused
from ledger.concepts import Concept
from ledger.history import history
from ledger.queries.changes import changes
from ledger.queries.scopes import Scope
from tests.ledger.naive import World, named
from tests.ledger.support import go_back, held, ledger, load, march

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


@pytest.mark.parametrize("seed", range(2))
def test_every_day_every_history_and_what_changed(db, home, seed):
    days = live(random.Random(seed))
    answers = [world.held() for world in days]
    accounts = set().union(*(world.records("account") for world in days))
    entries = [row for account in accounts for row in reversed(history(ledger(), Concept.ACCOUNT, *account[1:]))]
    assert {row["change"] for row in entries} >= {"added", "gained", "lost"}

    there, replayed = set(), set()
    for day in range(1, len(days)):
        for row in (row for row in entries if row["at"].day == day):
            account = named(row["record"])
            state, item = (replayed, (account, named(row["path"][-1]))) if row["path"] else (there, account)
            assert (item in state) == (row["change"] in ("lost", "removed"))
            state ^= {item}
        assert held(day) == answers[day]
        assert (there, replayed) == (days[day].records("account"), set(answers[day]))

    for first, last in ((1, 6), (6, 16), (15, 16)):
        found = [
            (row["change"], named(row["account"]), row["held"] and named(row["held"]))
            for row in changes(ledger(first), ledger(last), Scope())
        ]
        expected = []
        for has, lacks, made, gained in ((last, first, "made", "gained"), (first, last, "removed", "lost")):
            expected += [(made, one, None) for one in days[has].records("account") - days[lacks].records("account")]
            expected += [(gained, *pair) for pair in answers[has].keys() - answers[lacks].keys()]
        assert Counter(found) == Counter(expected)
