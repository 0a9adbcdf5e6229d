"""What changed between two days.

What one day has and the other lacks is found by one query, which is run both ways: seen from the later day it is what
was gained, and seen from the earlier one what was lost.
"""

from collections.abc import Iterator

import pyarrow as pa

from collectorweb.declarations.wording import listed
from ledger.concepts import HELD, HOLDERS, LINKS, LOAD_PATHS, SILO, Concept
from ledger.days import place_of
from ledger.derived.loads import count_values
from ledger.derived.ordering import alphabetical
from ledger.derived.tables import named
from ledger.listing import Listing, Row, in_order
from ledger.queries.describing import accounts_with_owners, references_to
from ledger.queries.links import links_of, people_of
from ledger.queries.records import NotInLedger, has_text
from ledger.queries.renumbering import Renumbering, links_of_one_day
from ledger.queries.scopes import OWN_LINKS, Scope
from ledger.reading import Ledger
from ledger.trust import loads_behind

CHANGES = ("made", "enabled", "disabled", "removed", "reassigned", "gained", "lost")
_NAMES = [
    "change",
    "account",
    SILO,
    "identity",
    "kind",
    "held",
    "through",
    "type",
    "owner",
    "owner_before",
    "linked_by",
]
_ORDER = f"{alphabetical('label')}, label, silo, list_position({list(CHANGES)}, change), account, held DESC"
_RECORDS = named(*HOLDERS, Concept.PERMISSION)
_SEARCHED = "concat_ws(chr(10), account.label, account.id, owner.label, former.label, thing.label)"

_NUMBERS = f"""
    SELECT earlier.node AS earlier, later.node AS later
    FROM earlier_records AS earlier JOIN ({_RECORDS}) AS later USING (concept, silo, key)
"""

_OWNERS = """
    SELECT link.node, link.type || ' ' || person.id_key AS whose, link.owner
    FROM owner_links AS link LEFT JOIN known_people AS person ON person.node = link.owner
"""

_ONLY_OURS = f"""
    WITH new_reach AS (FROM reach ANTI JOIN their_reach USING (start, node)),
    -- Whatever is new comes through a new link of the account's, or through a group that now gives more.
    candidates AS MATERIALIZED (
        SELECT child AS account, node AS held, CASE WHEN NOT bool_or(node = parent) THEN min(parent) END AS through
        FROM (
            SELECT child, parent, node FROM new_links JOIN reach ON start = parent
            UNION ALL
            SELECT child, parent, node FROM ({OWN_LINKS}) JOIN new_reach ON start = parent
        )
        WHERE child IN (FROM holders_within) OR node IN (FROM things_within)
        GROUP BY account, held
    ),
    had AS (
        SELECT numbers.ours AS account, node AS held
        FROM their_links
        JOIN (FROM numbers WHERE ours IN (SELECT account FROM candidates)) AS numbers ON numbers.theirs = child
        JOIN (FROM their_reach WHERE node IN (SELECT held FROM candidates)) ON their_start = parent
    ),
    differences AS (
        SELECT $held AS change, *, NULL::INTEGER AS owner_before FROM candidates ANTI JOIN had USING (account, held)
        UNION ALL
        SELECT CASE WHEN theirs.node IS NULL THEN $only ELSE $disabled END, ours.node, NULL, NULL, NULL
        FROM account_rows AS ours LEFT JOIN their_accounts AS theirs ON theirs.node = ours.node
        WHERE (theirs.node IS NULL OR (ours.disabled AND theirs.disabled IS NOT TRUE))
          AND ours.node IN (FROM accounts_within)
        UNION ALL
        SELECT 'reassigned', ours.node, NULL, NULL, theirs.owner
        FROM ({_OWNERS}) AS ours JOIN their_owners AS theirs USING (node)
        WHERE $is_later AND ours.whose IS DISTINCT FROM theirs.whose AND ours.node IN (FROM accounts_within)
    )
    SELECT differences.*, account.silo, account.label, $is_later AS is_later
    FROM differences
    JOIN account_rows AS account ON account.node = differences.account
    LEFT JOIN account_references AS owner ON owner.ref = account.identity_ref
    LEFT JOIN former_owners AS former ON former.ref = account.identity_ref
    LEFT JOIN ({named(*HELD)}) AS thing ON thing.node = differences.held
    WHERE $text = '' OR {has_text(_SEARCHED)}
"""
_WORDS = {
    True: {"only": "made", "disabled": "disabled", "held": "gained"},
    False: {"only": "removed", "disabled": "enabled", "held": "lost"},
}
"""For the later day and the earlier: an account that only it has, one that only it has disabled, and its own access."""


class Changes(Listing):
    counts: dict[str, int]
    """For each of `CHANGES`, whichever of them is listed."""


