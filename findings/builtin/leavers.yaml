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
worse_when: {last_login: higher, login: never, person: never, how: never, last_day: never}
parameters:
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity, name AS person, last_day, last_login,
         CASE WHEN last_day <= current_date THEN 'left on ' || last_day
              WHEN gone_at IS NOT NULL THEN 'has been missing from ' || identity_silo || ' since ' || gone_at::DATE
              ELSE 'is no longer active in ' || identity_silo END
         || CASE WHEN last_login >= left_at THEN ', and it was used on ' || last_login::DATE ELSE '' END AS how,
         name || ' → ' || coalesce(login, id) AS path
  FROM leavers_accounts
  WHERE disabled IS NOT TRUE AND NOT list_contains(param.ignored_silos, silo)
