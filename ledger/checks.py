"""Standing checks: what an auditor looks for every time. Each is one SELECT on the documented views."""

from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
from django.utils import timezone

from collectorweb.declarations.wording import listed as in_words
from ledger.concepts import SILO, Concept
from ledger.days import snapshot_of
from ledger.derived.loads import schema_of
from ledger.derived.recipes import tables_read_by
from ledger.listing import Listing, Row, in_order
from ledger.queries.describing import accounts_with_owners, plain_rows, records_of, references_to
from ledger.queries.records import containing, listed
from ledger.reading import Ledger
from ledger.trust import never_loaded
from lines.engine.errors import LineError


class NotChecked(LineError):
    """A check lacks its inputs, so finding nothing would prove nothing."""

    code = "not_checked"


@dataclass(frozen=True)
class Check:
    title: str
    summary: str
    sql: str
    listing: Callable[[Ledger, str, str], Listing]
    """Takes the SQL, and the text to search for."""
    needs: tuple[tuple[Concept, str], ...] = ()
    """Fields that some load must have, besides the loads that the SQL reads."""

    def why_not_checked(self, ledger: Ledger) -> str:
        """Empty if it can be checked."""
        if missing := never_loaded(ledger, tables_read_by(self.sql)):
            return " ".join(missing)
        lacking = [
            f"{concept.plural} with their {name}"
            for concept, name in self.needs
            if not any(name in schema_of(concept, snapshot_of(move)) for move in ledger.loads_of(concept))
            and not (name == "identity" and ledger.has_owner_entries)
        ]
        return f"The ledger has no load of {in_words(lacking)}." if lacking else ""

    def count(self, ledger: Ledger) -> int | None:
        """None if it is not checked."""
        if self.why_not_checked(ledger):
            return None
        return int(ledger.select(f"SELECT count(*) FROM ({self.sql})")[0][0].as_py())

    def find(self, ledger: Ledger, search: str = "") -> Listing:
        if reason := self.why_not_checked(ledger):
            raise NotChecked(f"Not checked. {reason}")
        return self.listing(ledger, self.sql, search)


def _accounts(ledger: Ledger, sql: str, search: str) -> Listing:
    return listed(ledger, Concept.ACCOUNT, f"(silo, id) IN (SELECT silo, id FROM ({sql}))", search)


def _accounts_of_leavers(ledger: Ledger, sql: str, search: str) -> Listing:
    wanted = containing(ledger, Concept.ACCOUNT, search)
    found = ledger.select(
        f"""
        SELECT node, label_order, identity_ref FROM account_rows SEMI JOIN ({sql}) USING (silo, id)
        WHERE {wanted} OR identity_ref IN (SELECT ref FROM former_owners WHERE contains(lower(label), lower($text)))
        """,
        text=search.strip(),
    )

    def describe(chosen: pa.Table) -> list[Row]:
        nodes = chosen["node"].to_pylist()
        owned, accounts = accounts_with_owners(ledger, nodes), records_of(ledger, Concept.ACCOUNT, nodes)
        owners = ledger.select(
            """
            SELECT page.node, owner.node AS present, former."end", former.end_zone, former.gone_at
            FROM page
            JOIN account_references AS owner ON owner.ref = page.identity_ref
            LEFT JOIN former_owners ON former_owners.ref = page.identity_ref
            LEFT JOIN former_identities AS former ON former.node = former_owners.node
            """,
            page=chosen,
        )
        people = records_of(ledger, Concept.IDENTITY, owners["present"].drop_null().to_pylist())
        of_owner = {row["node"]: row | people.get(row["present"], {}) for row in plain_rows(owners)}
        for owner in of_owner.values():
            owner["gone_at"] = owner["gone_at"] and timezone.localtime(owner["gone_at"])
        rows = (of_owner[node] | {"last_login": accounts[node]["last_login"]} | owned[node] for node in nodes)
        return [{name: row.get(name) for name in names} for row in rows]

    names = ["account", SILO, "last_login", "identity", "end", "active", "manager", "gone_at"]
    return Listing(
        names, len(found), in_order(ledger, found, "label_order", describe), ["account", "identity", "manager"]
    )


def _references(ledger: Ledger, sql: str, search: str) -> Listing:
    """It reads the view behind `unmatched_references`, which has the records' nodes too."""
    referring = [concept for concept in Concept if concept.references]
    matching = " UNION ALL ".join(
        f"SELECT node FROM {concept}_rows WHERE {containing(ledger, concept, search)}" for concept in referring
    )
    found = ledger.select(
        f"FROM unmatched WHERE node IN ({matching})" if search.strip() else "FROM unmatched", text=search
    )

    def describe(chosen: pa.Table) -> list[Row]:
        rows = chosen.to_pylist()
        named = references_to(ledger, (row["node"] for row in rows if not Concept(row["concept"]).is_link))
        for concept in referring:
            own = [row for row in rows if row["concept"] == concept]
            links = records_of(ledger, concept, [row["node"] for row in own]) if own and concept.is_link else {}
            for row in own:
                other_end = next(name for name in concept.key if name != row["field"])
                row["record"] = links[row["node"]][other_end] if links else named[row["node"]]
        return [{name: row[name] for name in names} for row in rows]

    names = ["concept", SILO, "record", "field", "key", "problem"]
    return Listing(names, len(found), in_order(ledger, found, "node, field_order", describe), ["record"])


CHECKS = {
    "leavers": Check(
        "Enabled accounts of people who have left",
        "The identity's end has passed, it is inactive and no future starter, or the ledger no longer has it. "
        "The account is not marked disabled.",
        "SELECT silo, id FROM leavers_accounts WHERE disabled IS NOT TRUE",
        _accounts_of_leavers,
        needs=((Concept.ACCOUNT, "identity"),),
    ),
    "no-identity": Check(
        "Accounts with no identity",
        "No load, rule or decision names its identity, or the ledger lacks that identity.",
        """
        SELECT silo, id
        FROM accounts
        ANTI JOIN identities ON identities.silo = accounts.identity_silo AND identities.id = accounts.identity
        ANTI JOIN (FROM account_owners WHERE type IN ('service', 'shared', 'exempt')) USING (silo, id)
        """,
        _accounts,
    ),
    "references": Check(
        "References to things that the ledger lacks",
        "A key leads to no record, or to several. Access is not followed through it.",
        "SELECT * FROM unmatched_references",
        _references,
    ),
}
