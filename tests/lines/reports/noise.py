"""A made-up staff list, and changes to it that have nothing in common."""

import random
from datetime import date, timedelta

SOURCE = {
    "attributes": [
        {"name": "groups", "multivalued": True, "separator": "|"},
        {"name": "end", "type": "Date"},
        {"name": "salary", "type": "Number"},
    ]
}
_DEPARTMENTS = {"Engineering": 30, "Sales": 20, "Support": 15, "Operations": 12, "Finance": 10, "Legal": 8, "People": 5}
_SITES = {"Paris": 40, "Berlin": 20, "Madrid": 15, "Lyon": 15, "Dublin": 6, "Oslo": 4}
_GROUPS = [f"group{number}" for number in range(30)]
_SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe ri so tu va".split()


class Staff:
    def __init__(self, size=1_000, seed=0):
        self.random = random.Random(seed)
        self._numbers = iter(self.random.sample(range(1, 100 * size), 20 * size))
        self.people = [self.person() for _ in range(size)]

    def person(self, **values):
        chance, number = self.random, next(self._numbers)
        given, family = ("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(2))
        return {
            "id": f"{number:08}",
            "name": f"{given.title()} {family.title()}",
            "mail": f"{given}.{family}@example.com",
            "department": chance.choices(list(_DEPARTMENTS), list(_DEPARTMENTS.values()))[0],
            "site": chance.choices(list(_SITES), list(_SITES.values()))[0],
            "groups": "|".join(chance.sample(_GROUPS, 3)),
            "end": str(date(2030, 1, 1) + timedelta(days=chance.randrange(700))),
            "salary": str(chance.randrange(30_000, 90_000)),
            "room": f"{chance.randrange(1, 900):04}",
            **values,
        }

    def tomorrow(self, noise=0.04, spared=()):
        """A copy in which that share has left, has joined, and has another value of each attribute."""
        people, count = [dict(person) for person in self.people], round(noise * len(self.people))
        others = [person for person in people if person["id"] not in spared]
        for name in list(people[0])[1:]:
            for person in self.random.sample(others, count):
                person[name] = self._other(name, person[name])
        gone = {person["id"] for person in self.random.sample(others, count)}
        return [person for person in people if person["id"] not in gone] + [self.person() for _ in range(count)]

    def some(self, count, **values):
        """The ids of some people who have these values."""
        fitting = [person["id"] for person in self.people if values.items() <= person.items()]
        return set(self.random.sample(fitting, count))

    def _other(self, name, value):
        if name == "groups":
            groups = value.split("|")
            return "|".join(self.random.choice([groups[1:], [*groups, self.random.choice(_GROUPS)]]))
        if name == "salary":
            return str(int(value) + self.random.randrange(200, 4_000))
        return self.person()[name]
