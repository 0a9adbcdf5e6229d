format: 1
id: new-privileged
title: New holders of privileged access
why: Whoever gains such access can do great harm, so each gain should have been meant.
what_to_do: If it was approved, waive the finding and say by whom. Otherwise take the access away.
severity: high
days_to_fix: 3
owner: application_owner
key: [silo, id, kind, held_silo, held]
sentence: The account {login} in {silo} has gained the privileged {kind} {name}.
together: accounts in {silo} are new holders of {name}.
worse_when: {login: never, name: never, disabled: lower}
days_back: 30
sql: |
  -- A holder who was found stays so until the access is taken away, however long ago they gained it.
  WITH held_before AS (
    SELECT account_silo, account, kind, silo, id FROM earlier_privileged_access
    EXCEPT
    SELECT silo, id, facts->>'kind', facts->>'held_silo', facts->>'held' FROM found_before
  ),
  gained AS (FROM privileged_access ANTI JOIN held_before USING (account_silo, account, kind, silo, id))
  SELECT gained.account_silo AS silo, gained.account AS id, coalesce(gained.login, gained.account) AS login,
         gained.disabled IS TRUE AS disabled, account.identity_silo, account.identity,
         gained.kind, gained.silo AS held_silo, gained.id AS held, gained.name,
         [{'account_silo': gained.account_silo, 'account': gained.account, 'kind': gained.kind, 'silo': gained.silo,
           'id': gained.id, 'name': gained.name, 'through_silo': gained.through_silo, 'through': gained.through,
           'path': gained.path}] AS access
  FROM gained
  JOIN accounts AS account ON account.silo = gained.account_silo AND account.id = gained.account
