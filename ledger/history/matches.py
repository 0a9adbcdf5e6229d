"""Matches the references of several versions at once, by the SQL that serves a whole day.

To keep the versions apart, a record gets a node of its own in each, and each silo and key is led by its version's
number.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from ledger.concepts import SILO, Concept
from ledger.derived.matching import KnownBy, matching
from ledger.engine import Engine
from ledger.history.versions import Contents
from ledger.listing import Reference, Row
from ledger.queries.describing import reference

Name = tuple[str, str, str]
"""A record's concept, silo and key."""

Matches = dict[tuple[int, str], int | None]
"""For a record's node and a field that has candidates: the node that it means, or None if it has several."""

_TEXT, _NUMBER = pa.string(), pa.int32()
_RECORDS = pa.schema({"node": _NUMBER, "concept": _TEXT, "silo": _TEXT, "key": _TEXT, "known_by": _NUMBER})
_HOLDINGS = pa.schema({"silo": _TEXT, "concept": _TEXT})
_WANTED = pa.schema(
    {"ref": _NUMBER, "concepts": pa.list_(_TEXT), "silo": _TEXT, "key": _TEXT}
    | {"is_global": pa.bool_(), "named_silo": _TEXT}
)


@dataclass
class Record:
    version: int
    concept: Concept
    row: Row
    node: int
    found: bool = True
    """False for a person whom the version no longer has."""

    @property
    def name(self) -> Name:
        return self.concept.value, self.row[SILO], self.row["id_key"]

    @property
    def reference(self) -> Reference:
        parts = (self.row[name] or "" for name, item in self.concept.fields.items() if item.names)
        called = {"concept": self.concept.value, "label": " ".join(parts).strip() or self.row["id"]}
        return reference(self.row | called) | {"found": self.found}

    def known_as(self) -> list["Key"]:
        aliases = (Key(self, alias, KnownBy.ALIAS) for alias in self.row.get("alias_keys") or ())
        return [Key(self, self.row["id_key"], KnownBy.ID), *aliases]


class Key(NamedTuple):
    """One by which references find a record."""

    record: Record
    key: str
    known_by: KnownBy


def match(
    engine: Engine, versions: Sequence[Contents], refs: Sequence[tuple[Record, str]], keys: Iterable[Key]
) -> Matches:
    """`refs` are records, each with one of its fields."""
    wanted = [
        {
            "ref": ref,
            "concepts": record.concept.fields[name].refers_to,
            "silo": f"{record.version} {record.row[SILO]}",
            "key": f"{record.version} {record.row[f'{name}_key']}",
            "is_global": record.row[f"{name}_is_global"],
            "named_silo": record.row[f"{name}_silo"] and f"{record.version} {record.row[f'{name}_silo']}",
        }
        for ref, (record, name) in enumerate(refs)
    ]
    records = [
        {
            "node": record.node,
            "concept": record.concept.value,
            "silo": f"{record.version} {record.row[SILO]}",
            "key": f"{record.version} {key}",
            "known_by": known_by,
        }
        for record, key, known_by in keys
    ]
    holdings = [
        {"silo": f"{version} {silo}", "concept": concept}
        for version, contents in enumerate(versions)
        for silo, concept in contents.holdings
    ]
    found = engine.select(
        matching("FROM all_wanted", "FROM all_records", "FROM all_holdings"),
        all_wanted=pa.Table.from_pylist(wanted, _WANTED),
        all_records=pa.Table.from_pylist(records, _RECORDS),
        all_holdings=pa.Table.from_pylist(holdings, _HOLDINGS),
    )
    return {
        (refs[row["ref"]][0].node, refs[row["ref"]][1]): row["node"] if row["candidates"] == 1 else None
        for row in found.to_pylist()
    }
