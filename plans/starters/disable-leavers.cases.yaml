format: 1
line: disable-leavers
cases:
  - name: Only this silo's accounts are disabled, and only while the ledger is fresh
    variables: {silo: staff, most_days_old: 3}
    nights:
      - inputs:
          ask:
            attributes: [{name: with_owner, type: Number}, {name: days_old, type: Number}]
            records:
              - {silo: payroll, id: p1, with_owner: 5, oldest_load: hr, days_old: 3}
              - {silo: staff, id: a1, with_owner: 5, oldest_load: hr, days_old: 3}
        expect:
          outputs: {disable: [{id: a1}]}
      - inputs:
          ask:
            attributes: [{name: with_owner, type: Number}, {name: days_old, type: Number}]
            records: [{silo: staff, id: a1, with_owner: 5, oldest_load: hr, days_old: 4}]
        expect: {error: The ledger is stale}
