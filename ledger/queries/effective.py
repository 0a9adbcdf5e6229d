"""Effective access: who holds a group or permission, what someone holds, and by which links."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ledger.concepts import HELD, HOLDERS, SILO, Concept
from ledger.derived.tables import is_a, union
from ledger.engine import node_table
from ledger.listing import Listing, Reference, Row, in_order
from ledger.origins import Origins
from ledger.queries.describing import accounts_with_owners, references_to
from ledger.queries.links import links_of
from ledger.queries.records import Record, containing, has_text
from ledger.queries.walks import DOWN, UP, Held, Step
from ledger.reading import Ledger
from ledger.sql_views import owners_of_accounts
from ledger.trust import never_loaded

HOLDING = (Concept.IDENTITY, *HOLDERS)
"""What `access` can be asked about."""
KINDS_OF_HOLDER = {"left": "has_left", "left_enabled": "has_left AND disabled IS NOT TRUE", "unowned": "type IS NULL"}
"""The accounts whose owner has left, the enabled among those, and the accounts of which nobody can say."""

_ENTRIES = f"""
    SELECT links.*, inside.depth, inside.passes
    FROM links JOIN inside ON inside.node = links.parent
    WHERE {is_a(Concept.ACCOUNT, "links.child")}
"""
"""The accounts' own memberships and rights that lead to what is asked about."""


class _Inside:
    """One group or permission, and the groups that hold it. Those whose names have the text are marked."""

    def __init__(self, ledger: Ledger, record: Record, text: str = "") -> None:
        self._ledger = ledger
        called = f"SELECT node FROM group_rows WHERE {has_text('label')}"
        self.marked = ledger.select(called, text=text) if text.strip() else node_table([])
        self.groups = ledger.select(DOWN, node=record.node, marked=self.marked)
        columns = (self.groups[name].to_pylist() for name in ("node", "link", "parent"))
        self._next = {node: Step(link, parent) for node, link, parent in zip(*columns, strict=True) if link}

    def ways(self, accounts: Iterable[int]) -> dict[int, list[Step]]:
        """The first step of each way of each account, that of the shortest way first."""
        found: dict[int, list[Step]] = {}
        sql = f"{_ENTRIES} AND links.child IN (FROM chosen) ORDER BY depth, links.link"
        for row in self._ledger.select(sql, inside=self.groups, chosen=node_table(accounts)).to_pylist():
            found.setdefault(row["child"], []).append(Step(row["link"], row["parent"]))
        return found

    def path(self, first: Step) -> list[Step]:
        steps = [first]
        while step := self._next.get(steps[-1].to):
            steps.append(step)
        return steps


class Holders(Listing):
    counts: dict[str, int]
    """For `all` and each of `KINDS_OF_HOLDER`, whichever of them is listed."""


def holders(ledger: Ledger, record: Record, search: str = "", only: str = "") -> Holders:
    """Every account that holds a group or permission, with a shortest path, and the origin of its newest link.

    `only` is one of `KINDS_OF_HOLDER`.
    """
    ledger.read_ahead("membership_links", "account_references", "membership_rows", "membership_references")
    inside, origins = _Inside(ledger, record, search), Origins(ledger)
    wanted = containing(ledger, Concept.ACCOUNT, search)
    if len(inside.marked):
        wanted += f" OR node IN (SELECT child FROM ({_ENTRIES}) GROUP BY child HAVING arg_min(passes, (depth, link)))"
    kinds = ", ".join(f'({condition}) IS TRUE AS "{name}"' for name, condition in KINDS_OF_HOLDER.items())
    found = ledger.select(
        f"""
        WITH wanted AS MATERIALIZED (SELECT node, label_order, disabled FROM account_rows WHERE {wanted})
        SELECT node, label_order, {kinds}
        FROM wanted JOIN ({owners_of_accounts(ledger)}) USING (node)
        WHERE node IN (SELECT DISTINCT child FROM links WHERE parent IN (SELECT node FROM inside))
        """,
        inside=inside.groups,
        text=search,
    )
    counts = {"all": len(found), **{name: pc.sum(found[name]).as_py() or 0 for name in KINDS_OF_HOLDER}}
    found = found.filter(found[only]) if only else found

    def describe(chosen: pa.Table) -> list[Row]:
        nodes = chosen["node"].to_pylist()
        accounts, ways = accounts_with_owners(ledger, nodes), inside.ways(nodes)
        shown = _paths_and_origins(ledger, origins, [inside.path(ways[node][0]) for node in nodes])
        links = links_of(ledger, nodes)
        return [
            {**links[node], **accounts[node], "ways": len(ways[node]), **more}
            for node, more in zip(nodes, shown, strict=True)
        ]

    names = [
        "account",
        SILO,
        "disabled",
        "identity",
        "has_left",
        "path",
        "ways",
        "since",
        "type",
        "owner",
        "owner_has_left",
        "how",
    ]
    fetch = in_order(ledger, found, "label_order", describe)
    listing = Holders(names, len(found), fetch, ["account", "identity", "owner"], "since")
    listing.counts = counts
    lost = "SELECT link FROM links WHERE child IS NULL AND parent IN (SELECT node FROM inside)"
    listing.unknown = len(ledger.select(lost, inside=inside.groups))
    listing.warnings = never_loaded(
        ledger, ["accounts", "memberships" if record.concept is Concept.GROUP else "rights"]
    )
    if listing.unknown:
        lacked = "member or holder on the way is" if listing.unknown == 1 else "members or holders on the way are"
        listing.warnings.append(f"This list may be short: {listing.unknown:,} {lacked} not known to the ledger.")
    return listing


