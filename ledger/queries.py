"""The questions that pages and the API ask. Each answer is a `Listing` of plain rows."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from django.db.models import Q

from ledger.concepts import HOLDERS, LOAD_PATHS, SILO, Concept
from ledger.graph import LEADS_TO, Graph, Holders, Link, Path, held_by
from ledger.listing import Listing
from ledger.origins import Origin, Origins, cause_of, origin_of, with_reviews
from ledger.reading import Ledger, snapshot_of
from ledger.references import Contents, Reference, Row, as_rows
from ledger.stored import silo_counts
from lines.engine.columns import Rows
from lines.models import ChangeSet, Commit, Move
from lines.reports.rows import in_order

HELD = (Concept.GROUP, Concept.PERMISSION)
"""What `holders` can be asked about."""
HOLDING = (Concept.IDENTITY, *HOLDERS)
"""What `access` can be asked about."""


class NotInLedger(LookupError):
    pass


@dataclass(frozen=True)
class Record:
    concept: Concept
    row: int
    reference: Reference
    fields: Row


def find(ledger: Contents, concept: Concept, silo: str, key: str) -> Record:
    row = None if concept.is_link else ledger.row_of(concept, silo, key)
    if row is None:
        raise NotInLedger(f'The silo "{silo}" has no {concept} "{key}".')
    rows = np.array([row])
    return Record(concept, row, ledger.references(concept, rows)[0], ledger.whole_rows(concept, rows)[0])


def silos(ledger: Ledger, search: str = "") -> Listing:
    """A row for each silo and each line and scope that loads it. It is as fresh as the oldest of those loads."""
    counts = [concept.plural for concept in Concept]
    found: dict[tuple[str, str, str], Row] = {}
    for load in sorted(ledger.loads, key=lambda load: load.commit.at):
        commit, concept, snapshot = load.commit, LOAD_PATHS[load.path], snapshot_of(load)
        for silo, count in silo_counts(concept, snapshot).items():
            head = {"silo": silo, "line": commit.line_id, "scope": commit.scope or None, **dict.fromkeys(counts)}
            # A rollback makes nothing fresher.
            loaded = min(commit.at, snapshot.created_at) if commit.kind == commit.Kind.ROLLBACK else commit.at
            row = found.setdefault((silo, commit.line_id, commit.scope), {**head, "loaded_at": loaded})
            row[concept.plural], row["loaded_at"] = count, min(loaded, row["loaded_at"])
    rows = [found[key] for key in sorted(found) if search.strip().casefold() in " ".join(key).casefold()]
    return Listing.of(["silo", "line", "scope", *counts, "loaded_at"], rows)


def log(ledger: Ledger, search: str = "") -> Listing:
    """Every move of a load, the newest first."""
    moves, wanted = ledger.log.order_by("-commit__at", "-pk"), search.strip().replace("\0", "")
    if wanted:
        moves = moves.filter(
            Q(commit__line__id__icontains=wanted)
            | Q(commit__scope__icontains=wanted)
            | Q(commit__reason__icontains=wanted)
            | Q(commit__author__username__icontains=wanted)
            | Q(commit__run__sign_off__author__username__icontains=wanted, commit__kind=Commit.Kind.RUN)
            | Q(commit__kind__iexact=wanted)
            | Q(path__iexact=f"ledger/{wanted}")
        )
    names = ["at", "line", "scope", "concept", "cause", "reason", "records", "new", "changed", "deleted", "source"]

    def fetch(chosen: Rows) -> list[Row]:
        found = Move.objects.select_related("commit__author", "snapshot").in_bulk(chosen.tolist())
        runs = {move.commit.run_id for move in found.values() if move.commit.kind == Commit.Kind.RUN}
        compared = {(item.run_id, item.path): item for item in with_reviews(ChangeSet.objects.filter(run__in=runs))}
        rows = []
        for move in map(found.__getitem__, chosen.tolist()):
            commit = move.commit
            row: Row = dict.fromkeys(names) | cause_of(commit) | {"scope": commit.scope or None}
            row["reason"] = commit.reason or None
            row |= {"concept": LOAD_PATHS[move.path].value, "records": move.snapshot.records if move.snapshot else 0}
            if commit.kind == Commit.Kind.RUN and (item := compared.get((commit.run_id or 0, move.path))):
                row |= {"new": item.new, "changed": item.changed, "deleted": item.deleted, "source": origin_of(item)}
            rows.append(row)
        return rows

    return Listing(names, np.array(moves.values_list("pk", flat=True), np.int64), fetch, origin="source")


def browse(
    ledger: Contents, concept: Concept, silo: str = "", search: str = "", sort: str = "", descending: bool = False
) -> Listing:
    records = ledger.records(concept)
    rows = np.flatnonzero(records.coded[SILO].equal(silo)) if silo else np.arange(len(records))
    return listed(ledger, concept, rows, search, sort, descending)


def listed(
    ledger: Contents, concept: Concept, rows: Rows, search: str = "", sort: str = "", descending: bool = False
) -> Listing:
    if search.strip():
        rows = rows[ledger.containing(concept, search)[rows]]
    records = ledger.records(concept)
    references = [name for name, field in concept.fields.items() if field.refers_to]
    with ThreadPoolExecutor(1) as thread:
        ordered = thread.submit(records.in_order, rows, sort, descending)
        for name in references if len(rows) else ():
            ledger.resolved(concept, name)  # Showing any row needs this, and it can be done meanwhile.
    return Listing(records.names, ordered.result(), lambda chosen: ledger.rows(concept, chosen), references)


def referring(ledger: Contents, record: Record, concept: Concept, name: str, search: str = "") -> Listing:
    """The records of a concept whose field `name` refers to this one, such as an identity's accounts."""
    return listed(ledger, concept, np.flatnonzero(ledger.resolved(concept, name) == record.row), search)


