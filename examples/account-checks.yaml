format: 1
id: account-checks
name: Account checks
description: Tidies an application's accounts, and sends the sound ones one way and the faulty ones another.
script: |
  function hasRole() {
    return !dataset.isEmpty("roles");
  }
start: accounts
end: sound
components:
  - id: accounts
    type: json_source
    path: accounts.json
    record_path: users
    attributes:
      - {name: mail, column: profile_mail}
      - {name: roles, multivalued: true}
  - id: tidy
    type: update
    actions:
      - {action: modify, attribute: login, value: "{dataset.login.get().toLowerCase()}"}
      - {action: filter_values, attribute: roles, mode: remove, pattern: ^tmp-}
      - {action: clean, attribute: roles, remove_duplicates: true}
  - id: checks
    type: validation
    follow_one_link: true
    mandatory: [{attribute: mail, event: no mail}]
    syntax: [{attribute: mail, pattern: '^\S+@\S+$', event: bad mail}]
    unique: [{attributes: [login], event: login used twice}]
    conditions: [{function: hasRole, event: no role}]
  - {id: faulty, type: file_target, path: out/faulty-accounts.xlsx}
  - {id: sound, type: route}
transitions:
  - {from: accounts, to: tidy}
  - {from: tidy, to: checks}
  - {from: checks, to: faulty, condition: dataset.eventCount() > 0, label: Broke a rule}
  - {from: checks, to: sound}
