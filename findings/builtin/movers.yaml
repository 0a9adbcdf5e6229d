format: 1
id: movers
title: Movers who kept access from their earlier organisation
why: Access that is never taken away adds up with every move, until one person can do the work of several.
what_to_do: Take the group or permission away, or waive the finding until the handover is done.
days_to_fix: 14
owner: manager
key: [silo, id, kind, held_silo, held]
sentence: "{person} moved from {came_from} to {moved_to}, and their account {login} in {silo} still has {name}."
together: groups and permissions in {held_silo} were kept by people who moved from {came_from} to {moved_to}.
needs: [accounts.identity, identities.organisation]
can_do_without: [organisations]
worse_when: {login: never, person: never, name: never, came_from: never, moved_to: never, colleagues_percent: never}
days_back: 30
parameters:
  - name: usual_percent
    type: number
    value: "50"
    about: What this share of the new colleagues hold, or more, belongs to the new job too.
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  WITH people AS MATERIALIZED (
    SELECT person.silo AS identity_silo, person.id AS identity, person.organisation,
           CASE WHEN earlier.organisation <> person.organisation THEN earlier.organisation END AS earlier_organisation
    FROM identities AS person
    LEFT JOIN earlier_identities AS earlier USING (silo, id)
    WHERE NOT person.has_left
  ),
  staff AS MATERIALIZED (
    SELECT account.silo AS account_silo, account.id AS account, people.*
    FROM accounts AS account
    JOIN people USING (identity_silo, identity)
    WHERE account.disabled IS NOT TRUE
      AND people.organisation IN (SELECT organisation FROM people WHERE earlier_organisation IS NOT NULL)
  ),
  colleagues AS (
    SELECT organisation, count(*) AS number FROM people WHERE earlier_organisation IS NULL GROUP BY organisation
  ),
  -- What each mover held before. An organisation that went to a new id with all its people has not moved.
  held_before AS MATERIALIZED (
    SELECT staff.*, access.kind, access.silo, access.id
    FROM earlier_direct_access AS access
    JOIN staff USING (account_silo, account)
    WHERE staff.earlier_organisation IS NOT NULL
      AND (staff.organisation IN (SELECT organisation FROM colleagues)
           OR staff.earlier_organisation IN (SELECT organisation FROM people))
  ),
  usual AS (
    SELECT staff.organisation, access.kind, access.silo, access.id, count(DISTINCT staff.identity) AS holders
    FROM direct_access AS access
    JOIN staff USING (account_silo, account)
    SEMI JOIN held_before
      ON held_before.organisation = staff.organisation AND held_before.silo = access.silo AND held_before.id = access.id
    WHERE staff.earlier_organisation IS NULL
    GROUP BY ALL
  ),
  -- What was found stays so until it is taken away, however long ago the move was.
  suspects AS (
    SELECT silo AS account_silo, id AS account, facts->>'kind' AS kind, facts->>'held_silo' AS silo, facts->>'held' AS id,
           facts->>'earlier_organisation' AS earlier_organisation,
           (facts->>'colleagues_percent')::INTEGER AS colleagues_percent, 1 AS preference
    FROM found_before
    UNION ALL
    SELECT account_silo, account, kind, silo, id, earlier_organisation,
           coalesce(100 * usual.holders // colleagues.number, 0), 2
    FROM held_before
    LEFT JOIN usual USING (organisation, kind, silo, id)
    LEFT JOIN colleagues USING (organisation)
  ),
  kept AS (
    SELECT suspects.*, access.name, coalesce(access.login, access.account) AS login
    FROM direct_access AS access
    JOIN suspects USING (account_silo, account, kind, silo, id)
    WHERE access.disabled IS NOT TRUE AND suspects.colleagues_percent < param.usual_percent
      AND NOT list_contains(param.ignored_silos, account_silo)
  ),
  names AS (
    SELECT id, min(name) AS name
    FROM (SELECT id, name FROM organisations UNION ALL SELECT id, name FROM earlier_organisations)
    GROUP BY id
  )
  SELECT kept.account_silo AS silo, kept.account AS id, kept.login, account.identity_silo, account.identity,
         coalesce(person.name, account.identity) AS person, kept.kind, kept.silo AS held_silo, kept.id AS held, kept.name,
         kept.earlier_organisation, person.organisation, kept.colleagues_percent,
         coalesce(origin.name, kept.earlier_organisation) AS came_from,
         coalesce(destination.name, person.organisation, 'elsewhere') AS moved_to,
         [{'account_silo': kept.account_silo, 'account': kept.account, 'kind': kept.kind, 'silo': kept.silo,
           'id': kept.id, 'name': kept.name, 'through_silo': kept.silo, 'through': kept.id,
           'path': kept.login || ' → ' || kept.name}] AS access
  FROM kept
  JOIN accounts AS account ON account.silo = kept.account_silo AND account.id = kept.account
  LEFT JOIN identities AS person ON person.silo = account.identity_silo AND person.id = account.identity
  LEFT JOIN names AS origin ON origin.id = kept.earlier_organisation
  LEFT JOIN names AS destination ON destination.id = person.organisation
  WHERE person.organisation IS DISTINCT FROM kept.earlier_organisation
  QUALIFY row_number() OVER (
    PARTITION BY kept.account_silo, kept.account, kept.kind, kept.silo, kept.id ORDER BY kept.preference
  ) = 1
