"""Revoked access also drops out of the ledger when a record gets a new id, or is no longer read. That is no proof."""

from collections.abc import Iterator

import pyarrow as pa

from findings.judging.setbacks import without
from findings.querying.question import Question
from findings.querying.rows import Found
from ledger.concepts import HELD, LINKS, LOAD_PATHS, Concept
from ledger.days import place_of
from ledger.derived.tables import named, union
from ledger.keys import normal_key
from ledger.reading import Ledger

_STILL_NAMED = (
    "The ledger has lost the account, or a group or permission on the way, "
    "but the memberships and rights still lead to it. Load that record again, or remove them."
)
_COLUMNS = ("finding", "account_silo", "account_key", "kind", "silo", "key")
_RECORDS = named(Concept.ACCOUNT, *HELD)
_UNKNOWN_HOLDERS = union(
    f"""SELECT links.parent, holder.key, holder.written
        FROM {concept}_links AS links
        JOIN {concept}_rows AS stated ON stated.node = links.link
        JOIN {concept}_keys AS holder ON holder.ref = stated.{concept.key[1]}_ref
        WHERE links.child IS NULL"""
    for concept in LINKS
)


def unproved(gone: dict[str, Found], then: Question, now: Question, through: int) -> dict[str, str]:
    """Those that may still be held, each with the reason. `then` showed them, when `through` was the last move."""
    if not gone:
        return {}
    revoked = _as_it_was(gone, then.ledger)
    found = dict(_under_new_ids(revoked, then.ledger, now.ledger))
    if now.ledger.select("FROM links WHERE child IS NULL OR parent IS NULL LIMIT 1").num_rows:
        found = dict.fromkeys(gone.keys() & _with_earlier_records(then, now, through), _STILL_NAMED) | found
        found = dict(_moved_away(revoked, then.ledger, now.ledger)) | found
    return found


def _as_it_was(gone: dict[str, Found], then: Ledger) -> pa.Table:
    """Each piece of access, with all that its account was known by."""
    rows = [
        (key, facts["silo"], normal_key(facts["id"]), facts["kind"], facts["held_silo"], normal_key(facts["held"]))
        for key, facts in ((key, found.facts) for key, found in gone.items())
    ]
    return then.select(
        """
        SELECT gone.*, lower(account.label) AS login, person.silo AS person_silo, person.id AS person,
               list_append(coalesce(aliases.keys, []), account_key) AS names
        FROM gone
        JOIN account_records AS account ON (account.silo, account.id_key) = (gone.account_silo, gone.account_key)
        LEFT JOIN owner_links AS link ON link.node = account.node AND link.type = 'personal'
        LEFT JOIN known_people AS person ON person.node = link.owner
        LEFT JOIN (SELECT node, list(key) AS keys FROM account_aliases GROUP BY node) AS aliases
          ON aliases.node = account.node
        """,
        gone=pa.table(dict(zip(_COLUMNS, map(list, zip(*rows, strict=True)), strict=True))),
    )


def _under_new_ids(revoked: pa.Table, then: Ledger, now: Ledger) -> Iterator[tuple[str, str]]:
    """An account that has gone may be a new one of its login or its person. A group may be any new one of its silo."""
    keys = f"SELECT concept, silo, key FROM ({_RECORDS})"
    rows = now.select(
        f"""
        WITH present AS MATERIALIZED ({_RECORDS}),
        added AS MATERIALIZED (FROM present ANTI JOIN known_then USING (concept, silo, key)),
        added_accounts AS (
            SELECT added.*, person.silo AS person_silo, person.id AS person
            FROM added
            JOIN owner_links AS link USING (node)
            LEFT JOIN known_people AS person ON person.node = link.owner AND link.type = 'personal'
        ),
        located AS MATERIALIZED (
            SELECT revoked.*, account.node AS account, thing.node AS thing
            FROM revoked
            LEFT JOIN account_records AS account
              ON (account.silo, account.id_key) = (revoked.account_silo, revoked.account_key)
            LEFT JOIN present AS thing
              ON (thing.concept, thing.silo, thing.key) = (revoked.kind, revoked.silo, revoked.key)
            WHERE account.node IS NULL OR thing.node IS NULL
        ),
        holders AS (
            SELECT finding, account AS node FROM located WHERE account IS NOT NULL
            UNION
            SELECT finding, heir.node FROM located
            JOIN added_accounts AS heir ON heir.silo = account_silo AND lower(heir.label) = login
            WHERE account IS NULL
            UNION
            SELECT finding, heir.node FROM located
            JOIN added_accounts AS heir
              ON heir.silo = account_silo AND heir.person_silo = located.person_silo AND heir.person = located.person
            WHERE account IS NULL
        )
        SELECT finding, holder.id AS account, held.concept, held.id
        FROM located
        JOIN holders USING (finding)
        JOIN links ON links.child = holders.node
        JOIN reach ON reach.start = links.parent
        JOIN present AS holder ON holder.node = holders.node
        JOIN present AS held ON (held.node, held.concept, held.silo) = (reach.node, located.kind, located.silo)
        WHERE coalesce(held.node = located.thing, held.node IN (SELECT node FROM added))
        QUALIFY row_number() OVER (PARTITION BY finding ORDER BY holder.node, held.node) = 1
        """,
        revoked=revoked,
        known_then=then.select(keys),
    )
    for row in rows.to_pylist():
        holds = f'The account "{row["account"]}" holds the {row["concept"]} "{row["id"]}"'
        yield row["finding"], f"{holds}, which may be the same access under a new id. Remove it there."


def _with_earlier_records(then: Question, now: Question, through: int) -> set[str]:
    """What today's memberships and rights give, among the accounts, groups and permissions of before."""
    changed = set(then.loads) ^ set(now.loads)
    places = {place_of(move) for move in changed if LOAD_PATHS[move.path] in (Concept.ACCOUNT, *HELD)}
    return set(now.on(without(places, now.ledger, through)).answer()) if places else set()


def _moved_away(revoked: pa.Table, then: Ledger, now: Ledger) -> Iterator[tuple[str, str]]:
    """A directory's group goes on naming a member that has moved to where no line reads. Its first RDN stays."""
    rows = now.select(
        f"""
        SELECT finding, min(stranger.written) AS written
        FROM (SELECT *, unnest(names) AS name FROM revoked) AS revoked
        JOIN (FROM ({_UNKNOWN_HOLDERS}) ANTI JOIN unknown_then USING (key)) AS stranger
          ON split_part(stranger.key, ',', 1) = split_part(revoked.name, ',', 1)
        JOIN reach ON reach.start = stranger.parent
        JOIN ({named(*HELD)}) AS held
          ON (held.node, held.concept, held.silo, held.key) = (reach.node, revoked.kind, revoked.silo, revoked.key)
        GROUP BY finding
        """,
        revoked=revoked,
        unknown_then=then.select(f"SELECT DISTINCT key FROM ({_UNKNOWN_HOLDERS})"),
    )
    for row in rows.to_pylist():
        holder = f'It is held by "{row["written"]}", which the ledger lacks and which may be the same account.'
        yield row["finding"], f"{holder} Remove it there."
