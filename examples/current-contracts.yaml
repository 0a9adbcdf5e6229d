format: 1
id: current-contracts
name: Current contracts
description: Gives each employee the contract that is in force on the run's as-of date.
time_zone: Europe/Paris
start: hr
end: contract
components:
  - {id: hr, type: csv_source, path: hr-monday.csv, query: "SELECT id, name FROM dataset"}
  - id: contracts
    type: xml_source
    path: contracts.xml
    record_path: /contracts/contract
    attributes:
      - {name: from, type: Date, format: dd/MM/yyyy}
      - {name: until, type: Date, format: dd/MM/yyyy}
  - id: contract
    type: join
    secondary: contracts
    keys: [{main: id, secondary: employee}]
    window: {start: from, end: until, end_offset_days: 1, local: true}
    attributes: [{from: kind, to: contract}]
    none_event: no contract
transitions:
  - {from: hr, to: contract}
  - {from: contracts, to: contract}
