format: 1
id: nightly
variables: {export: first.csv}
start: staff
components:
  - {id: staff, type: csv_source, path: "{config.export}"}
  - id: derive
    type: update
    actions:
      - {action: add, attribute: login, value: "{(dataset.given.get() + '.' + dataset.family.get()).toLowerCase()}"}
      - {action: to_date, attribute: started, new_name: started_on, format: dd/MM/yyyy}
      - {action: default, attribute: contract, value: unknown}
  - {id: teams, type: csv_source, path: teams.csv}
  - id: team
    type: join
    secondary: teams
    keys: [{main: team, secondary: key}]
    attributes: [{from: label, to: team_label}]
  - id: rules
    type: validation
    mandatory: [{attribute: mail}]
    syntax: [{attribute: number, pattern: "^[0-9]{8}$"}]
    unique: [{attributes: [number]}]
  - {id: compare, type: data_filter, unique: [number], watched: [login, mail, team_label, job, started_on, contract]}
transitions:
  - {from: staff, to: derive}
  - {from: derive, to: team}
  - {from: teams, to: team}
  - {from: team, to: rules}
  - {from: rules, to: compare}
