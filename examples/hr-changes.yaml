format: 1
id: hr-changes
name: Joiners, movers and leavers
description: Run it once, then again with the variable input set to hr-tuesday.csv.
variables: {input: hr-monday.csv}
start: hr
end: done
components:
  - id: hr
    type: csv_source
    path: "{config.input}"
    attributes:
      - {name: start, type: Date}
  - {id: diff, type: data_filter, unique: [id], watched: [title, department], carried: [name], annotate: true}
  - {id: done, type: route, name: Joiners and movers}
  - {id: leavers, type: file_target, path: out/leavers.csv, columns: [{attribute: id}, {attribute: name}]}
transitions:
  - {from: hr, to: diff}
  - {from: diff, to: done, carries: new_or_changed}
  - {from: diff, to: leavers, carries: deleted}
