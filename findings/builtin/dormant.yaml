format: 1
id: dormant
title: Dormant accounts
why: An account that nobody uses is not needed, and its misuse would go unnoticed.
what_to_do: Disable the account, unless its owner says that they need it.
severity: low
owner: manager
sentence: The account {login} in {silo} has not been used since {last_login}.
together: accounts in {silo} have not been used for a long time.
needs: [accounts.last_login]
can_do_without: [identities]
worse_when: {login: never, person: never, last_login: never}
parameters:
  - {name: days, type: number, value: "90", about: An account is dormant after this many days without use.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  SELECT account.silo, account.id, coalesce(account.login, account.id) AS login, account.last_login,
         account.identity_silo, account.identity, person.name AS person,
         concat_ws(' → ', person.name, coalesce(account.login, account.id)) AS path
  FROM accounts AS account
  LEFT JOIN identities AS person ON person.silo = account.identity_silo AND person.id = account.identity
  WHERE account.disabled IS NOT TRUE AND epoch(now()) - epoch(account.last_login) > param.days * 86400
    AND NOT list_contains(param.ignored_silos, account.silo)
