"""What one identity or account was, and held, in each of several versions of the ledger.

The versions are matched and walked together, by the SQL that serves a whole day. To keep them apart, a record gets a
node of its own in each, and each silo and key is led by its version's number.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ledger.concepts import LINKS, SILO, Concept
from ledger.derived.matching import matching
from ledger.engine import Engine, node_table
from ledger.history.versions import Contents
from ledger.keys import normal_key
from ledger.listing import Reference, Row
from ledger.queries.describing import columns_of, reference
from ledger.queries.walks import UP, Held

Name = tuple[str, str, str]
"""A record's concept, silo and key."""

_TEXT, _NUMBER = pa.string(), pa.int32()
_RECORDS = pa.schema({"node": _NUMBER, "concept": _TEXT, "silo": _TEXT, "key": _TEXT})
_HOLDINGS = pa.schema({"silo": _TEXT, "concept": _TEXT})
_LINKS = pa.schema({"link": _NUMBER, "child": _NUMBER, "parent": _NUMBER})
_WANTED = pa.schema(
    {"ref": _NUMBER, "concepts": pa.list_(_TEXT), "silo": _TEXT, "key": _TEXT, "is_dn": pa.bool_(), "named_silo": _TEXT}
)


@dataclass
class Picture:
    present: set[Name] = field(default_factory=set)
    """All that the version has, whether or not it is the subject's."""
    records: dict[Name, tuple[Reference, Row]] = field(default_factory=dict)
    """The subject and its accounts, with their fields."""
    held: dict[tuple[Name, Name], list[Reference]] = field(default_factory=dict)
    """The path from each account to each thing that it holds."""


@dataclass
class _Record:
    version: int
    concept: Concept
    row: Row
    node: int

    @property
    def name(self) -> Name:
        return self.concept.value, self.row[SILO], self.row["id_key"]

    @property
    def reference(self) -> Reference:
        parts = (self.row[name] or "" for name, item in self.concept.fields.items() if item.names)
        return reference(self.row | {"concept": self.concept.value, "label": " ".join(parts).strip() or self.row["id"]})


def pictures(versions: Sequence[Contents], concept: Concept, silo: str, key: str, had_before: bool) -> list[Picture]:
    """The versions are the newest first. `had_before` says whether the ledger had the subject before the last."""
    return _Painter(versions, (concept.value, silo, normal_key(key))).pictures(had_before)


