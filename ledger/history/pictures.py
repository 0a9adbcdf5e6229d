"""What one identity or account was, and held, in each of several versions of the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ledger.concepts import LINKS, SILO, Concept
from ledger.derived.matching import KnownBy
from ledger.engine import Engine, node_table
from ledger.history.bridging import aliases_of_other_versions, bridged
from ledger.history.matches import Key, Name, Record, match
from ledger.history.owners import Ownership
from ledger.history.versions import Contents
from ledger.listing import Reference, Row
from ledger.queries.describing import columns_of, reference
from ledger.queries.walks import UP, Held

_LINKS = pa.schema(dict.fromkeys(("link", "child", "parent"), pa.int32()))


@dataclass
class Picture:
    present: set[Name] = field(default_factory=set)
    """All that the version has, whether or not it is the subject's."""
    records: dict[Name, tuple[Reference, Row]] = field(default_factory=dict)
    """The subject and its accounts, with their fields."""
    held: dict[tuple[Name, Name], list[Reference]] = field(default_factory=dict)
    """The path from each account to each thing that it holds."""


def pictures(
    versions: Sequence[Contents], subject: Name, had_before: bool, ownership: Ownership | None
) -> list[Picture]:
    """The versions are the newest first. `had_before` says whether the ledger had the subject before the last."""
    return _Painter(versions, subject, ownership).pictures(had_before)


