"""Whose some accounts are, and how each link was made."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TypedDict

import pyarrow as pa

from ledger.concepts import Concept
from ledger.derived.owner_tables import QUESTIONS
from ledger.engine import node_table
from ledger.keys import normal_key
from ledger.listing import Reference
from ledger.models import OwnerEntry
from ledger.queries.describing import reference
from ledger.reading import Ledger
from ledger.sql_views import owners_of_accounts


class Link(TypedDict):
    type: str | None
    """personal, service, shared or exempt."""
    owner: Reference | None
    owner_has_left: bool | None
    linked_by: str | None
    """load, rule or decision."""
    how: str | None
    """The same in words, with the rule or the reviewer."""
    author: str | None
    linked_at: datetime | None
    reason: str | None
    question: str | None
    """Why the account is in the queue."""


def links_of(ledger: Ledger, accounts: Iterable[int]) -> dict[int, Link]:
    rows = ledger.select(
        f"FROM ({owners_of_accounts(ledger)}) SEMI JOIN chosen USING (node)", chosen=node_table(accounts)
    )
    people = people_of(ledger, rows["owner"].drop_null().to_pylist())
    entries = entries_numbered(rows["entry"].drop_null().unique().to_pylist())
    found = {}
    for row in rows.to_pylist():
        entry = entries.get(row["entry"])
        found[row["node"]] = Link(
            type=row["type"],
            owner=people.get(row["owner"]),
            owner_has_left=row["has_left"],
            linked_by=row["linked_by"],
            how=how_linked(entry, row["place"], row["by_earlier_value"]) if entry else row["linked_by"] and "Its load",
            author=entry.author_name if entry else None,
            linked_at=entry.at if entry else None,
            reason=entry.reason or None if entry else None,
            question=QUESTIONS.get(row["question"]),
        )
    return found


def how_linked(entry: OwnerEntry, place: int, by_earlier_value: bool = False) -> str:
    if not place:
        return f"A decision by {entry.author_name}"
    return f"Rule {place}: {entry.rule_set.rules[place - 1]}" + ", as it once was" * by_earlier_value


def entries_numbered(numbers: list[int]) -> dict[int, OwnerEntry]:
    return OwnerEntry.objects.select_related("author").defer("accounts").in_bulk(numbers, field_name="number")


def people_of(ledger: Ledger, nodes: Iterable[int]) -> dict[int, Reference]:
    """One whom the ledger no longer has is not `found`."""
    sql = "SELECT *, 'identity' AS concept FROM known_people SEMI JOIN chosen USING (node)"
    rows = ledger.select(sql, chosen=node_table(nodes)).to_pylist()
    return {row["node"]: reference(row) | {"found": row["node"] > 0} for row in rows}


def records_named(
    ledger: Ledger, concept: Concept, names: Sequence[tuple[str, str]]
) -> dict[tuple[str, str], Reference]:
    """Accounts, or people present or former, by their silos and ids. One that is not there is not `found`."""
    table = "known_people" if concept is Concept.IDENTITY else "account_records"
    keys = pa.table({"id_key": pa.array([normal_key(key) for _, key in names], pa.string())})
    sql = f"SELECT node, '{concept}' AS concept, silo, id, id_key, label FROM {table} SEMI JOIN wanted USING (id_key)"
    rows = ledger.select(sql, wanted=keys).to_pylist()
    known = {(row["silo"], row["id_key"]): reference(row) | {"found": row["node"] > 0} for row in rows}
    return {
        name: known.get((name[0], normal_key(name[1]))) or reference({"id": None, "written": name[1]}) for name in names
    }


def answered_for_by(ledger: Ledger, person: int) -> list[int]:
    """The service and shared accounts of which someone is the owner."""
    sql = "SELECT node FROM owner_links WHERE owner = $person AND type <> 'personal' ORDER BY node"
    return list(ledger.select(sql, person=person)["node"].to_pylist())
