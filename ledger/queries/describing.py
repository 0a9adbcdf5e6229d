"""Turns the numbers that SQL gives into what pages and the API show."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.days import zone_named
from ledger.derived.loads import extra_in, text_column
from ledger.listing import Reference, Row
from ledger.reading import Ledger
from ledger.sql_views import has_left


def reference(row: Mapping[str, Any]) -> Reference:
    """From a row with `concept`, `silo`, `id` and `label`, which are null if its key, `written`, leads nowhere."""
    if row["id"] is None:
        return Reference(concept="", silo="", id=row["written"], name=row["written"], found=False)
    return Reference(concept=row["concept"], silo=row["silo"], id=row["id"], name=row["label"], found=True)


def references_to(ledger: Ledger, nodes: Iterable[int]) -> dict[int, Reference]:
    wanted, found = set(nodes), {}
    for concept in set(map(Concept.of_node, wanted)):
        rows = ledger.rows(concept, (node for node in wanted if Concept.of_node(node) is concept))
        for row in rows.select(["node", "silo", "id", "label"]).to_pylist():
            found[row["node"]] = reference(row | {"concept": concept.value})
    return found


def columns_of(concept: Concept, stored: Iterable[str]) -> dict[str, str]:
    """The silo, every field, and then the extra attributes among some stored columns, each with its column."""
    extras = {extra: text_column(extra) for extra in filter(None, map(extra_in, stored))}
    return {name: name for name in (SILO, *concept.fields)} | extras


def plain_rows(table: pa.Table) -> list[Row]:
    """A Date is in the zone of the column beside it. Extra attributes are left as text only."""
    table = table.select([name for name in table.column_names if not name.startswith("typed_")])
    dates = [name for name in table.column_names if f"{name}_zone" in table.column_names]
    for name in dates:
        table = table.set_column(table.column_names.index(name), name, table[name].cast(pa.int64()))
    rows: list[Row] = table.to_pylist()
    for name in dates:
        for row in rows:
            row[name] = _in_zone(row[name], row[f"{name}_zone"])
    return rows


def _in_zone(instant: int | None, zone: str) -> datetime | None:
    return None if instant is None else zone_named(zone).local(instant)


def records_of(ledger: Ledger, concept: Concept, nodes: Iterable[int]) -> dict[int, Row]:
    """Each record with all of `columns_of`. A field that holds a key gives a `Reference`."""
    table = ledger.rows(concept, nodes)
    rows, columns = plain_rows(table), columns_of(concept, table.column_names)
    if concept.references:
        refs = {row[f"{field.name}_ref"] for row in rows for field in concept.references}
        meant = ledger.pick(f"{concept}_references", filter(None, refs))
        by_ref = {row["ref"]: reference(row) for row in meant.to_pylist()}
        for row in rows:
            row |= {field.name: by_ref.get(row[f"{field.name}_ref"]) for field in concept.references}
    return {row["node"]: {name: row[column] for name, column in columns.items()} for row in rows}


def accounts_with_owners(ledger: Ledger, nodes: Iterable[int]) -> dict[int, Row]:
    """Each with `account`, `silo`, `disabled`, `identity` and `has_left`.

    An identity that the ledger no longer has is not `found`, but keeps its silo and its name.
    """
    accounts = ledger.rows(Concept.ACCOUNT, nodes)
    owners = ledger.pick("account_references", set(accounts["identity_ref"].drop_null().to_pylist()))
    found = ledger.select(
        f"""
        SELECT account.node, account.silo, account.disabled,
               struct_pack(concept := 'account', account.silo, account.id, account.label) AS account,
               struct_pack(owner.written, owner.concept, owner.silo, owner.id, owner.label) AS owner,
               struct_pack(concept := 'identity', former.silo, former.id, former.label) AS former,
               CASE WHEN former.ref IS NOT NULL THEN true ELSE person.has_left END AS has_left
        FROM chosen AS account
        LEFT JOIN owners AS owner ON owner.ref = account.identity_ref
        LEFT JOIN former_owners AS former ON former.ref = account.identity_ref
        LEFT JOIN (SELECT node, {has_left(ledger)} AS has_left FROM people) AS person ON person.node = owner.node
        """,
        chosen=accounts,
        owners=owners,
        people=ledger.rows(Concept.IDENTITY, set(owners["node"].drop_null().to_pylist())),
    )
    described = {}
    for row in found.to_pylist():
        node, owner, former = row.pop("node"), row.pop("owner"), row.pop("former")
        identity = reference(former) | {"found": False} if former["id"] else owner["written"] and reference(owner)
        described[node] = row | {"account": reference(row["account"]), "identity": identity}
    return described
