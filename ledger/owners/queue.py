"""The accounts by how they stand with their owners: counted for each silo, and listed."""

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.derived.ordering import alphabetical
from ledger.listing import Listing, Row, in_order
from ledger.owners.attributes import LIKE_A_MAIL, LIKE_A_NAME, LIKE_A_NUMBER
from ledger.owners.entries import Named
from ledger.owners.suggestions import has_a_favourite, suggestions_for
from ledger.queries.describing import records_of, references_to
from ledger.queries.links import links_of
from ledger.queries.records import containing
from ledger.reading import Ledger
from ledger.sql_views import owners_of_accounts
from ledger.trust import never_loaded

LISTS = {
    "queue": "question IS NOT NULL",
    "load": "linked_by = 'load'",
    "rule": "linked_by = 'rule'",
    "decision": "linked_by = 'decision'",
    "exempt": "type = 'exempt'",
    "left": "has_left",
    "all": "true",
}
"""The condition on `owners_of_accounts` of each."""
NAMES = ["account", SILO, "disabled", "type", "owner", "owner_has_left", "linked_by", "how", "author", "linked_at"]
NAMES += ["reason", "question"]


def counts_by_silo(ledger: Ledger) -> list[Row]:
    """How many accounts each silo has in each of the `LISTS`, and how many are `unowned`."""
    counts = ", ".join(f'count(*) FILTER ({condition}) AS "{name}"' for name, condition in LISTS.items())
    sql = f"""SELECT silo, {counts}, count(*) FILTER (type IS NULL) AS unowned
              FROM ({owners_of_accounts(ledger)}) JOIN account_records USING (node)
              GROUP BY silo ORDER BY {alphabetical("silo")}, silo"""
    return list(ledger.select(sql).to_pylist())


def accounts_in(ledger: Ledger, name: str, silo: str = "", search: str = "", suggest: bool = False) -> Listing:
    """One of the `LISTS`, with the enabled accounts first. Each row also has `about` and `suggestions`."""
    found = _found(ledger, name, silo, search)

    def describe(chosen: pa.Table) -> list[Row]:
        return described(ledger, chosen["node"].to_pylist(), suggest)

    fetch = in_order(ledger, found, "disabled IS TRUE, label_order", describe)
    listing = Listing(NAMES, len(found), fetch, ["account", "owner"])
    listing.warnings = never_loaded(ledger, ["account_owners"])
    return listing


def names_in(ledger: Ledger, name: str, silo: str, search: str) -> list[Named]:
    return [Named(row[SILO], row["id"]) for row in _found(ledger, name, silo, search).to_pylist()]


def described(ledger: Ledger, nodes: list[int], suggest: bool) -> list[Row]:
    links, names = links_of(ledger, nodes), references_to(ledger, nodes)
    records, suggested = records_of(ledger, Concept.ACCOUNT, nodes), suggestions_for(ledger, nodes) if suggest else {}
    return [
        {"account": names[node], SILO: records[node][SILO], "disabled": records[node]["disabled"], **links[node]}
        | {"about": _about(records[node]), "suggestions": (own := suggested.get(node, []))}
        | {"has_a_favourite": links[node]["type"] is None and has_a_favourite(own)}
        for node in nodes
    ]


def _found(ledger: Ledger, name: str, silo: str, search: str) -> pa.Table:
    sql = f"""
        SELECT node, silo, id, disabled, label_order FROM account_rows
        WHERE node IN (SELECT node FROM ({owners_of_accounts(ledger)}) WHERE {LISTS[name]})
          AND $silo IN ('', silo) AND {containing(ledger, Concept.ACCOUNT, search)}
    """
    return ledger.select(sql, silo=silo, text=search)


def _about(account: Row) -> list[str]:
    """The values by which a reviewer may know it."""
    likely = (LIKE_A_NAME, LIKE_A_MAIL, LIKE_A_NUMBER)
    values = (value for like in likely for name, value in account.items() if like.search(name))
    return list(dict.fromkeys(value for value in values if isinstance(value, str) and value != account["login"]))
