# Loads the users and groups of a SCIM 2.0 server into the ledger. Records are keyed by the server's own `id`.
format: 1
id: scim
name: SCIM application
description: Loads the users, groups and members of a SCIM server into the ledger.
script: |
  // The address that is marked as primary, or else the one for work, or else the first.
  function chooseMail() {
    const placeOf = (name, word) => [...(dataset.get(name) ?? [])].findIndex((value) => value?.toLowerCase() === word);
    const place = [placeOf("emails_primary", "true"), placeOf("emails_type", "work"), 0].find((each) => each >= 0);
    dataset.mail = dataset.emails_value?.get(place);
  }
start: users
components:
  - id: users
    type: connection_source
    name: Users
    connection: Application
    table: Application_users
    attributes:
      - {name: id}
      - {name: login, column: userName}
      - {name: active, type: Boolean}
      - {name: display_name, column: displayName}
      - {name: name_formatted}
      - {name: name_givenName}
      - {name: name_familyName}
      - {name: employee_number, column: enterprise_employeeNumber}
      - {name: emails_value, multivalued: true}
      - {name: emails_type, multivalued: true}
      - {name: emails_primary, multivalued: true}
      - {name: groups_value, multivalued: true}
  - id: describe
    type: update
    name: Describe the account
    actions:
      - {action: add, attribute: kind, value: user}
      - action: add
        attribute: disabled
        type: Boolean
        value: "{dataset.isEmpty('active') ? null : !dataset.active.get()}"
      - {action: default, attribute: display_name, value: "{dataset.name_formatted}"}
      - action: default
        attribute: display_name
        value: "{[dataset.name_givenName?.get(), dataset.name_familyName?.get()].join(' ').trim()}"
    function: chooseMail
    attributes: [{name: mail}]
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled}
    extra: [display_name, mail, employee_number, kind]

  - id: group_list
    type: connection_source
    name: Group list
    connection: Application
    table: Application_groups
    attributes:
      - {name: id}
      - {name: name, column: displayName}
      - {name: members_value, multivalued: true}
  - {id: groups, type: ledger_target, name: Groups, concept: group, fields: {id: id, name: name}}
  # A member is a user or another group.
  - {id: members, type: ledger_target, name: Members, concept: membership, fields: {group: id, member: members_value}}

  - id: unlisted
    type: join
    name: The user's groups that list nobody
    description: Some servers leave the members out of their list of groups, and name the groups of each user instead.
    secondary: members
    keys: [{main: groups_value, secondary: id}]
    attributes: [{from: id, to: unlisted_in}]
    on_many: collect
  - id: other_members
    type: ledger_target
    name: Members that only the user names
    concept: membership
    fields: {group: unlisted_in, member: id}
transitions:
  - {from: users, to: describe}
  - {from: describe, to: accounts}
  - {from: accounts, to: unlisted}
  - {from: unlisted, to: other_members}
  - {from: group_list, to: groups}
  - {from: groups, to: members}
  - {from: members, to: unlisted, condition: dataset.isEmpty('members_value'), label: Lists nobody}
