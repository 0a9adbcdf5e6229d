"""A made-up firm of any size, as its HR system, its Active Directory and its applications export it.

Each account is in ten groups, scattered over the directory. There is a group for every twenty accounts. The groups
form a tree whose root is also a member of its last leaf, so everybody holds the root's permission.
"""

import csv
import random
from pathlib import Path

GROUPS_OF_AN_ACCOUNT = 10
_GIVEN = ["Alma", "Bruno", "Chloé", "Dario", "Edith", "Farid", "Greta"]
_FAMILY = ["Ashdown", "Brightwell", "Müller", "O'Dunmore", "Elsworth"]
_DOMAIN = "DC=corp,DC=example,DC=com"


class Firm:
    def __init__(self, accounts: int) -> None:
        self.accounts = accounts
        self.groups = accounts // 20
        self.memberships = accounts * GROUPS_OF_AN_ACCOUNT + self.groups
        self.movers = range(0, accounts, 200)
        """Each night, these change one group."""
        self.leavers = range(7, accounts, 1000)

    def write(self, folder: Path, night: int) -> None:
        with (folder / "people.csv").open("w", encoding="utf-8") as file:
            file.write("id,given,family,mail,end,manager\n")
            for person in range(self.accounts):
                end = "2020-03-31" if person in self.leavers else ""
                file.write(f"E{person},{','.join(_name(person))},u{person}@example.com,{end},E{person // 10}\n")
        accounts = [account_dn(person) for person in range(self.accounts)]
        with (folder / "directory.ldif").open("w", encoding="utf-8") as file:
            for person, dn in enumerate(accounts):
                file.write(f"dn: {dn}\nobjectClass: user\nsAMAccountName: u{person}\n")
                file.write(f"employeeID: E{person}\nuserAccountControl: 512\n\n")
            for group, people in enumerate(self._members(night)):
                inner = list(range(5 * group + 1, min(5 * group + 6, self.groups)))
                inner += [0] * (group == self.groups - 1)
                file.write(f"dn: {group_dn(group)}\nobjectClass: group\ncn: Team {group}\n")
                members = [*(accounts[person] for person in people), *map(group_dn, inner)]
                file.write("".join([f"member: {dn}\n" for dn in members]) + "\n")
        with (folder / "rights.csv").open("w", encoding="utf-8", newline="") as file:
            rights = ((f"p{group}", f"Permission {group}", group_dn(group)) for group in range(self.groups))
            csv.writer(file).writerows([("code", "name", "group"), *rights])

    def _members(self, night: int) -> list[list[int]]:
        chance, band = random.Random(1), self.groups // GROUPS_OF_AN_ACCOUNT
        members: list[list[int]] = [[] for _ in range(self.groups)]
        for place in range(GROUPS_OF_AN_ACCOUNT):
            chosen = chance.choices(range(band), k=self.accounts)
            for person in self.movers if place == 1 else ():
                chosen[person] = (chosen[person] + night) % band
            for person, group in enumerate(chosen):
                members[place * band + group].append(person)
        return members


def account_dn(person: int) -> str:
    given, family = _name(person)
    return f"CN={family}\\, {given} {person},OU=People,{_DOMAIN}"


def group_dn(group: int) -> str:
    return f"CN=Team {group},OU=Groups,{_DOMAIN}"


def _name(person: int) -> tuple[str, str]:
    return _GIVEN[person % len(_GIVEN)], _FAMILY[person % len(_FAMILY)]
