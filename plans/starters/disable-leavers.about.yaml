title: Disable leavers' accounts
summary: Plans to disable the directory accounts of people who have left. Nothing changes until the plan is approved.
icon: person-slash
order: 200
section: Change accounts
line_name: Disable leavers
advice: |
  Load the HR data and the directory into the ledger first. The directory starters give each account the id that finds
  it again, its objectGUID or entryUUID.

  An admin must allow changes on the connection, with the kind "disable" and the subtree that holds the accounts. Its
  login needs the right to write userAccountControl there, or in OpenLDAP pwdAccountLockedTime.
leads_to: plans.starters.questions.plan_of
connection:
  identifier: Directory
  package: ldap
  writes: true
  applies: [disable]
variables:
  - name: silo
    label: Silo
    help: The accounts that the ledger has from this directory.
    choices: plans.starters.questions.silos_with_accounts
    when_none: The ledger has no accounts yet. Load a directory into it first.
