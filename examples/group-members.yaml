format: 1
id: group-members
name: Group members who are not in HR
description: Makes a record for each member of each group, finds the member's account, and then its owner in HR.
start: groups
end: orphans
components:
  - id: groups
    type: ldif_source
    path: directory.ldif
    object_classes: [groupOfNames]
    attributes:
      - {name: group, column: cn}
    query: SELECT "group", member FROM dataset
  - {id: members, type: enumeration, enumerate: [{attribute: member}]}
  - id: accounts
    type: ldif_source
    path: directory.ldif
    base_dn: ou=People,dc=example,dc=org
    attributes:
      - {name: login, column: uid}
      - {name: employee, column: employeeNumber}
  - id: account
    type: join
    secondary: accounts
    keys: [{main: member, secondary: dn, match: dn}]
    attributes: [{from: login}, {from: employee}]
  - {id: hr, type: csv_source, path: hr-monday.csv}
  - id: owner
    type: join
    secondary: hr
    keys: [{main: employee, secondary: id}]
    attributes: [{from: name, to: owner}]
    none_event: no owner
  - {id: orphans, type: route}
transitions:
  - {from: groups, to: members}
  - {from: members, to: account}
  - {from: accounts, to: account}
  - {from: account, to: owner}
  - {from: hr, to: owner}
  - {from: owner, to: orphans, condition: dataset.hasEvent('no owner'), label: No owner}