class _Painter:
    def __init__(self, versions: Sequence[Contents], subject: Name, ownership: Ownership | None) -> None:
        self._ownership = ownership
        self._owner_fields: dict[int, Row] = {}
        """By account, what a rule or a decision says of it."""
        self._engine = Engine()
        self._versions = versions
        self._subject = subject
        self._records: list[Record] = []
        """By node. Links are among them."""
        for number, contents in enumerate(versions):
            for concept, rows in contents.rows.items():
                for row in rows if concept.is_link else _merged(concept, rows):
                    self._records.append(Record(number, concept, row, len(self._records)))
        self._named = [record for record in self._records if not record.concept.is_link]
        self._refs = [
            (record, item.name)
            for record in self._records
            for item in record.concept.references
            if record.row[item.name]
        ]
        keys = [key for record in self._named for key in record.known_as()]
        keys += (
            Key(record, alias, KnownBy.EARLIER_ALIAS)
            for record in self._named
            for alias in versions[record.version].earlier_aliases.get(record.name, ())
        )
        self._matches = match(self._engine, versions, self._refs, keys)
        if others := list(aliases_of_other_versions(self._named)):
            lenient = match(self._engine, versions, self._refs, keys + others)
            self._matches = bridged(self._records, self._matches, lenient)

    def pictures(self, had_before: bool) -> list[Picture]:
        gone = self._gone(had_before)
        self._records += gone
        self._match_former_owners(gone)
        if self._ownership:
            for version in range(len(self._versions)):
                self._apply_rules_and_decisions(self._ownership, version)
        found = [Picture() for _ in self._versions]
        for record in self._named:
            found[record.version].present.add(record.name)
        subjects = [record for record in self._named if record.name == self._subject]
        accounts = self._accounts() if self._subject[0] == Concept.IDENTITY else subjects
        for record in [*subjects, *sorted(accounts, key=lambda account: account.name)]:
            found[record.version].records[record.name] = record.reference, self._fields(record)
        held = self._walk(accounts)
        references = {node: self._records[node].reference for _, node in held.last_steps}
        for holder, node in held.last_steps:
            account, path = self._records[holder], [references[step.to] for step in held.path(holder, node)]
            found[account.version].held[account.name, self._records[node].name] = path
        return found

    def _gone(self, had_before: bool) -> list[Record]:
        """In each version, the people whom an older one had, as they last were. Their accounts stay theirs."""
        last: dict[Name, Row] = {}
        if had_before:
            _, silo, key = self._subject
            last[self._subject] = dict.fromkeys(Concept.IDENTITY.fields) | {SILO: silo, "id": key, "id_key": key}
        for row in self._ownership.people_before(self._versions[-1].point) if self._ownership else ():
            last[Concept.IDENTITY.value, row[SILO], row["id_key"]] = row
        people, gone = [record for record in self._named if record.concept is Concept.IDENTITY], list[Record]()
        for version in reversed(range(len(self._versions))):
            present = {record.name: record.row for record in people if record.version == version}
            for name in last.keys() - present.keys():
                gone.append(Record(version, Concept.IDENTITY, last[name], len(self._records) + len(gone), found=False))
            last |= present
        return gone

    def _match_former_owners(self, gone: list[Record]) -> None:
        accounts = (ref for ref in self._refs if ref[0].concept is Concept.ACCOUNT)
        if gone and (unmatched := [ref for ref in accounts if (ref[0].node, "identity") not in self._matches]):
            keys = [key for record in gone for key in record.known_as()]
            self._matches |= match(self._engine, self._versions, unmatched, keys)

    def _apply_rules_and_decisions(self, ownership: Ownership, version: int) -> None:
        """The records are numbered by their names, so that versions which are alike are worked out once."""
        own = [record for record in self._records if record.version == version and not record.concept.is_link]
        own.sort(key=lambda record: record.name)
        accounts = [record for record in own if record.concept is Concept.ACCOUNT]
        people = [record for record in own if record.concept is Concept.IDENTITY]
        numbers: dict[int | None, int] = {
            person.node: place if person.found else -place for place, person in enumerate(people, 1)
        }
        account_rows = [
            account.row | {"node": place, "person": numbers.get(self._matches.get((account.node, "identity")))}
            for place, account in enumerate(accounts)
        ]
        people_rows = [
            person.row | {"node": numbers[person.node], "label": person.reference["name"]} for person in people
        ]
        for link in ownership.links(account_rows, people_rows, self._versions[version].point):
            if entry := ownership.entries.get(link["entry"]):
                account, owner = accounts[link["node"]], link["owner"] and people[abs(link["owner"]) - 1]
                person, answering = (owner, None) if link["type"] == "personal" else (None, owner)
                self._matches[account.node, "identity"] = person.node if person else None
                self._owner_fields[account.node] = {
                    "identity": person and person.reference,
                    "kind of account": answering and link["type"],
                    "answered for by": answering and answering.reference,
                    "linked by": f"the rule “{entry.rule_set.rules[link['place'] - 1]}”"
                    if entry.rules
                    else "a decision",
                }

    def _accounts(self) -> list[Record]:
        """Those of the subject, who is a person."""
        own = {record.node for record in self._records if not record.concept.is_link and record.name == self._subject}
        accounts = (record for record in self._named if record.concept is Concept.ACCOUNT)
        return [account for account in accounts if self._matches.get((account.node, "identity")) in own]

    def _walk(self, accounts: list[Record]) -> Held:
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

    def _fields(self, record: Record) -> Row:
        row, concept = record.row, record.concept
        fields = {name: row[column] for name, column in columns_of(concept, row).items()}
        for name in (item.name for item in concept.references if row[item.name]):
            node = self._matches.get((record.node, name))
            fields[name] = (
                reference({"id": None, "written": row[name]}) if node is None else self._records[node].reference
            )
        return fields | self._owner_fields.get(record.node, {})


def _merged(concept: Concept, rows: list[Row]) -> list[Row]:
    """Of several loads of one key, each field comes from the first that has a value."""
    found: dict[tuple[str, str], Row] = {}
    for row in rows:
        first = found.setdefault((row[SILO], row["id_key"]), dict(row))
        # A reference keeps the silo that its own target named, or the lack of one.
        settled = {f"{item.name}_silo" for item in concept.references if first[item.name] or not row[item.name]}
        renamed = {f"{item.name}_silo" for item in concept.references} - settled
        first["alias_keys"] = list(dict.fromkeys([*(first["alias_keys"] or ()), *(row["alias_keys"] or ())]))
        first |= {
            name: row[name] for name in row if name in renamed or (first.get(name) is None and name not in settled)
        }
    return list(found.values())
