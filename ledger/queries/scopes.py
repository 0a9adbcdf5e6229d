"""The part of the ledger that a comparison of two days is about."""

from dataclasses import dataclass
from typing import NamedTuple

from ledger.concepts import HELD, Concept
from ledger.derived.tables import is_a, named
from ledger.keys import normal_key

SCOPES = (Concept.APPLICATION, Concept.ORGANISATION, Concept.IDENTITY)
OWN_LINKS = f"SELECT child, parent FROM links WHERE {is_a(Concept.ACCOUNT, 'child')} AND parent IS NOT NULL"
_THINGS = f"SELECT node FROM ({named(*HELD)})"
_ACCOUNTS = "SELECT node FROM account_rows"
_NOTHING = "SELECT NULL::INTEGER AS node LIMIT 0"


class Within(NamedTuple):
    """Three SELECTs of nodes."""

    accounts_within: str
    """The accounts that count when they are made, disabled or removed."""
    holders_within: str
    """The accounts all of whose access counts."""
    things_within: str
    """The groups and permissions all of whose holders count."""


@dataclass(frozen=True)
class Scope:
    """Everything, one silo, or one record of the `SCOPES`, which has a silo too."""

    silo: str = ""
    concept: Concept | None = None
    key: str = ""

    @property
    def parameters(self) -> dict[str, str]:
        return {"silo": self.silo, "key": normal_key(self.key)}

    @property
    def subject(self) -> str:
        """A SELECT of the record's node and label. A person may have left the ledger, and still have accounts."""
        tables = [f"{self.concept}_rows", *(["former_identities"] if self.concept is Concept.IDENTITY else [])]
        return " UNION ALL ".join(f"SELECT node, label FROM {t} WHERE silo = $silo AND id_key = $key" for t in tables)

    @property
    def within(self) -> Within:
        subject = f"SELECT node FROM ({self.subject})"
        if self.concept is Concept.APPLICATION:
            permissions = f"""
                SELECT node FROM permission_rows
                WHERE application_ref IN (SELECT ref FROM permission_references WHERE node IN ({subject}))"""
            holders = f"""
                SELECT DISTINCT child AS node FROM ({OWN_LINKS})
                WHERE parent IN (SELECT start FROM reach WHERE node IN ({permissions}))"""
            return Within(holders, _NOTHING, permissions)
        if self.concept:
            accounts = f"""{_ACCOUNTS} WHERE identity_ref IN (
                SELECT ref FROM (SELECT ref, node FROM account_references UNION ALL SELECT ref, node FROM former_owners)
                WHERE node IN ({subject if self.concept is Concept.IDENTITY else _people_of(subject)}))"""
            return Within(accounts, accounts, _NOTHING)
        if self.silo:
            accounts = f"{_ACCOUNTS} WHERE silo = $silo"
            return Within(accounts, accounts, f"{_THINGS} WHERE silo = $silo")
        return Within(_ACCOUNTS, _NOTHING, _THINGS)


def _people_of(organisation: str) -> str:
    """Those in an organisation, or in any below it."""
    return f"""
        WITH RECURSIVE below(node) AS (
            {organisation}
            UNION
            SELECT unit.node
            FROM below
            JOIN organisation_references AS parent USING (node)
            JOIN organisation_rows AS unit ON unit.parent_ref = parent.ref
        )
        SELECT node FROM identity_rows
        WHERE organisation_ref IN (SELECT ref FROM identity_references WHERE node IN (FROM below))
    """
