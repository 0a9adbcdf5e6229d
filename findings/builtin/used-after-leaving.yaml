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
worse_when: {last_login: higher, disabled: lower, login: never, person: never, last_day: lower}
parameters:
  - {name: grace_hours, type: number, value: "0", about: Use within this many hours after the last day does not count.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity, name AS person, last_login,
         coalesce(least(last_day, gone_at::DATE), left_at::DATE) AS last_day, disabled IS TRUE AS disabled,
         name || ' → ' || coalesce(login, id) AS path
  FROM leavers_accounts
  WHERE epoch(last_login) - epoch(left_at) >= param.grace_hours * 3600 AND NOT list_contains(param.ignored_silos, silo)
