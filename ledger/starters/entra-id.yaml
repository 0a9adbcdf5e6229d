# Loads the users and groups of an Entra ID tenant into the ledger, with the devices and service principals that are in a
# group. Records are keyed by their object ID.
# `collectorweb starter entra-id --tables` prints the tables that its HTTP connection needs.
format: 1
id: entra-id
name: Entra ID
description: Loads the users, groups and members of an Entra ID tenant into the ledger.
script: |
  // Microsoft Graph says what each member is: user, group, device, servicePrincipal or orgContact.
  function isA(type) { return dataset.object_type?.get() === `#microsoft.graph.${type}`; }

  // Without the permission to read a kind of object, Graph gives null for all but its ID.
  function isDisabled() { return dataset.isEmpty("enabled") ? null : !dataset.enabled.get(); }
start: users
components:
  - id: users
    type: connection_source
    name: Users
    connection: Entra
    table: Entra_entra-users
    required_columns: [id, userPrincipalName, accountEnabled]
    attributes:
      - {name: id}
      - {name: login, column: userPrincipalName}
      - {name: enabled, column: accountEnabled, type: Boolean}
      # lastSignInDateTime would count failed attempts too.
      - {name: last_login, column: signInActivity_lastSuccessfulSignInDateTime, type: Date}
      - {name: display_name, column: displayName}
      - {name: mail}
      - {name: employee_number, column: employeeId}
      - {name: userType}
  - id: describe
    type: update
    name: Describe the account
    actions:
      - {action: add, attribute: kind, value: "{dataset.userType == 'Guest' ? 'guest' : 'user'}"}
      - {action: add, attribute: disabled, type: Boolean, value: "{isDisabled()}"}
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled, last_login: last_login}
    extra: [display_name, mail, employee_number, kind]
  - id: read_groups
    type: join
    name: Have the groups read
    description: A line has one starting source, and reads any other only for a join. This one copies nothing.
    secondary: groups
    keys: [{main: id, secondary: id}]

  # The groups, each with its direct members. The ledger follows groups within groups by itself.
  - id: group_list
    type: connection_source
    name: Group list
    connection: Entra
    table: Entra_entra-groups
    attributes: [{name: id}, {name: name, column: displayName}, {name: security_group, column: securityEnabled, type: Boolean}]
  - id: with_members
    type: join
    name: Add the members
    secondary: member_list
    keys: [{main: id, secondary: group}]
    attributes: [{from: id, to: members}]
    on_many: collect
  - id: with_services
    type: join
    name: Add the service principals
    secondary: named_services
    keys: [{main: id, secondary: group}]
    attributes: [{from: id, to: services}]
    on_many: collect
  - id: all_members
    type: update
    name: Put both together
    actions: [{action: add_value, attribute: members, from_attribute: services}]
  - {id: members, type: ledger_target, name: Members, concept: membership, fields: {group: id, member: members}}
  - {id: groups, type: ledger_target, name: Groups, concept: group, fields: {id: id, name: name}, extra: [security_group]}

  # Contacts are members too, but cannot sign in, and are left out. Devices become accounts.
  - id: member_list
    type: connection_source
    name: The members of each group
    connection: Entra
    table: Entra_entra-members
    attributes:
      - {name: id}
      - {name: group, column: entra-groups_id}
      - {name: object_type, column: "@odata.type"}
      - {name: display_name, column: displayName}
      - {name: enabled, column: accountEnabled, type: Boolean}
  - {id: by_device, type: group, name: One record for each device, criterion: "{dataset.id}", sorted: false}
  - id: describe_device
    type: update
    name: Describe the device
    actions:
      - {action: add, attribute: kind, value: computer}
      - {action: add, attribute: disabled, type: Boolean, value: "{isDisabled()}"}
  - id: devices
    type: ledger_target
    name: Devices
    concept: account
    fields: {id: id, login: display_name, disabled: disabled}
    extra: [display_name, kind]

  # Version 1.0 of Graph leaves service principals out of a group's members, so each is asked for its groups.
  - id: service_groups
    type: connection_source
    name: The groups of each service principal
    connection: Entra
    table: Entra_entra-service-groups
    attributes: [{name: id, column: entra-services_id}, {name: group, column: id}, {name: object_type, column: "@odata.type"}]
  - id: service_list
    type: connection_source
    name: Service principal list
    connection: Entra
    table: Entra_entra-services
    attributes: [{name: id}, {name: display_name, column: displayName}, {name: enabled, column: accountEnabled, type: Boolean}]
  - id: named_services
    type: join
    name: Add its name
    secondary: service_list
    keys: [{main: id, secondary: id}]
    attributes: [{from: display_name}, {from: enabled}]
  - {id: by_service, type: group, name: One record for each service principal, criterion: "{dataset.id}", sorted: false}
  - id: describe_service
    type: update
    name: Describe the service principal
    actions:
      - {action: add, attribute: kind, value: service}
      - {action: add, attribute: disabled, type: Boolean, value: "{isDisabled()}"}
  - id: services
    type: ledger_target
    name: Service principals
    concept: account
    fields: {id: id, login: display_name, disabled: disabled}
    extra: [display_name, kind]
transitions:
  - {from: users, to: describe}
  - {from: describe, to: accounts}
  - {from: accounts, to: read_groups}

  - {from: group_list, to: with_members}
  - {from: with_members, to: with_services}
  - {from: with_services, to: all_members}
  - {from: all_members, to: members}
  - {from: members, to: groups}
  - {from: groups, to: read_groups}

  - from: member_list
    to: with_members
    condition: "!isA('orgContact') && !isA('servicePrincipal')"
    label: A user, group or device
  - {from: member_list, to: by_device, condition: isA('device'), label: A device}
  - {from: by_device, to: describe_device}
  - {from: describe_device, to: devices}

  - {from: service_groups, to: named_services, condition: isA('group'), label: In a group}
  - {from: service_list, to: named_services}
  - {from: named_services, to: with_services}
  - {from: named_services, to: by_service}
  - {from: by_service, to: describe_service}
  - {from: describe_service, to: services}