def ways(ledger: Ledger, record: Record, account: Record) -> Listing:
    """Each step of each way in which an account holds a group or permission, with its origin."""
    inside = _Inside(ledger, record)
    paths = [inside.path(first) for first in inside.ways([account.node]).get(account.node, [])]
    origins = Origins(ledger).of(step.link for path in paths for step in path)
    rows = [
        {"way": number, "from": start, "step": Concept.of_node(step.link).value, "to": end, "since": origins[step.link]}
        for number, (path, ends) in enumerate(zip(paths, _ends(ledger, paths), strict=True), 1)
        for step, start, end in zip(path, [account.reference, *ends], ends, strict=False)
    ]
    return Listing.of(["way", "from", "step", "to", "since"], rows, ["from", "to"], "since")


def holding_nodes(ledger: Ledger, record: Record) -> list[int]:
    """An identity's accounts, or else the account or group itself."""
    if record.concept is not Concept.IDENTITY:
        return [record.node]
    sql = """SELECT node FROM account_rows
             WHERE identity_ref IN (SELECT ref FROM account_references WHERE node = $node) ORDER BY node"""
    return list(ledger.select(sql, node=record.node)["node"].to_pylist())


def access(ledger: Ledger, record: Record, search: str = "") -> Listing:
    """The permissions, and then the groups, of an identity, account or group, each with a shortest path."""
    starts, origins = holding_nodes(ledger, record), Origins(ledger)
    found = ledger.select(UP, starts=node_table(starts))
    held, holders = Held(found), references_to(ledger, starts)
    things = union(f"SELECT node, '{item}' AS kind, id, label, label_order FROM {item}_rows" for item in HELD)
    ordered = ledger.select(
        f"""SELECT holder, node, {has_text("label")} OR {has_text("id")} AS called
            FROM found JOIN ({things}) USING (node)
            ORDER BY kind DESC, label_order, holder""",
        found=found,
        text=search,
    ).to_pylist()
    wanted = {(row["holder"], row["node"]) for row in ordered if row["called"]}
    wanted |= {(node, node) for node, holder in holders.items() if search.strip().lower() in holder["name"].lower()}
    for (holder, node), (_, child) in held.last_steps.items():
        if (holder, child) in wanted:  # What comes through a group that was searched for is wanted too.
            wanted.add((holder, node))
    pairs = [pair for row in ordered if (pair := (row["holder"], row["node"])) in wanted]

    def fetch(start: int, stop: int) -> list[Row]:
        shown = _paths_and_origins(ledger, origins, [held.path(*pair) for pair in pairs[start:stop]])
        return [
            {"holds": more["path"][-1], "kind": more["path"][-1]["concept"], "holder": holders[holder]} | more
            for (holder, _), more in zip(pairs[start:stop], shown, strict=True)
        ]

    listing = Listing(["holds", "kind", "holder", "path", "since"], len(pairs), fetch, ["holds", "holder"], "since")
    listing.warnings = never_loaded(ledger, ["access"])
    return listing


def _ends(ledger: Ledger, paths: list[list[Step]]) -> list[list[Reference]]:
    found = references_to(ledger, (step.to for path in paths for step in path))
    return [[found[step.to] for step in path] for path in paths]


def _paths_and_origins(ledger: Ledger, origins: Origins, paths: list[list[Step]]) -> list[Row]:
    since = origins.completing([[step.link for step in path] for path in paths])
    return [{"path": ends, "since": origin} for ends, origin in zip(_ends(ledger, paths), since, strict=True)]
