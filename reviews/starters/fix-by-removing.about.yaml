title: Fix by removing from groups
summary: Lets Fix on revoked access plan to take its account out of groups. Nothing changes until the plan is approved.
icon: wrench
order: 220
section: Change accounts
advice: |
  Afterwards, choose this line as the fix line of the check on access that a review has revoked.

  An admin must allow changes on the connection, with the kind "remove_member" and the subtree that holds the groups.
leads_to: reviews.starters.check_on_revoked_access
connection:
  identifier: Directory
  package: ldap
  writes: true
  applies: [remove_member]
variables:
  - name: silo
    label: Silo
    help: The accounts that the ledger has from this directory.
    choices: plans.starters.questions.silos_with_accounts
    when_none: The ledger has no accounts yet. Load a directory into it first.