class _Painter:
    def __init__(self, versions: Sequence[Contents], subject: Name) -> None:
        self._engine = Engine()
        self._versions = versions
        self._subject = subject
        self._records: list[_Record] = []
        """By node. Links are among them."""
        for number, contents in enumerate(versions):
            for concept, rows in contents.rows.items():
                for row in rows if concept.is_link else _merged(concept, rows):
                    self._records.append(_Record(number, concept, row, len(self._records)))
        self._named = [record for record in self._records if not record.concept.is_link]
        self._refs = [
            (record, item.name)
            for record in self._records
            for item in record.concept.references
            if record.row[item.name]
        ]
        known = [(record.version, record.node, record.name) for record in self._named]
        self._matches = self._match(range(len(self._refs)), known)

    def pictures(self, had_before: bool) -> list[Picture]:
        found = [Picture() for _ in self._versions]
        for record in self._named:
            found[record.version].present.add(record.name)
        subjects = [record for record in self._named if record.name == self._subject]
        accounts = self._accounts(subjects, had_before) if self._subject[0] == Concept.IDENTITY else subjects
        for record in [*subjects, *sorted(accounts, key=lambda account: account.name)]:
            found[record.version].records[record.name] = record.reference, self._fields(record)
        held = self._walk(accounts)
        references = {node: self._records[node].reference for _, node in held.last_steps}
        for holder, node in held.last_steps:
            account, path = self._records[holder], [references[step.to] for step in held.path(holder, node)]
            found[account.version].held[account.name, self._records[node].name] = path
        return found

    def _accounts(self, subjects: list[_Record], had_before: bool) -> list[_Record]:
        """A person whose row has left the ledger keeps the accounts that still name it, and so their access."""
        present = {record.version for record in subjects}
        oldest = len(self._versions) if had_before else max(present, default=0)
        gone = [(version, -1, self._subject) for version in range(oldest) if version not in present]
        owners = [ref for ref, (record, _) in enumerate(self._refs) if record.concept is Concept.ACCOUNT]
        unmatched = [ref for ref in owners if (self._refs[ref][0].node, "identity") not in self._matches]
        left_behind = self._match(unmatched, gone) if gone else {}
        nodes = {record.node for record in subjects}
        accounts = (self._refs[ref][0] for ref in owners)
        return [
            account
            for account in accounts
            if self._matches.get((account.node, "identity")) in nodes or (account.node, "identity") in left_behind
        ]

    def _match(self, refs: Sequence[int], known: list[tuple[int, int, Name]]) -> dict[tuple[int, str], int | None]:
        """For each record's field that has candidates: the node that it means, or None if it has several."""
        wanted = [
            {
                "ref": ref,
                "concepts": record.concept.fields[name].refers_to,
                "silo": f"{record.version} {record.row[SILO]}",
                "key": f"{record.version} {record.row[f'{name}_key']}",
                "is_dn": record.row[f"{name}_is_dn"],
                "named_silo": record.row[f"{name}_silo"] and f"{record.version} {record.row[f'{name}_silo']}",
            }
            for ref, (record, name) in ((ref, self._refs[ref]) for ref in refs)
        ]
        records = [
            {"node": node, "concept": concept, "silo": f"{version} {silo}", "key": f"{version} {key}"}
            for version, node, (concept, silo, key) in known
        ]
        holdings = [
            {"silo": f"{version} {silo}", "concept": concept}
            for version, contents in enumerate(self._versions)
            for silo, concept in contents.holdings
        ]
        found = self._engine.select(
            matching("FROM all_wanted", "FROM all_records", "FROM all_holdings"),
            all_wanted=pa.Table.from_pylist(wanted, _WANTED),
            all_records=pa.Table.from_pylist(records, _RECORDS),
            all_holdings=pa.Table.from_pylist(holdings, _HOLDINGS),
        )
        return {
            (self._refs[row["ref"]][0].node, self._refs[row["ref"]][1]): row["node"] if row["candidates"] == 1 else None
            for row in found.to_pylist()
        }

    def _walk(self, accounts: list[_Record]) -> Held:
        links = [
            {"link": record.node}
            | {
                end: self._matches.get((record.node, name))
                for end, name in zip(("parent", "child"), record.concept.key, strict=True)
            }
            for record in self._records
            if record.concept in LINKS
        ]
        table = pa.Table.from_pylist(links, _LINKS).drop_null()
        return Held(self._engine.select(UP, links=table, nesting=table, starts=node_table(a.node for a in accounts)))

    def _fields(self, record: _Record) -> Row:
        row, concept = record.row, record.concept
        fields = {name: row[column] for name, column in columns_of(concept, row).items()}
        for name in (item.name for item in concept.references if row[item.name]):
            node = self._matches.get((record.node, name))
            fields[name] = (
                reference({"id": None, "written": row[name]}) if node is None else self._records[node].reference
            )
        return fields


def _merged(concept: Concept, rows: list[Row]) -> list[Row]:
    """Of several loads of one key, each field comes from the first that has a value."""
    found: dict[tuple[str, str], Row] = {}
    for row in rows:
        first = found.setdefault((row[SILO], row["id_key"]), dict(row))
        # A reference keeps the silo that its own target named, or the lack of one.
        settled = {f"{item.name}_silo" for item in concept.references if first[item.name] or not row[item.name]}
        renamed = {f"{item.name}_silo" for item in concept.references} - settled
        first |= {
            name: row[name] for name in row if name in renamed or (first.get(name) is None and name not in settled)
        }
    return list(found.values())
