format: 1
line: application-export
cases:
  - name: An account is disabled only if all its rows say so
    nights:
      - inputs:
          file:
            text: |
              User ID,Login,Name,Email,Status,Last login,Roles
              1,aquill,Ada Quill,,Disabled,,Approver
              1,aquill,Ada Quill,,Active,,Clerk; Reader
              2,btell,Bruno Tell,,Disabled,,
        expect:
          changes:
            accounts: {new: [{id: 1, disabled: false}, {id: 2, disabled: true}]}
            rights:
              new: [{permission: Approver, holder: 1}, {permission: Clerk, holder: 1}, {permission: Reader, holder: 1}]
