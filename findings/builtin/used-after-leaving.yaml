format: 1
id: used-after-leaving
title: Accounts used after the last day
why: Either a leaver still had access, or someone else knows their password. Disabling the account does not undo that.
what_to_do: >-
  Find out who signed in, and what they did. Then delete the account, or waive the finding with what you found.
  If the last day is wrong, have HR correct it.
severity: critical
days_to_fix: 3
owner: manager
sentence: The account {login} in {silo} was used on {last_login}, after {person} had left on {last_day}.
together: accounts in {silo} were used after their people had left.
needs: [accounts.identity, accounts.last_login]
worse_when:
  {last_login: higher, disabled: lower, login: never, person: never, last_day: lower, left_at: never, linked_by: never,
   rule: never}
parameters:
  - {name: grace_hours, type: number, value: "0", about: Use within this many hours after the last day does not count.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  -- Blanking the account's number or last login, or the person's end, does not undo a use that was found.
  WITH seen AS (
    SELECT silo, id, facts->>'identity_silo' AS identity_silo, facts->>'identity' AS identity,
           (facts->>'last_login')::TIMESTAMPTZ AS last_login, (facts->>'left_at')::TIMESTAMPTZ AS left_at,
           (facts->>'last_day')::DATE AS last_day, facts->>'linked_by' AS linked_by, facts->>'rule' AS rule
    FROM found_before
    WHERE state <> 'fixed'
  ),
  of_leavers AS (
    SELECT silo, id, login, disabled, identity_silo, identity, name AS person, owners.linked_by, owners.rule,
           coalesce(account.last_login, seen.last_login) AS last_login,
           coalesce(account.left_at, seen.left_at) AS left_at,
           coalesce(least(account.last_day, gone_at::DATE), account.left_at::DATE, seen.last_day) AS last_day
    FROM leavers_accounts AS account
    JOIN (SELECT silo, id, linked_by, rule FROM account_owners WHERE owner_has_left) AS owners USING (silo, id)
    LEFT JOIN seen USING (silo, id, identity_silo, identity)
    UNION ALL
    SELECT seen.silo, seen.id, login, disabled, leavers.silo, leavers.id, leavers.name, seen.linked_by, seen.rule,
           coalesce(accounts.last_login, seen.last_login),
           least(gone_at, if(leavers."end" > seen.left_at, leavers."end" + INTERVAL 24 HOUR, seen.left_at)),
           seen.last_day
    FROM seen
    JOIN (SELECT silo, id FROM account_owners WHERE type IS NULL AND linked_by IS NULL) AS nobodys USING (silo, id)
    JOIN accounts USING (silo, id)
    JOIN leavers ON leavers.silo = seen.identity_silo AND leavers.id = seen.identity
    WHERE seen.linked_by = 'load' OR (seen.silo, seen.rule) IN (SELECT (silo, rule) FROM matching_rules)
  )
  SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity, person, last_login, last_day, left_at,
         disabled IS TRUE AS disabled, linked_by, rule, person || ' → ' || coalesce(login, id) AS path
  FROM of_leavers
  WHERE epoch(last_login) - epoch(left_at) >= param.grace_hours * 3600 AND NOT list_contains(param.ignored_silos, silo)
