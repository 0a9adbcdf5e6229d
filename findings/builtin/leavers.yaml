format: 1
id: leavers
title: Enabled accounts of people who have left
why: Whoever has left can still sign in, and nobody would notice someone else using their account.
what_to_do: Disable or delete the account. If the person is still here, have HR correct their record.
severity: high
days_to_fix: 1
owner: manager
sentence: The account {login} in {silo} is enabled, though {person} {how}.
together: accounts in {silo} are enabled, though their people have left.
needs: [accounts.identity]
worse_when: {last_login: higher, login: never, person: never, how: never, last_day: never, linked_by: never, rule: never}
parameters:
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  WITH of_leavers AS (
    SELECT silo, id, login, disabled, last_login, identity_silo, identity, name AS person, last_day, linked_by, rule,
           CASE WHEN last_day <= current_date THEN 'left on ' || last_day
                WHEN gone_at IS NOT NULL THEN 'has been missing from ' || identity_silo || ' since ' || gone_at::DATE
                ELSE 'is no longer active in ' || identity_silo END
           || CASE WHEN last_login >= left_at THEN ', and it was used on ' || last_login::DATE ELSE '' END AS how
    FROM leavers_accounts
    JOIN (SELECT silo, id, linked_by, rule FROM account_owners WHERE owner_has_left) AS owners USING (silo, id)
    UNION ALL
    -- Taking the employee number or the mail address off an account does not make it safe.
    SELECT found.silo, found.id, login, disabled, last_login, leavers.silo, leavers.id, leavers.name,
           (facts->>'last_day')::DATE, facts->>'linked_by', facts->>'rule',
           'has left. The account no longer names them, or anybody else'
    FROM found_before AS found
    JOIN (SELECT silo, id FROM account_owners WHERE type IS NULL AND linked_by IS NULL) AS nobodys USING (silo, id)
    JOIN accounts USING (silo, id)
    JOIN leavers ON leavers.silo = (facts->>'identity_silo') AND leavers.id = (facts->>'identity')
    WHERE (facts->>'linked_by') = 'load' OR (found.silo, facts->>'rule') IN (SELECT (silo, rule) FROM matching_rules)
  )
  SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity, person, last_day, last_login, linked_by,
         rule, how, person || ' → ' || coalesce(login, id) AS path
  FROM of_leavers
  WHERE disabled IS NOT TRUE AND NOT list_contains(param.ignored_silos, silo)
