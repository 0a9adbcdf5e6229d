format: 1
id: orphan-accounts
name: Orphan accounts
description: Reconciles HR with the directory in both directions, and writes the accounts that belong to nobody in HR.
start: hr
end: no-account
components:
  - {id: hr, type: csv_source, path: hr-monday.csv}
  - id: accounts
    type: ldif_source
    path: directory.ldif
    query: SELECT uid, cn, employeenumber FROM dataset WHERE uid IS NOT NULL
  - id: match
    type: join
    secondary: accounts
    keys: [{main: id, secondary: employeenumber}]
    attributes: [{from: uid, to: login}]
  - {id: no-account, type: route}
  - {id: orphans, type: file_target, path: out/orphans.csv}
transitions:
  - {from: hr, to: match}
  - {from: accounts, to: match}
  - {from: match, to: no-account, condition: dataset.isEmpty("login"), label: No account}
  - {from: match, to: orphans, carries: unmatched}
