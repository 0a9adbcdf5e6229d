format: 1
id: several-accounts
title: Several accounts of one person in one silo
why: A second account can get round approvals, and is easily forgotten when its person leaves.
what_to_do: Disable the accounts that are not needed. Waive the finding for a deliberate one, such as an admin's.
severity: low
owner: manager
key: [silo, identity_silo, identity]
sentence: "{person} has {number} enabled accounts in {silo}: {logins}."
together: people have several accounts in {silo}.
needs: [accounts.identity]
worse_when: {id: never, person: never, logins: never, number: never}
parameters:
  - {name: allowed, type: number, value: "1", about: How many enabled accounts a person may have in one silo.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  WITH enabled AS (
    SELECT silo, id, coalesce(login, id) AS login, identity_silo, identity
    FROM accounts
    WHERE disabled IS NOT TRUE AND identity_silo IS NOT NULL AND NOT list_contains(param.ignored_silos, silo)
    QUALIFY count(*) OVER (PARTITION BY silo, identity_silo, identity) > param.allowed
  ),
  named AS (
    SELECT enabled.*, coalesce(identities.name, enabled.identity) AS person
    FROM enabled
    LEFT JOIN identities ON identities.silo = enabled.identity_silo AND identities.id = enabled.identity
  )
  SELECT silo, min(id) AS id, identity_silo, identity, person, count(*) AS number, list_sort(list(login)) AS logins,
         list_sort(list({'account_silo': silo, 'account': id, 'path': person || ' → ' || login})) AS access
  FROM named
  GROUP BY silo, identity_silo, identity, person
