format: 1
id: owners-left
title: Owners who have left
why: Nobody answers for the account or application any more, and its former owner may still know its passwords.
what_to_do: Name a new owner, and change the passwords that the former one knew.
days_to_fix: 14
key: [about, silo, id]
sentence: "{person} has left, and still owns the {what} {name} in {silo}."
together: "{what}s in {silo} are owned by people who have left."
worse_when: {name: never, person: never}
sql: |
  WITH owned AS (
    SELECT 'account' AS about, owners.type || ' account' AS what, silo, id, coalesce(accounts.login, id) AS name,
           owners.owner_silo, owners.owner
    FROM account_owners AS owners
    JOIN accounts USING (silo, id)
    WHERE owners.type IN ('service', 'shared') AND accounts.disabled IS NOT TRUE
    UNION ALL
    SELECT 'application', 'application', silo, id, name, owner_silo, owner FROM application_owners
  )
  SELECT about, what, owned.silo, owned.id, owned.name, leavers.silo AS identity_silo, leavers.id AS identity,
         leavers.name AS person, owned.name || ' → ' || leavers.name AS path
  FROM owned
  JOIN leavers ON leavers.silo = owned.owner_silo AND leavers.id = owned.owner
