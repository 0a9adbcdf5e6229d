# Loads the users and groups of an Okta org into the ledger. Records are keyed by Okta's own `id`.
# `collectorweb starter okta --tables` prints the tables that its HTTP connection needs.
format: 1
id: okta
name: Okta
description: Loads the users, groups and members of an Okta org into the ledger.
start: users
components:
  - id: users
    type: connection_source
    name: Users
    connection: Okta
    table: Okta_okta-users
    required_columns: [id, status, profile_login]
    attributes:
      - {name: id}
      - {name: status}
      - {name: login, column: profile_login}
      - {name: last_login, column: lastLogin, type: Date}
      - {name: mail, column: profile_email}
      - {name: employee_number, column: profile_employeeNumber}
      - {name: display_name, column: profile_displayName}
      - {name: profile_firstName}
      - {name: profile_lastName}
  - id: describe
    type: update
    name: Describe the account
    actions:
      - {action: add, attribute: kind, value: user}
      - action: add
        attribute: disabled
        type: Boolean
        value: "{dataset.status == 'DEPROVISIONED' || dataset.status == 'SUSPENDED' || dataset.status == 'STAGED'}"
        description: Only an admin ends these states. From a lockout or an expired password, the user can get back in.
      - action: default
        attribute: display_name
        value: "{[dataset.profile_firstName?.get(), dataset.profile_lastName?.get()].join(' ').trim()}"
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled, last_login: last_login}
    extra: [display_name, mail, employee_number, kind, status]

  - id: group_list
    type: connection_source
    name: Group list
    connection: Okta
    table: Okta_okta-groups
    attributes: [{name: id}, {name: name, column: profile_name}, {name: group_type, column: type}]
  - {id: groups, type: ledger_target, name: Groups, concept: group, fields: {id: id, name: name}, extra: [group_type]}

  # Okta's groups hold users only, and never other groups.
  - id: member_list
    type: connection_source
    name: The users of each group
    connection: Okta
    table: Okta_okta-members
    attributes: [{name: id}, {name: group, column: okta-groups_id}]
  - id: with_members
    type: join
    name: Add the members
    secondary: member_list
    keys: [{main: id, secondary: group}]
    attributes: [{from: id, to: members}]
    on_many: collect
  - {id: members, type: ledger_target, name: Members, concept: membership, fields: {group: id, member: members}}

  - id: read_groups
    type: join
    name: Have the groups read
    description: A line has one starting source, and reads any other only for a join. This one copies nothing.
    secondary: groups
    keys: [{main: id, secondary: id}]
transitions:
  - {from: users, to: describe}
  - {from: describe, to: accounts}
  - {from: accounts, to: read_groups}
  - {from: group_list, to: with_members}
  - {from: member_list, to: with_members}
  - {from: with_members, to: members}
  - {from: members, to: groups}
  - {from: groups, to: read_groups}
