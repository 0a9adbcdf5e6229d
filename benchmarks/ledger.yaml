format: 1
id: people
start: hr
components:
  - {id: hr, type: csv_source, path: people.csv}
  - id: identities
    type: ledger_target
    concept: identity
    fields: {id: id, given_name: given, surname: family, mail: mail, end: end, manager: manager}
transitions:
  - {from: hr, to: identities}
---
format: 1
id: directory
start: export
components:
  - {id: export, type: ldif_source, path: directory.ldif, attributes: [{name: userAccountControl, type: Number}]}
  - id: flags
    type: update
    actions:
      - {action: add, attribute: disabled, type: Boolean, value: "{(dataset.userAccountControl.get() & 2) !== 0}"}
  - id: accounts
    type: ledger_target
    concept: account
    fields: {id: dn, login: samaccountname, disabled: disabled, identity: employeeid}
  - {id: groups, type: ledger_target, concept: group, fields: {id: dn, name: cn}}
  - {id: members, type: ledger_target, concept: membership, fields: {group: dn, member: member}}
transitions:
  - {from: export, to: flags, condition: "dataset.objectclass.get() === 'user'"}
  - {from: flags, to: accounts}
  - {from: export, to: groups, condition: "dataset.objectclass.get() === 'group'"}
  - {from: groups, to: members}
---
format: 1
id: rights
start: export
components:
  - {id: export, type: csv_source, path: rights.csv}
  - {id: permissions, type: ledger_target, concept: permission, fields: {id: code, name: name}}
  - {id: rights, type: ledger_target, concept: right, fields: {permission: code, holder: group}}
transitions:
  - {from: export, to: permissions}
  - {from: permissions, to: rights}
