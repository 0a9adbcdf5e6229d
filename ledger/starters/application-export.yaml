# Loads an application's export into the ledger: its accounts, its roles as permissions, and who holds which.
#
#     collectorweb run_line application-export.yaml --set input=users.csv --set application=Payroll
#
# The file may have a row for each account and role, or several roles in one cell.
# Give each attribute of "file" the heading that your file has, and remove those that it lacks: only `login` is needed.
format: 1
id: application-export
name: Application
description: Loads an application's accounts and their roles into the ledger. Upload each new export, and run the line again.
variables:
  input: application.csv
  application: Application
  # The words in the status column, with semicolons between them. "(empty)" stands for an empty cell.
  # Any other word fails the run, since it could hide an account that is in use.
  enabled_words: active; enabled; open; aktiv; actif
  disabled_words: disabled; inactive; deactivated; suspended; terminated; deleted; closed; deaktiviert; inaktiv; inactif
script: |
  function plainWord(text) {
    return text.replace(/[\s;]+/g, " ").trim().toLowerCase() || "(empty)";
  }

  function wordsOf(variable) {
    return new Set(variable.split(";").filter((word) => word.trim()).map(plainWord));
  }

  const enabledWords = wordsOf(config.enabled_words);
  const disabledWords = wordsOf(config.disabled_words);

  function readStatus() {
    if (dataset.isEmpty("id")) return;
    const status = dataset.status?.get() ?? "";
    const word = plainWord(status);
    if (disabledWords.has(word)) dataset.row_state = "disabled";
    else if (enabledWords.has(word)) dataset.row_state = "enabled";
    else if (word === "(empty)") dataset.row_state = "not known";
    else throw new Error(`The status "${status}" is new. Add it to the line's variable enabled_words or disabled_words`);
  }

  // An account is disabled only if all its rows say so, and its last login is the latest in any.
  function joinRows() {
    const filled = (name) => [...(dataset.get(name) ?? [])].filter((value) => value !== null && value !== "");
    const states = new Set(filled("row_state"));
    if (states.has("enabled")) dataset.disabled = false;
    else if (states.has("disabled") && states.size === 1) dataset.disabled = true;
    dataset.last_login = filled("row_last_login").reduce((latest, each) => (latest && latest > each ? latest : each), null);
    dataset.role = [...new Set(filled("roles"))];
  }
start: file
components:
  - id: file
    type: csv_source
    name: The export
    path: "{config.input}"
    attributes:
      - {name: id, column: User ID}
      - {name: login, column: Login}
      - {name: display_name, column: Name}
      - {name: mail, column: Email}
      - {name: status, column: Status}
      - {name: row_last_login, column: Last login, type: Date}
      - {name: roles, column: Roles, multivalued: true, separator: ";"}

  # It declares every attribute, so that the rest of the line works whichever columns the file has.
  - id: declare
    type: update
    name: Declare what the file may lack
    attributes:
      - {name: id}
      - {name: display_name}
      - {name: mail}
      - {name: employee_number}
      - {name: status}
      - {name: row_last_login, type: Date}
      - {name: roles, multivalued: true}
  - id: read
    type: update
    name: Read the status
    actions:
      - {action: default, attribute: id, value: "{dataset.login}", description: Without an ID the login is the key.}
      - {action: add, attribute: application_name, value: "{config.application}"}
      - {action: add, attribute: application_id, value: "{config.siloName}"}
    function: readStatus
    attributes: [{name: row_state}]

  - id: by_account
    type: group
    name: One record for each account
    criterion: "{dataset.id}"
    sorted: false
    aggregate: [row_state, row_last_login, roles]
  - id: join_rows
    type: update
    name: Join the account's rows
    function: joinRows
    attributes: [{name: disabled, type: Boolean}, {name: last_login, type: Date}, {name: role, multivalued: true}]
  - id: accounts
    type: ledger_target
    name: Accounts
    concept: account
    fields: {id: id, login: login, disabled: disabled, last_login: last_login}
    extra: [display_name, mail, employee_number]
  - {id: rights, type: ledger_target, name: Rights, concept: right, fields: {permission: role, holder: id}}

  - {id: each_role, type: enumeration, name: Each role, enumerate: [{attribute: role}]}
  - {id: by_role, type: group, name: One record for each role, criterion: "{dataset.role}", sorted: false}
  - id: permissions
    type: ledger_target
    name: Permissions
    concept: permission
    fields: {id: role, name: role, application: application_id}

  - {id: once, type: group, name: One record in all, criterion: "{config.siloName}"}
  - id: application
    type: ledger_target
    name: The application
    concept: application
    fields: {id: application_id, name: application_name}
transitions:
  - {from: file, to: declare}
  - {from: declare, to: read}
  - {from: read, to: by_account}
  - {from: by_account, to: join_rows}
  - {from: join_rows, to: accounts}
  - {from: accounts, to: rights, condition: "!dataset.isEmpty('id')", label: Has a key}
  - {from: rights, to: each_role, condition: "!dataset.isEmpty('role')", label: Has a role}
  - {from: each_role, to: by_role}
  - {from: by_role, to: permissions}
  - {from: accounts, to: once}
  - {from: once, to: application}
