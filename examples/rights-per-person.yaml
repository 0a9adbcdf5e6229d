format: 1
id: rights-per-person
name: Rights per person
description: Gathers the rows of a workbook into one record for each login, and watches the pairs of application and role.
start: rights
end: diff
components:
  - id: rights
    type: excel_source
    path: rights.xlsx
    sheet: Rights
    attributes: [{name: login}, {name: application}, {name: role}]
    sort: [{attribute: login}]
  - {id: person, type: group, criterion: "{dataset.login}", aggregate: [application, role]}
  - {id: diff, type: data_filter, unique: [login]}
transitions:
  - {from: rights, to: person}
  - {from: person, to: diff}
