format: 1
id: separation-of-duties
title: Separation of duties
why: One person who holds all sides of a rule can do alone what is meant to take several.
what_to_do: Take one side away. If that cannot be done, waive the finding and say what control makes up for it.
severity: high
days_to_fix: 14
owner: manager
about: identity
key: [about, silo, id, rule]
sentence: "{holder} holds {held}, which the rule “{rule}” keeps apart."
together: people break the rule “{rule}”.
can_do_without: [identities]
worse_when: {holder: never, held: never, reason: never}
parameters:
  - {name: disabled_too, type: boolean, value: "false", about: Whether what disabled accounts hold counts.}
sql: |
  -- A person holds what all their accounts hold. An account that is nobody's stands for itself.
  WITH holders AS NOT MATERIALIZED (
    SELECT silo AS account_silo, id AS account, coalesce(login, id) AS login, identity_silo IS NOT NULL AS is_person,
           coalesce(identity_silo, silo) AS holder_silo, if(is_person, identity, id) AS holder_id
    FROM accounts
    WHERE param.disabled_too OR disabled IS NOT TRUE
  ),
  -- The next steps narrow the search to those who hold a rule's rarest side and one more.
  -- Hashes in place of long ids keep them small. The answer itself rests on the ids.
  holdings AS MATERIALIZED (
    SELECT hash(holder_silo, holder_id) AS holder_hash, hash(kind, silo, id) AS item
    FROM duty_access JOIN holders USING (account_silo, account)
  ),
  items AS MATERIALIZED (
    SELECT rule_hash, item, side = arg_min(side, (side_size, side)) OVER (PARTITION BY rule_hash) AS is_rarest
    FROM (
      SELECT rule_hash, side, item, sum(coalesce(size, 0)) OVER (PARTITION BY rule_hash, side) AS side_size
      FROM (SELECT hash(rule) AS rule_hash, side, hash(kind, silo, id) AS item FROM duty_rules)
      LEFT JOIN (SELECT item, count(*) AS size FROM holdings GROUP BY item) USING (item)
    )
  ),
  to_look_for AS MATERIALIZED (
    SELECT holder_hash, rule_hash, other.item
    FROM holdings
    JOIN (FROM items WHERE is_rarest) AS rare USING (item)
    JOIN (FROM items WHERE NOT is_rarest) AS other USING (rule_hash)
  ),
  suspects AS MATERIALIZED (
    SELECT DISTINCT holder_hash, rule_hash FROM to_look_for SEMI JOIN holdings USING (holder_hash, item)
  ),
  wanted AS MATERIALIZED (
    SELECT holders.*, rule, side, sides, severity, reason, kind, silo, id
    FROM suspects
    JOIN holders ON hash(holder_silo, holder_id) = holder_hash
    JOIN duty_rules ON hash(rule) = rule_hash
  ),
  broken AS (
    SELECT is_person, holder_silo, holder_id, min(wanted.login) AS login, rule, severity, reason,
           array_to_string(list_sort(list_distinct(list(access.name))), ' and ') AS held,
           list_sort(list_distinct(list(
             {'account_silo': account_silo, 'account': account, 'kind': kind, 'silo': silo, 'id': id,
              'name': access.name, 'through_silo': through_silo, 'through': through, 'path': path}
           ))) AS access
    FROM duty_access AS access
    JOIN wanted USING (account_silo, account, kind, silo, id)
    GROUP BY is_person, holder_silo, holder_id, rule, severity, reason, sides
    HAVING count(DISTINCT side) = sides
  )
  SELECT if(is_person, 'identity', 'account') AS about, holder_silo AS silo, holder_id AS id,
         if(is_person, coalesce(person.name, holder_id), login) AS holder, rule, severity, reason, held, access
  FROM broken
  LEFT JOIN identities AS person ON is_person AND person.silo = holder_silo AND person.id = holder_id
