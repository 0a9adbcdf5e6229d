# Plans to disable the account of each finding that Fix hands to it. Name this line in a check, as its `fix_line`.
# The ledger's id of an account must find it in the directory: an objectGUID, an entryUUID or a DN.
format: 1
id: fix-by-disabling
name: Fix by disabling
description: Plans to disable the directory account of each finding that is handed to it. It passes other silos by.
variables:
  silo: active-directory
start: findings
components:
  - {id: findings, type: finding_source, name: Findings to fix}
  - id: disable
    type: ldap_target
    name: Disable the account
    connection: Directory
    entry: "{dataset.id}"
    record_key: finding
    actions: [{action: disable}]
  - {id: elsewhere, type: route, name: In another silo, event: account of another silo}
transitions:
  - {from: findings, to: disable, condition: "dataset.silo?.get() === config.silo", label: Of this directory}
  - {from: findings, to: elsewhere, condition: "dataset.silo?.get() !== config.silo"}