def holdable(ledger: Contents, search: str = "") -> Listing:
    """Permissions, and then groups."""
    targets, nodes, start = ledger.targets(*reversed(HELD)), [], 0
    for concept in reversed(HELD):
        records = ledger.records(concept)
        rows = np.flatnonzero(ledger.containing(concept, search)) if search.strip() else np.arange(len(records))
        nodes.append(start + in_order(rows, records.labels.take(rows)))
        start += len(records)

    def fetch(chosen: Rows) -> list[Row]:
        found, permissions = targets.references(chosen), chosen[chosen < len(ledger.records(Concept.PERMISSION))]
        within = dict(zip(permissions, ledger.values(Concept.PERMISSION, "application", permissions), strict=True))
        return [
            {
                "name": item,
                "kind": item["concept"],
                "application": within.get(node),
                SILO: item["silo"],
                "id": item["id"],
            }
            for node, item in ((node, found[node]) for node in chosen.tolist())
        ]

    return Listing(["name", "kind", "application", SILO, "id"], np.concatenate(nodes), fetch)


def holders(ledger: Ledger, record: Record, search: str = "") -> Listing:
    """Every account that holds a group or permission, with a shortest path, and the origin of its newest link."""
    graph, origins = Graph(ledger), Origins(ledger)
    found, accounts = Holders(graph, record.concept, record.row), ledger.records(Concept.ACCOUNT)
    rows = found.accounts
    if search.strip():
        groups = np.arange(graph.accounts, graph.size)
        passing = found.through(groups[ledger.targets(*HOLDERS).called(search, groups)])
        rows = np.union1d(ledger.accounts_containing(search, rows), passing)

    def fetch(chosen: Rows) -> list[Row]:
        paths = [found.path(row) for row in chosen.tolist()]
        cells: dict[str, list[Any]] = {
            "account": ledger.references(Concept.ACCOUNT, chosen),
            **{name: ledger.told(Concept.ACCOUNT, name, chosen) for name in (SILO, "disabled", "identity")},
            "has_left": [bool(ledger.have_left[owner]) if owner >= 0 else None for owner in ledger.owners[chosen]],
            "path": graph.references(paths),
            "ways": found.ways[chosen].tolist(),
            "since": _completed(origins, paths),
        }
        return as_rows(cells)

    names = ["account", SILO, "disabled", "identity", "has_left", "path", "ways", "since"]
    listing = Listing(names, in_order(rows, accounts.labels.take(rows)), fetch, ["account", "identity"], "since")
    listing.unknown = found.unknown
    return listing


def ways(ledger: Ledger, record: Record, account: Record) -> Listing:
    """Each step of each way in which an account holds a group or permission, with its origin."""
    graph = Graph(ledger)
    paths = Holders(graph, record.concept, record.row).paths(account.row)
    origins = Origins(ledger).of(link for path in paths for link in path)
    rows = [
        {"way": number, "from": start, "step": link.concept.value, "to": end, "since": origins[link]}
        for number, (path, ends) in enumerate(zip(paths, graph.references(paths), strict=True), 1)
        for link, start, end in zip(path, [account.reference, *ends], ends, strict=False)
    ]
    return Listing.of(["way", "from", "step", "to", "since"], rows, ["from", "to"], "since")


def holding_nodes(ledger: Contents, record: Record) -> Rows:
    """An identity's accounts, or else the account or group itself."""
    if record.concept is Concept.IDENTITY:
        return np.compress(ledger.owners[ledger.accounts] == record.row, ledger.accounts)
    return np.array([record.row + (len(ledger.records(Concept.ACCOUNT)) if record.concept is Concept.GROUP else 0)])


def access(ledger: Ledger, record: Record, search: str = "") -> Listing:
    """The permissions, and then the groups, of an identity, account or group, each with a shortest path."""
    graph, origins = Graph(ledger), Origins(ledger)
    held = list(held_by(graph, holding_nodes(ledger, record)))
    starts = ledger.targets(*HOLDERS).references(np.array([item.start for item in held], np.int64))
    ends = [path[0] for path in graph.references([[item.link] for item in held])]
    rows = in_order(np.arange(len(held)), pa.array([end["name"] for end in ends], pa.string()))
    wanted, matching = search.strip().casefold(), set[tuple[int, Link]]()
    for item, end in zip(held, ends, strict=True):
        text = f"{end['name']}\n{end['id']}\n{starts[item.start]['name']}"
        if wanted in text.casefold() or (item.before and (item.start, item.before.link) in matching):
            matching.add((item.start, item.link))
    order = [
        row
        for kind in reversed(LEADS_TO)
        for row in rows
        if held[row].link.concept is kind and (held[row].start, held[row].link) in matching
    ]

    def fetch(chosen: Rows) -> list[Row]:
        paths = [held[row].path for row in chosen]
        cells: dict[str, list[Any]] = {
            "holds": [ends[row] for row in chosen],
            "kind": [ends[row]["concept"] for row in chosen],
            "holder": [starts[held[row].start] for row in chosen],
            "path": graph.references(paths),
            "since": _completed(origins, paths),
        }
        return as_rows(cells)

    names = ["holds", "kind", "holder", "path", "since"]
    return Listing(names, np.array(order, np.int64), fetch, ["holds", "holder"], "since")


def _completed(origins: Origins, paths: list[Path]) -> list[Origin | None]:
    """For each path, the origin of the link that came last."""
    found: dict[Link, Origin | None] = origins.of(link for path in paths for link in path)
    known = ([origin for link in path if (origin := found[link])] for path in paths)
    return [max(candidates, key=lambda origin: origin["at"], default=None) for candidates in known]
