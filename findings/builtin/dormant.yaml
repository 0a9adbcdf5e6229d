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
can_do_without: [identities, account_owners]
worse_when: {login: never, person: never, last_login: never}
parameters:
  - {name: days, type: number, value: "90", about: An account is dormant after this many days without use.}
  - {name: computers_too, type: boolean, value: "false", about: "Whether accounts that need no owner count, such as computers."}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  -- Blanking its last login is no use of an account.
  WITH seen AS (
    SELECT silo, id, (facts->>'last_login')::TIMESTAMPTZ AS last_login FROM found_before WHERE state <> 'fixed'
  ),
  unused AS (
    SELECT silo, id, coalesce(login, id) AS login, coalesce(account.last_login, seen.last_login) AS last_login,
           identity_silo, identity
    FROM accounts AS account
    LEFT JOIN seen USING (silo, id)
    ANTI JOIN (FROM account_owners WHERE type = 'exempt' AND NOT param.computers_too) AS exempt USING (silo, id)
    WHERE disabled IS NOT TRUE AND NOT list_contains(param.ignored_silos, silo)
      AND epoch(now()) - epoch(coalesce(account.last_login, seen.last_login)) > param.days * 86400
  )
  SELECT unused.*, person.name AS person, concat_ws(' → ', person.name, unused.login) AS path
  FROM unused
  LEFT JOIN identities AS person ON person.silo = unused.identity_silo AND person.id = unused.identity
