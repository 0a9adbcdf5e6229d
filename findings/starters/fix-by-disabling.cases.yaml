format: 1
line: fix-by-disabling
cases:
  - name: An account of another silo is passed by
    variables: {silo: staff}
    nights:
      - inputs:
          findings:
            records: [{finding: 1, silo: staff, id: a1}, {finding: 2, silo: payroll, id: a2}]
        expect:
          outputs: {disable: [{id: a1}]}
          events: [{name: account of another silo, record: {id: a2}}]
