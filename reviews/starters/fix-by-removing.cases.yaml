format: 1
line: fix-by-removing
cases:
  - name: Only access through this directory's groups is removed
    variables: {silo: staff}
    nights:
      - inputs:
          findings:
            records:
              - {finding: 1, silo: staff, id: a1, groups_to_leave: '["g1"]'}
              - {finding: 2, silo: staff, id: a2, groups_to_leave: "[]"}
              - {finding: 3, silo: payroll, id: a3, groups_to_leave: '["g2"]'}
        expect:
          outputs:
            remove: [{id: a1}]
            elsewhere: [{id: a2}, {id: a3}]
