# Plans to take an account out of each of its own groups that leads to revoked access. Name this line as the `fix_line`
# of the check `revoked-access`. The ledger's ids must find the account and the groups: objectGUIDs, entryUUIDs or DNs.
format: 1
id: fix-by-removing
name: Fix by removing from groups
description: Plans to remove the memberships that give revoked access. It passes other silos by, and rights held directly.
variables:
  silo: active-directory
start: findings
components:
  - {id: findings, type: finding_source, name: Findings to fix}
  - id: remove
    type: ldap_target
    name: Leave the groups
    connection: Directory
    entry: "{dataset.id}"
    record_key: finding
    actions: [{action: leave_groups, groups: ["{JSON.parse(dataset.groups_to_leave.get())}"]}]
  - {id: elsewhere, type: route, name: No group of this directory, event: no group of this directory}
transitions:
  - from: findings
    to: remove
    condition: dataset.silo?.get() === config.silo && (dataset.groups_to_leave?.get() ?? "[]") !== "[]"
    label: Through its groups
  - from: findings
    to: elsewhere
    condition: dataset.silo?.get() !== config.silo || (dataset.groups_to_leave?.get() ?? "[]") === "[]"
