format: 1
line: okta
cases:
  - name: A suspended user is disabled, and one who is locked out is not
    nights:
      - inputs:
          users:
            rows:
              - {id: u1, status: SUSPENDED, profile_login: ada@example.org}
              - {id: u2, status: LOCKED_OUT, profile_login: bruno@example.org}
          group_list:
            rows: [{id: g1, profile_name: Payroll}]
          member_list:
            rows: [{id: u2, okta-groups_id: g1}]
        expect:
          changes:
            accounts: {new: [{id: u1, disabled: true}, {id: u2, disabled: false}]}
            members: {new: [{group: g1, member: u2}]}
