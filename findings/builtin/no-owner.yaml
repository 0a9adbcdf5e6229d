format: 1
id: no-owner
title: Accounts with no owner
why: Nobody answers for what such an account does, and nobody's leaving will ever have it disabled.
what_to_do: Say whose it is, or mark it as a service or shared account and name its owner. Otherwise disable it.
owner: application_owner
sentence: The account {login} in {silo} has no owner.
together: accounts in {silo} have no owner.
worse_when: {login: never, disabled: lower}
parameters:
  - {name: disabled_too, type: boolean, value: "false", about: Whether disabled accounts count.}
  - {name: ignored_silos, type: list, about: "Silos whose accounts are passed over, between commas."}
sql: |
  SELECT silo, id, coalesce(login, id) AS login, disabled IS TRUE AS disabled,
         coalesce(login, id) || ' → ' || coalesce(identity || ', whom the ledger does not know', 'nobody') AS path
  FROM accounts
  SEMI JOIN (SELECT silo, id FROM account_owners WHERE type IS NULL) AS nobodys USING (silo, id)
  WHERE (param.disabled_too OR disabled IS NOT TRUE) AND NOT list_contains(param.ignored_silos, silo)
