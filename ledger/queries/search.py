"""Finds a record of any kind by any of its names."""

from collections.abc import Sequence

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.derived.ordering import folded
from ledger.derived.tables import names_in, union
from ledger.engine import node_table
from ledger.keys import normal_key
from ledger.listing import Listing, Reference, Row, in_order
from ledger.queries.describing import records_of, reference, references_to
from ledger.reading import Ledger

SEARCHED = (
    Concept.IDENTITY,
    Concept.ACCOUNT,
    Concept.GROUP,
    Concept.PERMISSION,
    Concept.APPLICATION,
    Concept.ORGANISATION,
)
MOST_WORDS = 20
_BELONGS_TO = {
    Concept.IDENTITY: "organisation",
    Concept.ACCOUNT: "identity",
    Concept.PERMISSION: "application",
    Concept.ORGANISATION: "parent",
}


def search(ledger: Ledger, text: str, concepts: Sequence[Concept] = SEARCHED) -> Listing:
    """Every word must occur, whatever its case and accents. A whole name comes first, then one that starts so."""
    names, found = ["name", "kind", SILO, "id", "belongs_to"], matches(ledger, text, concepts)
    if found is None:
        return Listing.of(names, [])
    fetch = in_order(ledger, found, "distance, place, names, node", lambda rows: _described(ledger, rows))
    return Listing(names, len(found), fetch, ["belongs_to"])


def matches(ledger: Ledger, text: str, concepts: Sequence[Concept]) -> pa.Table | None:
    """Each `node` with its `names`, and a `distance` that is 0 for a whole name. None if the text has no word."""
    words = {f"word{place}": word for place, word in enumerate(text.replace(",", " ").split()[:MOST_WORDS])}
    if not words:
        return None
    records = [f"SELECT *, {place} AS place FROM {concept}_names" for place, concept in enumerate(concepts)]
    if Concept.IDENTITY in concepts:
        records.append(f"SELECT *, {len(concepts)} AS place FROM ({names_in('former_identities')})")
    every_word = " AND ".join(f"contains(names, {folded(f'${name}')})" for name in words)
    whole_name = f"contains(names, chr(10) || {folded('$key')} || chr(10))"
    return ledger.select(
        f"""
        SELECT node, place, names,
               CASE WHEN {whole_name} THEN 0
                    WHEN contains(names, chr(10) || {folded("$key")}) THEN 1
                    ELSE 2 END AS distance
        FROM ({union(records)})
        WHERE {whole_name} OR ({every_word})
        """,
        key=normal_key(text.strip()),
        **words,
    )


def _described(ledger: Ledger, chosen: pa.Table) -> list[Row]:
    nodes, above = chosen["node"].to_pylist(), dict[int, Reference | None]()
    found = references_to(ledger, (node for node in nodes if node > 0))
    for concept, field in _BELONGS_TO.items():
        if own := [node for node, record in found.items() if record["concept"] == concept]:
            above |= {node: record[field] for node, record in records_of(ledger, concept, own).items()}
    if gone := [node for node in nodes if node < 0]:
        sql = "SELECT node, 'identity' AS concept, silo, id, label FROM former_identities WHERE node IN (FROM gone)"
        for row in ledger.select(sql, gone=node_table(gone)).to_pylist():
            found[row["node"]] = reference(row) | {"found": False}
    return [
        {"name": item, "kind": item["concept"], SILO: item["silo"], "id": item["id"], "belongs_to": above.get(node)}
        for node, item in ((node, found[node]) for node in nodes)
    ]
