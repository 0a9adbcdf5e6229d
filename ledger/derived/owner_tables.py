"""The SELECTs that lay rules and decisions over what the loads say of an account's identity.

`account_records`, `stated_references` and `stated_former_owners` have what the loads say. Memberships and rights rest
on those, so a decision leaves their tables as they are. `account_rows`, `account_references` and `former_owners` have
the outcome, in the form that every concept has. For that, each person gets a `ref`, which follows those of the loads.
"""

_PEOPLE = """
    SELECT ((SELECT count(*) FROM account_keys) + row_number() OVER (ORDER BY node))::INTEGER AS ref, *
    FROM (
        SELECT node, silo, id, id_key, label FROM identity_rows
        UNION ALL
        SELECT node, silo, id, id_key, label FROM former_identities
    )
    ORDER BY ref
"""

_STATED_OWNERS = """
    SELECT account.node, account.silo, account.id_key, account.identity_ref, present.written AS identity,
           coalesce(present.node, former.node) AS person
    FROM account_records AS account
    LEFT JOIN stated_references AS present ON present.ref = account.identity_ref
    LEFT JOIN stated_former_owners AS former ON former.ref = account.identity_ref
    ORDER BY account.node
"""

OWNER_LINKS = """
    WITH moved AS (
        -- Someone who is now in another silo, with the same id and name, has not left.
        SELECT former.node, min(present.node) AS successor
        FROM known_people AS former JOIN known_people AS present USING (id_key, label)
        WHERE former.node < 0 AND present.node > 0
        GROUP BY former.node
        HAVING count(*) = 1
    ),
    decided AS (
        SELECT decision.*, coalesce(moved.successor, people.node) AS person
        FROM owner_decisions AS decision
        LEFT JOIN known_people AS people ON people.silo = decision.owner_silo AND people.id_key = decision.owner_key
        LEFT JOIN moved ON moved.node = people.node
    ),
    first_fits AS (
        SELECT node,
               unnest(arg_min(struct_pack(person, entry, place, by_earlier_value, question), (person IS NULL, place)))
        FROM rule_fits
        GROUP BY node
    ),
    weighed AS (
        SELECT stated, decided, fit, exempt.node IS NOT NULL AS is_exempt,
               CASE WHEN NOT decided.has_lapsed THEN 'decision'
                    WHEN stated.person IS NOT NULL THEN 'load'
                    WHEN fit.person IS NOT NULL AND NOT is_exempt THEN 'rule' END AS linked_by,
               CASE linked_by WHEN 'decision' THEN decided.person WHEN 'load' THEN stated.person
                              WHEN 'rule' THEN fit.person END AS owner
        FROM stated_owners AS stated
        LEFT JOIN decided ON decided.silo = stated.silo AND decided.id_key = stated.id_key
        LEFT JOIN first_fits AS fit ON fit.node = stated.node
        LEFT JOIN exempt_accounts AS exempt ON exempt.node = stated.node
    )
    SELECT stated.node AS node, linked_by, owner,
           CASE WHEN owner IS NULL THEN CASE WHEN is_exempt AND linked_by IS NULL THEN 'exempt' END
                WHEN linked_by = 'decision' THEN decided.kind
                ELSE 'personal' END AS type,
           CASE linked_by WHEN 'decision' THEN decided.entry WHEN 'rule' THEN fit.entry END AS entry,
           CASE linked_by WHEN 'decision' THEN 0 WHEN 'rule' THEN fit.place END AS place,
           coalesce(linked_by = 'rule' AND fit.by_earlier_value, false) AS by_earlier_value,
           CASE WHEN linked_by = 'decision' THEN
                    CASE WHEN decided.kind = 'unknown' THEN 'overruled'
                         WHEN owner IS NULL THEN 'forgotten'
                         WHEN stated.person <> owner AND stated.identity IS DISTINCT FROM decided.identity_then
                         THEN 'load differs' END
                WHEN linked_by = 'rule' THEN fit.question
                WHEN linked_by = 'load' OR is_exempt THEN NULL
                WHEN decided.has_lapsed THEN 'returned'
                WHEN fit.node IS NOT NULL THEN 'several'
                WHEN stated.identity IS NOT NULL THEN 'not found'
                ELSE 'no match' END AS question,
           CASE WHEN linked_by IS NULL OR linked_by = 'load' THEN stated.identity_ref
                WHEN type = 'personal' THEN people.ref END AS identity_ref
    FROM weighed LEFT JOIN known_people AS people ON people.node = weighed.owner
    ORDER BY stated.node
"""
"""A row for each account. A decision wins over the load, and the load over the rules."""

QUESTIONS = {
    "no match": "No rule matches it.",
    "several": "A rule fits several people.",
    "not found": "Its load names a person whom the ledger cannot find.",
    "returned": "It was deleted after the decision on it, and its id has come back.",
    "overruled": "A reviewer said that its owner is not known.",
    "forgotten": "The ledger no longer knows the person who was decided on.",
    "load differs": "Its load now names someone else than the decision does.",
    "successor": "It stays a leaver’s, but its rule now fits someone else too.",
    "made later": "It appeared after the person whom its rule fits had gone.",
    "owner left": "The person who answers for it has left.",
}
"""Why an account is in the queue. The last depends on the date, and so is not in `owner_links`."""

OWNER_TABLES = {
    "known_people": _PEOPLE,
    "stated_owners": _STATED_OWNERS,
    "account_references": """
        FROM stated_references
        UNION ALL BY NAME
        SELECT ref, 'identity' AS field, id AS written, 1 AS candidates, node, 'identity' AS concept,
               silo, id, label
        FROM known_people WHERE node > 0
        UNION ALL BY NAME
        SELECT ref, 'identity' AS field, id AS written, 0 AS candidates FROM known_people WHERE node < 0
        ORDER BY ref
    """,
    "former_owners": """
        FROM stated_former_owners
        UNION ALL
        SELECT ref, node, silo, id, label FROM known_people WHERE node < 0
        ORDER BY ref
    """,
    "owner_links": OWNER_LINKS,
    "link_authors": "FROM owner_entries",
    "account_rows": """
        SELECT account.* REPLACE (links.identity_ref AS identity_ref)
        FROM account_records AS account POSITIONAL JOIN owner_links AS links
    """,
}
MADE_BY_EVERY_DECISION = ("owner_links", "link_authors", "account_rows")
"""These get no files, which would pile up."""
