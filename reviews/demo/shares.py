"""The made-up firm's file server. Over the years, most people were let into a folder or two of other teams."""

import random

from ledger.demo.firm import Firm

LINE = b"""
format: 1
id: ledger-shares
name: Shared folders into the ledger (demo)
description: Loads who may open which folder of a made-up file server.
variables: {input: shares.csv}
start: export
components:
  - {id: export, type: csv_source, name: Folder export, path: "{config.input}"}
  - {id: silo, type: update, name: Choose the silo, actions: [{action: set_silo, value: files}]}
  - {id: rights, type: ledger_target, name: Rights, concept: right, fields: {permission: folder, holder: account}}
  - {id: per-folder, type: group, name: One per folder, criterion: "{dataset.folder.get()}", aggregate: [account]}
  - {id: folders, type: ledger_target, name: Folders, concept: permission, fields: {id: folder, name: name}}
transitions:
  - {from: export, to: silo}
  - {from: silo, to: rights}
  - {from: rights, to: per-folder}
  - {from: per-folder, to: folders}
"""
_FOLDERS = (
    "Audit, Board papers, Bonuses, Brand, Budgets, Complaints, Contracts, Fleet, Insurance, Investors, Lawsuits, "
    "Leases, Mergers, Office move, Patents, Pensions, Press, Price lists, Recruiting, Research, Suppliers, Tax, "
    "Tenders, Travel"
).split(", ")


class Shares:
    def __init__(self, firm: Firm) -> None:
        chance = random.Random(3)
        self._accounts = {person.login: person.dn for person in firm.people}
        staff = [person for person in firm.people if person not in (*firm.heads.values(), firm.treasurer)]
        self.grants = {
            (person.login, _named(folder))
            for person in staff
            for folder in chance.sample(_FOLDERS, chance.choice([1, 1, 2, 3]))
        }

    def grant(self, login: str, folder: str) -> None:
        self.grants.add((login, _named(folder)))

    def export(self) -> str:
        grants = sorted((name, self._accounts[login]) for login, name in self.grants)
        return "\n".join(["folder,name,account", *(f'{name.lower()},{name},"{dn}"' for name, dn in grants), ""])


def _named(folder: str) -> str:
    return f"{folder} (shared folder)"
