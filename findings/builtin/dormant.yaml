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
worse_when: {login: never, last_login: never}
parameters:
  - {name: days, type: number, value: "90", about: An account is dormant after this many days without use.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  SELECT silo, id, coalesce(login, id) AS login, last_login, identity_silo, identity,
         concat_ws(' → ', identity, coalesce(login, id)) AS path
  FROM accounts
  WHERE disabled IS NOT TRUE AND epoch(now()) - epoch(last_login) > param.days * 86400
    AND NOT list_contains(param.ignored_silos, silo)
