"""Who owns each row of a check's answer."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
from django.contrib.auth.models import User

from findings.declaration import CheckDefinition
from findings.querying.rows import Answer, Found
from ledger.reading import Ledger

Name = tuple[str, str]
"""A record's silo and id."""


class Owner(NamedTuple):
    """As the fields of a finding."""

    owner_id: int | None = None
    owner_identity_silo: str = ""
    owner_identity: str = ""
    owner_name: str = ""


def owners_of(definition: CheckDefinition, ledger: Ledger, answer: Answer) -> dict[str, Owner]:
    """By key. Someone who has left owns nothing, and the check's user steps in."""
    user = User.objects.filter(username=definition.owner_user, is_active=True).first()
    fallback = Owner(user.pk, owner_name=user.username) if user else Owner()
    if definition.owner == "user" or not answer:
        return dict.fromkeys(answer, fallback)
    people = ledger.made_once(_People)
    if definition.owner == "manager":
        managers = people.managers_of(set(answer.people.values()))
        return {key: managers.get(answer.people.get(key, ("", "")), fallback) for key in answer}
    return {key: people.application_owner(answer[key]) or fallback for key in answer}


def gone_among(ledger: Ledger, people: set[Name]) -> set[Name]:
    """Those that the ledger no longer has."""
    sql = "SELECT silo, id FROM wanted ANTI JOIN identity_rows USING (silo, id)"
    return {(row["silo"], row["id"]) for row in ledger.select(sql, wanted=_table(people)).to_pylist()}


def nobodys_among(ledger: Ledger, accounts: set[Name]) -> set[Name]:
    """Those that are enabled, and of which no load, rule or decision says whose they are."""
    if not accounts:
        return set()
    sql = """
        SELECT silo, id FROM accounts
        SEMI JOIN wanted USING (silo, id)
        SEMI JOIN (FROM account_owners WHERE type IS NULL AND linked_by IS NULL) AS nobodys USING (silo, id)
        WHERE disabled IS NOT TRUE
    """
    return {(row["silo"], row["id"]) for row in ledger.select(sql, wanted=_table(accounts)).to_pylist()}


def _table(names: set[Name]) -> pa.Table:
    columns = {"silo": [silo for silo, _ in names], "id": [key for _, key in names]}
    return pa.table(columns, pa.schema({"silo": pa.string(), "id": pa.string()}))


class _People:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def managers_of(self, people: set[Name]) -> dict[Name, Owner]:
        """Nobody is their own manager here."""
        rows = self._ledger.select(
            """
            SELECT person.silo, person.id, manager.silo, manager.id, manager.name, manager.mail
            FROM identities AS person
            SEMI JOIN wanted USING (silo, id)
            JOIN identities AS manager ON manager.silo = person.manager_silo AND manager.id = person.manager
            WHERE NOT manager.has_left AND (manager.silo <> person.silo OR manager.id <> person.id)
            """,
            wanted=_table(people),
        )
        columns = (column.to_pylist() for column in rows.columns)
        return {(silo, key): self._owner(*manager) for silo, key, *manager in zip(*columns, strict=True)}

    def application_owner(self, found: Found) -> Owner | None:
        """That of the application or permission at fault, or else the one owner of all applications of its silo."""
        for subject in [(found.concept, found.silo, found.record_id), *sorted(found.subjects())]:
            if subject in self._of_records:
                return self._of_records[subject]
        owners = self._of_silos.get(found.silo, set())
        return next(iter(owners)) if len(owners) == 1 else None

    @cached_property
    def _of_records(self) -> dict[tuple[str, str, str], Owner | None]:
        rows = self._ledger.select(
            """
            WITH owned AS (
                SELECT application.silo, application.id,
                       CASE WHEN NOT has_left THEN [person.silo, person.id, person.name, person.mail] END AS owner
                FROM application_owners AS application
                LEFT JOIN identities AS person ON person.silo = application.owner_silo AND person.id = application.owner
            )
            SELECT 'application' AS concept, silo, id, owner FROM owned
            UNION ALL
            SELECT 'permission', permission.silo, permission.id, owned.owner
            FROM permissions AS permission
            JOIN owned ON owned.silo = permission.application_silo AND owned.id = permission.application
            """
        ).to_pylist()
        return {(row["concept"], row["silo"], row["id"]): row["owner"] and self._owner(*row["owner"]) for row in rows}

    @cached_property
    def _of_silos(self) -> dict[str, set[Owner | None]]:
        found = defaultdict(set)
        for (concept, silo, _), owner in self._of_records.items():
            if concept == "application":
                found[silo].add(owner)
        return found

    @cached_property
    def _users(self) -> dict[str, int | None]:
        """By mail address. One that two users have is neither's."""
        found: dict[str, int | None] = {}
        for number, mail in User.objects.filter(is_active=True).exclude(email="").values_list("pk", "email"):
            found[mail.lower()] = None if mail.lower() in found else number
        return found

    def _owner(self, silo: str, key: str, name: str, mail: str | None) -> Owner:
        return Owner(self._users.get((mail or "").lower()), silo, key, name.replace("\0", ""))
