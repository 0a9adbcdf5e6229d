# Loads the roles of a PostgreSQL server into the ledger. Records are keyed by the role's OID, which outlasts a rename.
# `collectorweb starter postgresql-roles --tables` prints the query that its SQL connection needs.
#
# PostgreSQL has only roles. One that may log in is an account, and any other, or one with members, is a group.
# A role with neither login nor members is both: nothing tells an empty group from a user who was set to NOLOGIN.
format: 1
id: postgresql-roles
name: PostgreSQL roles
description: Loads a PostgreSQL server's roles, their members and their attributes, such as SUPERUSER, into the ledger.
start: roles
components:
  - id: roles
    type: connection_source
    name: Roles
    connection: Database
    table: Database_pg-roles
    attributes:
      - {name: name}
      - {name: account_id}
      - {name: group_id}
      - {name: disabled, type: Boolean}
      - {name: password_valid_until}
      - {name: comment}
      - {name: members, multivalued: true, separator: " "}
      - {name: holders, multivalued: true, separator: " "}
      - {name: powers, multivalued: true, separator: " "}
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: account_id, login: name, disabled: disabled}
    extra: [password_valid_until, comment]
  - {id: groups, type: ledger_target, name: Groups, concept: group, fields: {id: group_id, name: name}, extra: [comment]}
  - {id: members, type: ledger_target, name: Members, concept: membership, fields: {group: group_id, member: members}}

  # Members do not inherit a role's attributes, but SET ROLE gives them, so the ledger counts them as theirs.
  - {id: rights, type: ledger_target, name: Rights, concept: right, fields: {permission: powers, holder: holders}}
  - {id: each_power, type: enumeration, name: Each attribute, enumerate: [{attribute: powers}]}
  - {id: by_power, type: group, name: One record for each attribute, criterion: "{dataset.powers}", sorted: false}
  - {id: permissions, type: ledger_target, name: Permissions, concept: permission, fields: {id: powers, name: powers}}
transitions:
  - {from: roles, to: accounts, condition: "!dataset.isEmpty('account_id')", label: An account}
  - {from: roles, to: groups, condition: "!dataset.isEmpty('group_id')", label: A group}
  - {from: groups, to: members}
  - {from: roles, to: rights}
  - {from: rights, to: each_power, condition: "!dataset.isEmpty('powers')", label: Has an attribute}
  - {from: each_power, to: by_power}
  - {from: by_power, to: permissions}
