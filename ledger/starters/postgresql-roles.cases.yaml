format: 1
line: postgresql-roles
cases:
  - name: A role's attribute is a right
    nights:
      - inputs:
          roles:
            rows:
              - {name: aquill, account_id: 101, disabled: false}
              - {name: admins, group_id: 201, members: 101, holders: 201, powers: SUPERUSER CREATEDB}
        expect:
          changes:
            members: {new: [{group: 201, member: 101}]}
            rights: {new: [{permission: SUPERUSER, holder: 201}, {permission: CREATEDB, holder: 201}]}
