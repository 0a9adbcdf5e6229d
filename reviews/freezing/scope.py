"""Which access a campaign covers, and how usual each piece is among the holder's colleagues."""

import pyarrow as pa

from collectorweb.declarations.wording import did_you_mean
from collectorweb.errors import Refused
from ledger.asking.sandbox import ask
from ledger.reading import Ledger
from reviews.declaration import CampaignDefinition

MAX_ITEMS = 1_000_000
QUERY_COLUMNS = ("account_silo", "account", "kind", "silo", "id")


def access_in_scope(
    ledger: Ledger, definition: CampaignDefinition, people: pa.Table, accounts: pa.Table, things: pa.Table
) -> tuple[pa.Table, list[str]]:
    """A row for each item, and the query's warnings. `entry` is where its one way starts, or 0 if it has several."""
    things, accounts = _things(ledger, definition, things), _accounts(ledger, definition, people, accounts)
    asked, warnings = _asked(ledger, definition.query, accounts, things) if definition.query.strip() else (None, [])
    if asked is not None:
        things = ledger.select("FROM wanted WHERE node IN (SELECT thing FROM asked)", wanted=things, asked=asked)
    found = ledger.select(
        f"""
        WITH pairs AS MATERIALIZED (
            SELECT holders.node AS account, reach.node AS thing, holders.peer_group, holders.person,
                   CASE WHEN min(links.parent) = max(links.parent) THEN min(links.parent) ELSE 0 END AS entry
            FROM holders
            JOIN links ON links.child = holders.node
            JOIN reach ON reach.start = links.parent
            WHERE reach.node IN (SELECT node FROM wanted)
            GROUP BY ALL
        ),
        usual AS (
            SELECT peer_group, thing, count(DISTINCT person) AS people FROM pairs WHERE peer_group > 0 GROUP BY ALL
        )
        SELECT account, thing, entry, coalesce(usual.people - 1, 0)::INTEGER AS peers_with_it
        FROM pairs
        {"" if asked is None else "SEMI JOIN asked USING (account, thing)"}
        LEFT JOIN usual USING (peer_group, thing)
        LIMIT {MAX_ITEMS + 1}
        """,
        holders=accounts.select(["node", "peer_group", "person"]),
        wanted=things.select(["node"]),
        asked=asked,
    )
    if len(found) > MAX_ITEMS:
        raise Refused(f"It covers more than the limit of {MAX_ITEMS:,} items. Split it, say by silo.", "invalid")
    if not len(found):
        raise Refused("Nobody holds any access that it covers. Widen it, or load the ledger first.", "invalid")
    return found, warnings


def _things(ledger: Ledger, definition: CampaignDefinition, things: pa.Table) -> pa.Table:
    silos = sorted(set(things["silo"].to_pylist()))
    for silo in definition.silos:
        if silo not in silos:
            raise Refused(f'No silo "{silo}" has groups or permissions.{did_you_mean(silo, silos)}', "invalid")
    return ledger.select(
        """
        FROM catalogue
        WHERE (is_privileged OR NOT $only_privileged)
          AND ($everywhere OR list_contains($silos::VARCHAR[], silo)
               OR list_contains($applications::INTEGER[], application_node))
        """,
        catalogue=things,
        only_privileged=definition.only_privileged,
        everywhere=not definition.silos and not definition.applications,
        silos=definition.silos,
        applications=_nodes_named(ledger, "application", definition.applications),
    )


def _accounts(ledger: Ledger, definition: CampaignDefinition, people: pa.Table, accounts: pa.Table) -> pa.Table:
    return ledger.select(
        """
        WITH RECURSIVE units(node) AS (
            SELECT unnest($organisations::INTEGER[])
            UNION
            SELECT unit.node FROM organisation_rows AS unit
            JOIN organisation_references AS parent ON parent.ref = unit.parent_ref
            JOIN units ON units.node = parent.node
        )
        FROM holders
        WHERE ($disabled_too OR NOT disabled)
          AND ($everybody OR person IN (SELECT node FROM folk WHERE organisation_node IN (FROM units)))
        """,
        holders=accounts,
        folk=people,
        organisations=_nodes_named(ledger, "organisation", definition.organisations),
        everybody=not definition.organisations,
        disabled_too=definition.disabled_too,
    )


def _nodes_named(ledger: Ledger, concept: str, names: list[str]) -> list[int]:
    """A name that fits nothing is refused, or a renamed application would drop out of its review unseen."""
    records = ledger.select(f"SELECT node, id, label FROM {concept}_rows").to_pylist() if names else []
    nodes = []
    for name in names:
        fitting = [row["node"] for row in records if name == row["id"] or name.casefold() == row["label"].casefold()]
        if not fitting:
            hint = did_you_mean(name, [row["label"] for row in records])
            raise Refused(f'The ledger has no {concept} "{name}".{hint}', "invalid")
        nodes += fitting
    return nodes


def _asked(ledger: Ledger, query: str, accounts: pa.Table, things: pa.Table) -> tuple[pa.Table, list[str]]:
    answer = ask(ledger, query)
    if missing := [name for name in QUERY_COLUMNS if name not in answer.columns]:
        raise Refused(f'The query gives no column "{missing[0]}". Start from: SELECT * FROM access WHERE …', "invalid")
    columns: dict[str, list[str]] = {name: [] for name in QUERY_COLUMNS}
    for row in answer:
        for name, values in columns.items():
            values.append(str(row[name]))
    asked = ledger.select(
        """
        SELECT DISTINCT holders.node AS account, wanted.node AS thing
        FROM answer
        JOIN holders ON holders.silo = answer.account_silo AND holders.id = answer.account
        JOIN wanted ON (wanted.kind, wanted.silo, wanted.id) = (answer.kind, answer.silo, answer.id)
        """,
        answer=pa.table(columns, pa.schema(dict.fromkeys(QUERY_COLUMNS, pa.string()))),
        holders=accounts,
        wanted=things,
    )
    return asked, list(answer.warnings)
