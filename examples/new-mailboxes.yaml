format: 1
id: new-mailboxes
name: New mailboxes
description: Takes the joiners from the line hr-changes, and has the line mail-address name their mailboxes. Import both first.
variables: {input: hr-monday.csv}
start: joiners
end: mail
components:
  - id: joiners
    type: line_source
    line: hr-changes
    variables: {input: "{config.input}"}
    query: SELECT id, name FROM dataset WHERE change = 'new'
  - {id: mail, type: line_call, line: mail-address, variables: {domain: staff.example.org}}
transitions:
  - {from: joiners, to: mail}
