format: 1
id: mail-address
name: Mail address from a name
description: A filter for other lines, which call it with their records. It does not run by itself.
variables: {domain: example.org}
script: |
  function mailbox(name) {
    return name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll(" ", ".");
  }
start: records
end: address
components:
  - {id: records, type: input_source}
  - id: address
    type: update
    actions:
      - {action: add, attribute: mail, value: "{mailbox(dataset.name.get())}@{config.domain}"}
transitions:
  - {from: records, to: address}
