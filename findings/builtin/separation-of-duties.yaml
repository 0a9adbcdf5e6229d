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
  WITH holders AS MATERIALIZED (
    SELECT account.silo AS account_silo, account.id AS account,
           dense_rank() OVER (ORDER BY about, holder_silo, holder_id) AS holder_number, about, holder_silo, holder_id,
           coalesce(person.name, CASE WHEN about = 'identity' THEN holder_id END, account.login, account.id) AS holder
    FROM (
      SELECT silo, id, login, CASE WHEN identity_silo IS NULL THEN 'account' ELSE 'identity' END AS about,
             coalesce(identity_silo, silo) AS holder_silo,
             CASE WHEN identity_silo IS NULL THEN id ELSE identity END AS holder_id
      FROM accounts
      WHERE param.disabled_too OR disabled IS NOT TRUE
    ) AS account
    LEFT JOIN identities AS person ON about = 'identity' AND person.silo = holder_silo AND person.id = holder_id
  ),
  rules AS MATERIALIZED (
    SELECT *, dense_rank() OVER (ORDER BY rule) AS rule_number, dense_rank() OVER (ORDER BY side) AS side_number
    FROM duty_rules
  ),
  broken AS MATERIALIZED (
    SELECT holder_number, rule_number
    FROM duty_access
    JOIN rules USING (kind, silo, id)
    JOIN holders USING (account_silo, account)
    GROUP BY holder_number, rule_number
    HAVING count(DISTINCT side_number) = any_value(sides)
  )
  SELECT about, holder_silo AS silo, holder_id AS id, holder, rule, rules.severity, rules.reason,
         array_to_string(list_sort(list_distinct(list(access.name))), ' and ') AS held,
         list_sort(list_distinct(list(
           {'account_silo': access.account_silo, 'account': access.account, 'kind': access.kind, 'silo': access.silo,
            'id': access.id, 'name': access.name, 'through_silo': access.through_silo, 'through': access.through,
            'path': access.path}
         ))) AS access
  FROM duty_access AS access
  JOIN (FROM broken JOIN holders USING (holder_number) JOIN rules USING (rule_number)) AS rules
    USING (account_silo, account, kind, silo, id)
  GROUP BY about, holder_silo, holder_id, holder, rule, rules.severity, rules.reason
