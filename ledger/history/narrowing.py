"""Picks out of whole loads the few records that could bear on one identity or account, in any silo and at any time."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import Concept
from ledger.keys import normal_key
from ledger.listing import Row
from ledger.queries.describing import plain_rows

Parts = Sequence[tuple[Concept, pa.Table]]


def concerning(parts: Parts, concept: Concept, key: str) -> list[list[Row]]:
    """The rows of each part."""

    def keys(concept: Concept, wanted: str, having: str, among: Collection[str]) -> set[str]:
        found = (_having(table, having, among)[f"{wanted}_key"] for kind, table in parts if kind is concept)
        return {key for column in found for key in column.to_pylist() if key}

    subject = {normal_key(key)} if concept is Concept.IDENTITY else set()
    accounts = keys(Concept.ACCOUNT, "id", "identity", subject) if subject else {normal_key(key)}
    holders = _with_outer_groups(parts, accounts | keys(Concept.MEMBERSHIP, "group", "member", accounts))
    people = (
        subject | keys(Concept.IDENTITY, "manager", "id", subject) | keys(Concept.ACCOUNT, "identity", "id", accounts)
    )
    wanted: dict[Concept, tuple[str, Collection[str]]] = {
        Concept.IDENTITY: ("id", people),
        Concept.ORGANISATION: ("id", keys(Concept.IDENTITY, "organisation", "id", subject)),
        Concept.ACCOUNT: ("id", holders),
        Concept.GROUP: ("id", holders),
        Concept.MEMBERSHIP: ("member", holders),
        Concept.APPLICATION: ("id", ()),
        Concept.PERMISSION: ("id", keys(Concept.RIGHT, "permission", "holder", holders)),
        Concept.RIGHT: ("holder", holders),
    }
    return [plain_rows(_having(table, *wanted[kind])) for kind, table in parts]


def _having(table: pa.Table, field: str, keys: Collection[str] | pa.Array) -> pa.Table:
    """Looks only at the distinct keys of a column, of which there are far fewer than rows."""
    among = keys if isinstance(keys, pa.Array) else pa.array(list(keys), pa.string())
    chosen = [pc.is_in(chunk.dictionary, among).take(chunk.indices) for chunk in table[f"{field}_key"].chunks]
    return table.filter(pa.chunked_array(chosen, pa.bool_()))


def _with_outer_groups(parts: Parts, keys: set[str]) -> set[str]:
    known = [chunk.dictionary for kind, table in parts if kind is Concept.GROUP for chunk in table["id_key"].chunks]
    groups, outer = pa.chunked_array(known, pa.string()).combine_chunks(), defaultdict(list)
    for nested in (_having(table, "member", groups) for kind, table in parts if kind is Concept.MEMBERSHIP):
        members, above = (nested[name].cast(pa.string()).to_pylist() for name in ("member_key", "group_key"))
        for member, group in zip(members, above, strict=True):
            outer[member].append(group)
    found, waiting = set(keys), list(keys)
    while waiting:
        new = set(outer[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
