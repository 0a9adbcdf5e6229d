format: 1
line: ldap
cases:
  - name: An account that moves stays the same account
    nights:
      - inputs:
          directory:
            rows:
              - {dn: "uid=aquill,ou=Sales,dc=example", objectClass: [inetOrgPerson], entryUUID: a1, uid: [aquill]}
              - {dn: "cn=payroll,dc=example", objectClass: [groupOfNames], entryUUID: b1, cn: [payroll], member: ["uid=aquill,ou=Sales,dc=example"]}
        expect:
          changes:
            memberships: {new: [{group: b1, member: a1}]}
      - inputs:
          directory:
            rows:
              - {dn: "uid=aquill,ou=Finance,dc=example", objectClass: [inetOrgPerson], entryUUID: a1, uid: [aquill]}
              - {dn: "cn=payroll,dc=example", objectClass: [groupOfNames], entryUUID: b1, cn: [payroll], member: ["uid=aquill,ou=Finance,dc=example"]}
        expect:
          changes:
            accounts: {changed: [{id: a1, dn: "uid=aquill,ou=Finance,dc=example"}]}
            memberships: {}
