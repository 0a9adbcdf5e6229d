format: 1
id: never-used
title: Accounts that were never used
why: It was not needed, and may still have the first password that it was given.
what_to_do: Disable or delete the account.
severity: low
owner: manager
sentence: The account {login} in {silo} has never been used.
together: accounts in {silo} have never been used.
needs: [accounts.last_login]
can_do_without: [identities, account_owners]
worse_when: {login: never, person: never}
days_back: 30
parameters:
  - {name: computers_too, type: boolean, value: "false", about: "Whether accounts that need no owner count, such as computers."}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  -- An account that is newer than days_back has time yet, and so has one whose person is still to start.
  -- A silo in which no account has a last_login does not record it. Some record it for all but services.
  WITH sorted AS (
    SELECT silo, id, login, disabled, last_login, identity_silo, identity,
           kind::VARCHAR IS NOT DISTINCT FROM 'service' AS is_service
    FROM (FROM accounts UNION ALL BY NAME SELECT NULL AS kind WHERE false)
  ),
  unused AS (
    SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity
    FROM sorted
    SEMI JOIN (SELECT silo, id FROM earlier_accounts) AS old_enough USING (silo, id)
    SEMI JOIN (SELECT silo, is_service FROM sorted WHERE last_login IS NOT NULL) AS recorded USING (silo, is_service)
    ANTI JOIN (FROM account_owners WHERE type = 'exempt' AND NOT param.computers_too) AS exempt USING (silo, id)
    WHERE disabled IS NOT TRUE AND last_login IS NULL AND NOT list_contains(param.ignored_silos, silo)
  )
  SELECT unused.*, person.name AS person, concat_ws(' → ', person.name, unused.login) AS path
  FROM unused
  LEFT JOIN identities AS person ON person.silo = unused.identity_silo AND person.id = unused.identity
  WHERE (person.start > now()) IS NOT TRUE
