"""How an identity or account changed: its fields, its accounts, and all that they hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ledger.concepts import Concept
from ledger.graph import Graph, held_by
from ledger.keys import normal_key
from ledger.listing import Listing
from ledger.origins import cause_of, origin_of
from ledger.queries import NotInLedger, find, holding_nodes
from ledger.reading import Ledger
from ledger.references import Contents, Reference, Row
from ledger.versions import Version, Versions
from lines.models import Commit

WITH_HISTORY = (Concept.IDENTITY, Concept.ACCOUNT)
NAMES = ["at", "record", "change", "field", "before", "after", "path", "cause", "line", "source"]
_UNTOLD = ("silo", "id", "last_login")
"""The last login would bury everything else."""

_BEHIND = {"group": (Concept.MEMBERSHIP,), "permission": (Concept.RIGHT, Concept.MEMBERSHIP)}

_Name = tuple[str, str, str]


class History(Listing):
    earlier: Commit | None = None
    """If the list stops short, `Ledger.after` this commit has the history that comes before."""


@dataclass
class _Picture:
    contents: Contents
    records: dict[_Name, tuple[Reference, Row]] = field(default_factory=dict)
    held: dict[tuple[_Name, _Name], list[Reference]] = field(default_factory=dict)
    """The path from each account to each thing that it holds."""


def history(ledger: Ledger, concept: Concept, silo: str, key: str, search: str = "") -> History:
    """The newest change first. The record need not be in the ledger any more."""
    versions, rows = Versions(ledger, concept, key), []
    after = _picture(versions.contents(), concept, silo, key)
    for version in versions.step_back():
        before = _picture(versions.contents(), concept, silo, key)
        rows += [dict.fromkeys(NAMES) | _cause(version, change) | change for change in _changes(before, after)]
        after = before
    rows = [row for row in rows if search.strip().casefold() in _words(row).casefold()]
    found = History.of(NAMES, rows, ["record"], "source")
    found.earlier = versions.earlier
    return found


def _picture(contents: Contents, concept: Concept, silo: str, key: str) -> _Picture:
    picture = _Picture(contents)
    try:
        record = find(contents, concept, silo, key)
    except NotInLedger:
        return picture
    picture.records[_name(record.reference)] = record.reference, record.fields
    nodes = holding_nodes(contents, record)
    accounts = dict(zip(nodes.tolist(), contents.references(Concept.ACCOUNT, nodes), strict=True))
    described = zip(accounts.values(), contents.whole_rows(Concept.ACCOUNT, nodes), strict=True)
    for account, fields in sorted(described, key=lambda pair: _name(pair[0])):
        picture.records[_name(account)] = account, fields
    graph = Graph(contents)
    held = list(held_by(graph, nodes))
    for item, path in zip(held, graph.references([item.path for item in held]), strict=True):
        picture.held[_name(accounts[item.start]), _name(path[-1])] = path
    return picture


def _changes(before: _Picture, after: _Picture) -> Iterator[Row]:
    for name, (record, fields) in after.records.items():
        if name not in before.records:
            yield {"record": record, "change": "linked" if _has(before, record) else "added"}
            continue
        for attribute, value in fields.items():
            old = before.records[name][1][attribute]
            if attribute not in _UNTOLD and _comparable(old) != _comparable(value):
                yield {"record": record, "change": "changed", "field": attribute, "before": old, "after": value}
    for name, (record, _) in before.records.items():
        if name not in after.records:
            yield {"record": record, "change": "unlinked" if _has(after, record) else "removed"}
    for change, side, having, lacking in (("gained", "after", after, before), ("lost", "before", before, after)):
        for (account, thing), path in sorted(having.held.items(), key=lambda item: (item[0][0], len(item[1]), item[0])):
            # An account that is merely no longer this identity's still has what it had.
            if (account, thing) not in lacking.held and account in after.records:
                record = after.records[account][0]
                yield {"record": record, "change": change, "field": thing[0], side: path[-1], "path": path}


def _cause(version: Version, change: Row) -> Row:
    """The source is the comparison, of those that touched the records, in which the change is likeliest to show."""
    concepts = _BEHIND.get(change["field"], ()) if "path" in change else (Concept(change["record"]["concept"]),)
    found = next((version.touched[concept] for concept in (*concepts, *Concept) if concept in version.touched), None)
    return cause_of(version.commit) | {"source": found and origin_of(found)}


def _has(picture: _Picture, record: Reference) -> bool:
    return picture.contents.row_of(Concept(record["concept"]), record["silo"], record["id"]) is not None


def _name(record: Reference) -> _Name:
    return record["concept"], record["silo"], normal_key(record["id"])


def _comparable(value: Any) -> Any:
    return normal_key(value["id"]) if isinstance(value, dict) else value


def _words(row: Row) -> str:
    values = [row[name] for name in NAMES if name not in ("path", "source")] + (row["path"] or [])
    return "\n".join(value["name"] if isinstance(value, dict) else str(value or "") for value in values)
