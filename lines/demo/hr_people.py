"""A made-up company, and what happens to its people from one night to the next."""

import csv
import io
import random
from datetime import date, timedelta

Person = dict[str, str]

_GIVEN_NAMES = """Ada Amir Anna Bao Carla Chen Dara Elif Emil Farah Greta Hugo Ines Ivan Jonas Kaito Lena Liam Maya
    Nadia Noor Omar Paula Priya Rosa Sami Sofia Tomas Uma Yara""".split()
_SURNAMES = """Alder Aspen Beech Birch Cedar Clover Elder Fern Hawthorn Hazel Heather Holly Juniper Larch Laurel Linden
    Maple Moss Myrtle Oakley Olive Pine Poplar Reed Rowan Sage Sorrel Spruce Willow Yew""".split()
_TITLES = {
    "Engineering": ["Developer", "Senior developer", "Tester", "Architect"],
    "Sales": ["Account manager", "Sales assistant", "Key account manager"],
    "Support": ["Support agent", "Support engineer", "Trainer"],
    "Operations": ["Planner", "Buyer", "Technician"],
    "Finance": ["Accountant", "Controller"],
    "Marketing": ["Designer", "Copywriter"],
    "People": ["Recruiter", "Payroll officer"],
    "Legal": ["Counsel", "Paralegal"],
}
_SIZES = [28, 26, 14, 12, 7, 6, 4, 3]
_SITES = {"Paris": 42, "Berlin": 28, "Madrid": 16, "Dublin": 10, "Lyon": 4}
_BADGES = ["Lab", "Archive", "Garage", "Server room"]


class Company:
    """The same every time, apart from the dates."""

    def __init__(self, size: int, today: date) -> None:
        self._random = random.Random(7)
        self._titles = dict(_TITLES)
        self._hired = 0
        self.people: list[Person] = []
        for _ in range(size):
            self._hire(today - timedelta(days=self._random.randrange(30, 4_000)))

    def ordinary_day(self, today: date) -> None:
        """A few joiners, movers and leavers."""
        for person in self._some(2, 6):
            self.people.remove(person)
        for person in self._some(1, 3):
            person.update(self._job())
        for person in self._some(0, 2):
            person["site"] = self._random.choice(list(_SITES)[:-1])
        for person in self._some(0, 2):
            person["badges"] = "|".join(["Entrance", self._random.choice(_BADGES)])
        for _ in range(self._random.randint(1, 4)):
            self._hire(today)

    def reorganise(self) -> None:
        """Sales gets a new name, Lyon closes, contracts run a day longer, and addresses lose their capitals."""
        self.people = [person for person in self.people if person["site"] != "Lyon"]
        self._titles = {"Revenue" if name == "Sales" else name: titles for name, titles in self._titles.items()}
        for person in self.people:
            person["mail"] = person["mail"].lower()
            if person["department"] == "Sales":
                person["department"] = "Revenue"
            if person["end_date"]:
                person["end_date"] = str(date.fromisoformat(person["end_date"]) + timedelta(days=1))
        for person in self._some(2, 2):
            person["mail"] = ""

    def export(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(self.people[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(self.people)
        return text.getvalue()

    def _some(self, fewest: int, most: int) -> list[Person]:
        return self._random.sample(self.people, self._random.randint(fewest, most))

    def _job(self) -> Person:
        department = self._random.choices(list(self._titles), _SIZES)[0]
        return {"department": department, "title": self._random.choice(self._titles[department])}

    def _hire(self, start: date) -> None:
        chance, self._hired = self._random, self._hired + 1
        given_name, surname = chance.choice(_GIVEN_NAMES), chance.choice(_SURNAMES)
        mail = f"{given_name}.{surname}{self._hired}@example.com"
        self.people.append(
            {
                "id": f"{self._hired:05}",
                "name": f"{given_name} {surname}",
                "mail": "" if chance.random() < 0.004 else mail if chance.random() < 0.07 else mail.lower(),
                **self._job(),
                "site": chance.choices(list(_SITES), list(_SITES.values()))[0],
                "badges": "|".join(["Entrance", *chance.sample(_BADGES, chance.choice([0, 0, 0, 1]))]),
                "start_date": str(start),
                "end_date": str(start + timedelta(days=chance.randrange(4_100, 4_500)))
                if chance.random() < 0.03
                else "",
            }
        )
