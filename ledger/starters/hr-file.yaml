# Loads the people of an HR file into the ledger, with their departments.
#
#     collectorweb run_line hr-file.yaml --set input=staff.csv
#
# Give each attribute of "file" the heading that your file has, and remove those that it lacks: only `id` is needed.
# For dates that are not in ISO 8601, add a pattern such as `format: dd/MM/yyyy`.
format: 1
id: hr-file
name: HR
description: Loads the people of an HR file into the ledger. Upload each new export, and run the line again.
variables:
  input: hr.csv
  # The words in the status column, with semicolons between them. "(empty)" stands for an empty cell.
  # Any other word fails the run, since it could hide a leaver.
  active_words: active; employed; current; on leave; leave of absence; parental leave; sabbatical; aktiv; actif
  left_words: terminated; left; leaver; inactive; resigned; retired; deceased; dismissed; former; ausgetreten; inaktiv; inactif
script: |
  function plainWord(text) {
    return text.replace(/[\s;]+/g, " ").trim().toLowerCase() || "(empty)";
  }

  function wordsOf(variable) {
    return new Set(variable.split(";").filter((word) => word.trim()).map(plainWord));
  }

  const activeWords = wordsOf(config.active_words);
  const leftWords = wordsOf(config.left_words);

  function readStatus() {
    const status = dataset.status?.get() ?? "";
    const word = plainWord(status);
    if (leftWords.has(word)) dataset.row_active = false;
    else if (activeWords.has(word)) dataset.row_active = true;
    else if (word !== "(empty)") {
      throw new Error(`The status "${status}" is new. Add it to the line's variable active_words or left_words`);
    }
  }

  // "Ada Quill" or "Quill, Ada". The last word is taken for the surname.
  function splitFullName() {
    const name = dataset.display_name?.get().trim();
    if (!name || !dataset.isEmpty("surname")) return;
    if (!dataset.isEmpty("given_name") && !name.includes(dataset.given_name.get())) {
      dataset.surname = name;  // Beside the given name, a column "Name" holds the surname.
      return;
    }
    const [before, after] = name.split(",").map((part) => part.trim());
    const words = before.split(/\s+/);
    dataset.surname = after ? before : words.pop();
    if (dataset.isEmpty("given_name")) dataset.given_name = after || words.join(" ");
  }

  function readRow() {
    if (dataset.isEmpty("id")) return;
    readStatus();
    splitFullName();
  }

  // Someone who came back, or who has two contracts, has several rows. The one that lasts longest counts.
  function takeLongestRow() {
    const cell = (name, row) => dataset.get(name)?.get(row) ?? null;
    const lastsUntil = (row) => cell("row_end", row)?.getTime() ?? (cell("row_active", row) === false ? -Infinity : Infinity);
    const goesOn = (row) => cell("row_active", row) !== false && lastsUntil(row) >= Date.now() - 86400000;
    const rows = dataset.row_id?.length ?? 1;
    let best = 0;
    for (let row = 1; row < rows; row++) {
      if (goesOn(row) === goesOn(best) ? lastsUntil(row) > lastsUntil(best) : goesOn(row)) best = row;
    }
    dataset.start = cell("row_start", best);
    dataset.end = cell("row_end", best);
    dataset.active = cell("row_active", best);
    if (rows > 1) dataset.addEvent("several rows", `${rows} rows have this employee number. The one that lasts longest counts.`);
  }
start: file
components:
  - id: file
    type: csv_source
    name: The HR file
    path: "{config.input}"
    attributes:
      - {name: id, column: Employee number}
      - {name: given_name, column: First name}
      - {name: surname, column: Last name}
      - {name: mail, column: Email}
      - {name: row_start, column: Start date, type: Date}
      - {name: row_end, column: End date, type: Date}
      - {name: status, column: Status}
      - {name: manager, column: Manager number}
      - {name: department, column: Department}
    # Of a person's rows, the newest gives the name, the department and the manager.
    sort: [{attribute: row_start, descending: true}]

  # It declares every attribute, so that the rest of the line works whichever columns the file has.
  - id: read
    type: update
    name: Read the status and the name
    actions: [{action: duplicate, attribute: id, new_name: row_id}]
    function: readRow
    attributes:
      - {name: given_name}
      - {name: surname}
      - {name: display_name}
      - {name: mail}
      - {name: login}
      - {name: title}
      - {name: manager}
      - {name: department}
      - {name: status}
      - {name: row_start, type: Date}
      - {name: row_end, type: Date}
      - {name: row_active, type: Boolean}

  - id: by_person
    type: group
    name: One record for each person
    criterion: "{dataset.id}"
    sorted: false
    aggregate: [row_id, row_start, row_end, row_active]
  - id: longest
    type: update
    name: Take the row that lasts longest
    function: takeLongestRow
    attributes: [{name: start, type: Date}, {name: end, type: Date}, {name: active, type: Boolean}]
  - id: people
    type: ledger_target
    name: People
    concept: identity
    fields:
      id: id
      given_name: given_name
      surname: surname
      mail: mail
      start: start
      end: end
      active: active
      manager: manager
      organisation: department
    extra: [display_name, login, title]

  - {id: by_department, type: group, name: One record for each department, criterion: "{dataset.department}", sorted: false}
  - {id: departments, type: ledger_target, name: Departments, concept: organisation, fields: {id: department, name: department}}
transitions:
  - {from: file, to: read}
  - {from: read, to: by_person}
  - {from: by_person, to: longest}
  - {from: longest, to: people}
  - {from: people, to: by_department, condition: "!dataset.isEmpty('department')", label: Has a department}
  - {from: by_department, to: departments}
