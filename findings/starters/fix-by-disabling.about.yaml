title: Fix by disabling
summary: Lets Fix on a finding plan to disable its directory account. Nothing changes until the plan is approved.
icon: wrench
order: 210
section: Change accounts
advice: |
  Afterwards, choose this line as the fix line of each check whose accounts it may disable, such as that on leavers.

  An admin must allow changes on the connection, with the kind "disable" and the subtree that holds the accounts.
leads_to: findings.starters.check_on_leavers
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
