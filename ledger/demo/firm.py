"""A small made-up firm, as its HR system, its Active Directory and its applications would export it."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

_DOMAIN = "DC=corp,DC=example,DC=com"
_GIVEN = "Alma Bruno Cleo Dario Edith Farid Greta Hugo Ines Jonas Kaia Luca Mira Nils Odile Pavel".split()
_SURNAMES = "Ashdown Brightwell Corvane Dunmore Elsworth Fenwick Galloway Hartwell Ivarsen Juniper Kestrel".split()
_DEPARTMENTS = {"FIN": "Finance", "ENG": "Engineering", "SAL": "Sales", "PEO": "People", "OPS": "Operations"}
_ENABLED, _DISABLED = 512, 514
_NESTED = {
    "All staff": list(_DEPARTMENTS.values()),
    "Payment approvers": ["Treasury team"],
    "Server admins": ["On call"],
    "On call": ["Server admins"],
}
_RIGHTS = [
    ("pay", "Payments", "pay-approve", "Approve payments", "Payment approvers"),
    ("pay", "Payments", "pay-enter", "Enter invoices", "Finance"),
    ("wiki", "Wiki", "wiki-edit", "Edit pages", "All staff"),
    ("crm", "Customer records", "crm-read", "Read customers", "Sales"),
    ("crm", "Customer records", "crm-export", "Export customers", "Sales analysts"),
    ("srv", "Servers", "srv-root", "Administer servers", "Server admins"),
    ("hr", "Personnel files", "hr-read", "Read personnel files", "People"),
]


@dataclass
class Person:
    id: str
    given_name: str
    surname: str
    department: str
    start: date
    end: date | None = None
    control: int = _ENABLED
    in_hr: bool = True

    @property
    def login(self) -> str:
        return f"{self.given_name}.{self.surname}".lower()

    @property
    def dn(self) -> str:
        return f"CN={self.surname}\\, {self.given_name},OU=People,{_DOMAIN}"


class Firm:
    def __init__(self, day: date) -> None:
        chance = random.Random(7)
        names = chance.sample([(given, surname) for given in _GIVEN for surname in _SURNAMES], 60)
        departments = list(_DEPARTMENTS)
        self.people = [
            Person(f"E{101 + index}", *name, departments[index % 5], day - timedelta(days=chance.randint(60, 3000)))
            for index, name in enumerate(names)
        ]
        self.heads = {person.department: person for person in self.people[:5]}
        self.treasurer = Person("E161", "Tobias", "Quillfeather", "FIN", day - timedelta(days=900))
        self.people.append(self.treasurer)
        self.teams = {
            "Payment approvers": [self.heads["FIN"]],
            "Treasury team": [self.people[5], self.people[10]],
            "Server admins": [self.people[6]],
            "On call": [self.people[9], self.people[11]],
        }

    def promote(self, day: date) -> None:
        self.teams["Treasury team"].append(self.treasurer)

    def hire_and_move(self, day: date) -> None:
        self.people.append(Person("E162", "Wanda", "Larkspur", "ENG", day))
        self.people[12].department = "OPS"

    def part_with_two(self, day: date) -> None:
        """Only one of their accounts is disabled."""
        self.treasurer.end = self.people[17].end = day - timedelta(days=1)
        self.people[17].control = _DISABLED

    def change_the_rota(self, day: date) -> None:
        """A contractor's row also drops out of the HR export, with no end date."""
        self.teams["On call"][0] = self.people[14]
        self.people[33].in_hr = False

    def hr_export(self) -> str:
        rows = ["id,given_name,surname,mail,start,end,manager,department_code,department"]
        for person in (person for person in self.people if person.in_hr):
            manager = self._manager(person)
            cells = [person.id, person.given_name, person.surname, f"{person.login}@example.com", person.start]
            cells += [person.end or "", manager.id if manager else "", person.department]
            rows.append(",".join(map(str, [*cells, _DEPARTMENTS[person.department]])))
        return "\n".join(rows) + "\n"

    def directory_export(self) -> str:
        entries = [self._user(person) for person in self.people]
        backup = f"CN=Backup service,OU=Services,{_DOMAIN}"
        entries.append(
            [f"dn: {backup}", "objectClass: user", "sAMAccountName: svc-backup", "userAccountControl: 66048"]
        )
        for name in dict.fromkeys([*_DEPARTMENTS.values(), *self.teams, *_NESTED]):
            staff = [person for person in self.people if _DEPARTMENTS[person.department] == name]
            members = [person.dn for person in self.teams.get(name, staff)] + [*map(_group, _NESTED.get(name, ()))]
            members += [backup] if name == "Server admins" else []
            head = [f"dn: {_group(name)}", "objectClass: group", f"cn: {name}"]
            entries.append(head + [f"member: {member}" for member in members])
        return "\n\n".join(map("\n".join, entries)) + "\n"

    def rights_export(self) -> str:
        rows = [f'{",".join(right[:4])},"{_group(right[4]).lower()}"' for right in _RIGHTS]
        return "\n".join(["application_code,application,code,permission,group", *rows]) + "\n"

    def _manager(self, person: Person) -> Person | None:
        head = self.heads[person.department]
        return None if head is person else head

    def _user(self, person: Person) -> list[str]:
        manager = self._manager(person)
        return [
            f"dn: {person.dn}",
            "objectClass: user",
            f"sAMAccountName: {person.login}",
            f"employeeID: {person.id}",
            f"userAccountControl: {person.control}",
            *([f"manager: {manager.dn}"] if manager else []),
        ]


def _group(name: str) -> str:
    return f"CN={name},OU=Groups,{_DOMAIN}"