def name_of(scope: Scope, *days: Ledger) -> str:
    """What the first day that has the scope's record calls it."""
    for day in days:
        if labels := day.select(scope.subject, **scope.parameters)["label"].to_pylist():
            return str(labels[0])
    raise NotInLedger(f'The silo "{scope.silo}" has no {scope.concept} "{scope.key}" on either day.')


def changes(before: Ledger, after: Ledger, scope: Scope, search: str = "", only: str = "") -> Changes:
    """What is within the scope on either day counts, so a mover shows under both organisations."""
    if scope.concept:
        name_of(scope, after, before)
    for day in (after, before):
        day.read_ahead("membership_links", "owner_links", "known_people", "account_references", "identity_rows")
    numbers = after.select(
        _NUMBERS, earlier_records=before.select(f"SELECT node, concept, silo, key FROM ({_RECORDS})")
    )
    earlier, later = numbers.columns
    to_earlier, to_later = Renumbering(later, earlier), Renumbering(earlier, later)
    gone, new = links_of_one_day(_links(before), _links(after), to_earlier, to_later)
    every = pa.concat_tables(
        [
            _only_in(after, before, to_later, new, scope, search, True),
            _only_in(before, after, to_earlier, gone, scope, search, False),
        ]
    )
    found = after.select("FROM every WHERE change = $only", every=every, only=only) if only else every

    def describe(chosen: pa.Table) -> list[Row]:
        rows = [row | {"node": row["account"]} for row in chosen.to_pylist()]
        for day in (before, after):
            own = [row for row in rows if row["is_later"] == (day is after)]
            accounts = accounts_with_owners(day, {row["account"] for row in own})
            things = references_to(day, {row[name] for row in own for name in ("held", "through") if row[name]})
            for row in own:
                held, through = things.get(row["held"]), things.get(row["through"])
                row |= accounts[row["account"]] | {"held": held, "through": through, "kind": held and held["concept"]}
        if reassigned := [row for row in rows if row["change"] == "reassigned"]:
            links = links_of(after, (row["node"] for row in reassigned))
            people = people_of(before, (row["owner_before"] for row in reassigned if row["owner_before"]))
            for row in reassigned:
                link = links[row["node"]]
                row |= {"type": link["type"], "owner": link["owner"], "linked_by": link["how"]}
                row["owner_before"] = people.get(row["owner_before"])
        return [{name: row.get(name) for name in _NAMES} for row in rows]

    references = ["account", "identity", "held", "through", "owner", "owner_before"]
    listing = Changes(_NAMES, len(found), in_order(after, found, _ORDER, describe), references)
    counted = count_values(every["change"])
    listing.counts = {change: counted[change] for change in CHANGES}
    listing.warnings = list(_unlike_loads(before, after))
    return listing


def _unlike_loads(before: Ledger, after: Ledger) -> Iterator[str]:
    """Records that only came into sight, or went out of it, look just like those that were made or removed."""
    earlier, later = ({place_of(move) for move in loads_behind(day, day.used)} for day in (before, after))
    for places, text in (
        (later - earlier, "The {} of {} were first loaded in this period, so what shows as new may be older."),
        (
            earlier - later,
            "The {} of {} were taken out of the ledger in this period, so what shows as gone may not be.",
        ),
    ):
        for line in sorted({place[0] for place in places}):
            yield text.format(listed(sorted({LOAD_PATHS[path].plural for own, path, _ in places if own == line})), line)


def _links(day: Ledger) -> pa.Table:
    return pa.concat_tables(day.table(f"{concept}_links") for concept in LINKS)


def _only_in(
    day: Ledger, other: Ledger, renumbered: Renumbering, new_links: pa.Table, scope: Scope, search: str, is_later: bool
) -> pa.Table:
    def theirs(sql: str, *node_columns: str) -> pa.Table:
        """The other day's answer, in this day's numbers."""
        answer = other.select(sql, **scope.parameters)
        for name in node_columns:
            answer = answer.set_column(answer.column_names.index(name), name, [renumbered(answer[name].to_numpy())])
        return answer

    within = {
        name: pa.concat_tables([day.select(sql, **scope.parameters), theirs(sql, "node")])
        for name, sql in scope.within._asdict().items()
    }
    return day.select(
        _ONLY_OURS,
        new_links=new_links,
        numbers=renumbered.table,
        their_links=_links(other),
        their_reach=theirs("SELECT *, start AS their_start FROM reach", "start", "node"),
        their_accounts=theirs("SELECT node, disabled FROM account_rows", "node"),
        their_owners=theirs(_OWNERS if is_later else f"{_OWNERS} LIMIT 0", "node"),
        text=search.strip(),
        is_later=is_later,
        **_WORDS[is_later],
        **within,
    )
