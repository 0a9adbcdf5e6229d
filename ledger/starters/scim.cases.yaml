format: 1
line: scim
cases:
  - name: The primary address counts, and so does a group that only the user names
    nights:
      - inputs:
          users:
            rows:
              - id: u1
                userName: aquill
                active: true
                emails_value: [home@example.net, ada@example.org]
                emails_primary: [false, true]
                groups_value: [g1]
          group_list:
            rows: [{id: g1, displayName: Payroll}]
        expect:
          changes:
            accounts: {new: [{id: u1, mail: ada@example.org, disabled: false}]}
            members: {new: [{group: g1, member: u1}]}
