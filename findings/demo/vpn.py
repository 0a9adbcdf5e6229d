"""The made-up firm's remote access service. Unlike its directory, it notes when each account was last used."""

from dataclasses import dataclass
from datetime import date, timedelta

from ledger.demo.firm import Firm

LINE = b"""
format: 1
id: ledger-vpn
name: Remote access into the ledger (demo)
description: Loads the accounts of a made-up remote access service, with their last logins.
variables: {input: vpn.csv}
start: export
components:
  - id: export
    type: csv_source
    name: Account export
    path: "{config.input}"
    attributes: [{name: locked, type: Boolean}, {name: last_login, type: Date}]
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: vpn}]}
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: user, login: user, identity: employee, disabled: locked, last_login: last_login}
transitions:
  - {from: export, to: silo}
  - {from: silo, to: accounts}
"""


@dataclass
class Account:
    employee: str
    last_login: date
    locked: bool = False


class Vpn:
    def __init__(self, firm: Firm, day: date) -> None:
        self.accounts: dict[str, Account] = {}
        self.dormant: list[str] = []
        for place, person in enumerate(firm.people[34:]):
            if person is firm.treasurer:
                continue
            login, is_dormant = f"{person.given_name[0]}{person.surname}{person.id[-2:]}".lower(), place < 14
            # The last two become dormant on the third and the fourth night.
            idle_days = {12: 88, 13: 87}.get(place, 400 - 21 * place) if is_dormant else place % 5 + 1
            self.accounts[login] = Account(person.id, day - timedelta(days=idle_days))
            self.dormant += [login] if is_dormant else []
        self.accounts[f"{login}-old"] = Account(self.accounts[login].employee, day - timedelta(days=20))

    def lock(self, *places: int, locked: bool = True) -> None:
        """Those at these places among the dormant accounts."""
        for place in places:
            self.accounts[self.dormant[place]].locked = locked

    def export(self) -> str:
        rows = [f"{login},{each.employee},{each.locked},{each.last_login}" for login, each in self.accounts.items()]
        return "\n".join(["user,employee,locked,last_login", *rows]) + "\n"
