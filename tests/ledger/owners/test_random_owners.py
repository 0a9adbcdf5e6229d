"""Random nights of hires, leavers, reused ids, rules and decisions. Days and histories agree with a naive model."""

import random
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf

import pytest

from ledger.concepts import Concept
from ledger.history import history
from tests.ledger.owners.support import LOGIN, MAIL, accounts, decided, owners, people, rules
from tests.ledger.support import ledger, plain

GIVEN, SURNAMES, MAILS = ["Jo", "Jim", "Cy"], ["Ash", "Elm"], ["", "one@x", "two@x", "three@x"]
LOGINS, KEYS = ["jash", "jelm", "cash", "celm"], "abcd"


@dataclass
class Model:
    """`staff[day]` has each person as (given name, surname, mail, last day), and `held[day]` each account's values."""

    staff: list = field(default_factory=lambda: [{}])
    held: list = field(default_factory=lambda: [{}])
    rules: tuple = ()
    decisions: dict = field(default_factory=dict)

    def owner(self, key):
        if key in self.decisions:
            return self.decisions[key]
        return next(filter(None, (self.fit(rule, key) for rule in self.rules)), None)

    def fit(self, rule, key):
        login, mail = self.held[-1][key]
        appeared = max(day for day in range(1, len(self.held)) if key not in self.held[day - 1])
        appeared, days = -inf if appeared == 1 else appeared, {}
        for day, staff in enumerate(self.staff):
            for person, (given, surname, address, _) in staff.items():
                if mail and mail == address if rule is MAIL else login == (given[0] + surname).lower():
                    days.setdefault(person, []).append(day)
        since = {person: -inf if own[0] == 1 else own[0] for person, own in days.items()}
        until = {person: inf if own[-1] == len(self.staff) - 1 else own[-1] + 1 for person, own in days.items()}

        def gives_way(person, other):
            corrected = self.left(person) > until[person] >= since[other]
            return until[other] > until[person] and (until[person] <= appeared or corrected)

        fitting = sorted((one for one in days if not any(gives_way(one, other) for other in days)), key=since.get)
        if len(fitting) < 2:
            return fitting[0] if fitting else None
        first, second = fitting[0], since[fitting[1]]
        return first if since[first] < second and self.left(first) <= second and appeared < second else None

    def left(self, person):
        last = max(day for day, staff in enumerate(self.staff) if person in staff)
        return min(self.staff[last][person][3] or inf, inf if person in self.staff[-1] else last + 1)


def next_night(chance, model, day):
    staff, held = dict(model.staff[-1]), dict(model.held[-1])
    for _ in range(4 if day == 1 else 2):
        person, key = str(chance.randint(1, 6)), chance.choice(KEYS)
        anew = (chance.choice(GIVEN), chance.choice(SURNAMES), chance.choice(MAILS), None)
        was = staff.pop(person, None)
        now = chance.choice([None, None, (*was[:2], "", day - 1 or None), (*was[:2], *anew[2:]), anew]) if was else anew
        staff |= {person: now} if now else {}
        if day == 1 or chance.random() < 0.3:
            if held.pop(key, None):
                model.decisions.pop(key, None) if key in model.held[-1] else None
            elif key not in model.held[-1]:
                held[key] = (chance.choice(LOGINS), chance.choice(MAILS))
    model.staff.append(staff)
    model.held.append(held)
    rows = (f"{person},{','.join(row[:3])},{f'2024-03-{row[3]:02}' if row[3] else ''}" for person, row in staff.items())
    people(" ".join(["id,given_name,surname,mail,end stays,Zoe,Yew,zoe@x,2999-01-01", *rows]), day)
    if held != model.held[-2]:
        accounts(" ".join(["id,login,mail stays,x,x@x", *(",".join([key, *held[key]]) for key in held)]), day)


def act(chance, model, day):
    if day == 1 or chance.random() < 0.15:
        model.rules = chance.choice([(MAIL, LOGIN), (LOGIN, MAIL), (LOGIN,)])
        rules(*model.rules, day=day)
    elif chance.random() < 0.3 and model.held[-1] and model.staff[-1]:
        key, person = chance.choice(sorted(model.held[-1])), chance.choice(sorted(model.staff[-1]))
        if key in model.decisions:
            del model.decisions[key]
            decided("undo", key, day=day)
        else:
            model.decisions[key] = person
            decided("personal", key, person, day=day)


@pytest.mark.parametrize("seed", range(2))
def test_every_day_and_every_history(db, home, seed):
    chance, model, expected = random.Random(seed), Model(), []
    for day in range(1, 11):
        next_night(chance, model, day)
        act(chance, model, day)
        expected.append({key: model.owner(key) for key in model.held[-1]})
    assert any(person for answer in expected for person in answer.values())
    assert [owners(day) for day in range(1, 11)] == [answer | {"stays": None} for answer in expected]

    for key in KEYS[:2]:
        told = [row for row in history(ledger(), Concept.ACCOUNT, "main", key) if row["field"] == "identity"]
        for day, (before, after) in enumerate(pairwise(expected), 2):
            if key in before and key in after:
                own = [plain(row["after"]) for row in told if row["at"].day == day]
                assert (own[0] and own[0].rstrip("?") if own else before[key]) == after[key]
    for person in "12":
        own = set()
        entries = [row for row in history(ledger(), Concept.IDENTITY, "main", person) if row["change"] != "changed"]
        for day, answer in enumerate(expected, 1):
            for row in (row for row in entries if row["at"].day == day and row["record"]["concept"] == "account"):
                own ^= {row["record"]["id"]}
            assert own == {key for key in answer if answer[key] == person}
