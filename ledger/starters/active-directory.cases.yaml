format: 1
line: active-directory
cases:
  - name: A disabled account, a listed member and a primary group
    nights:
      - inputs:
          directory:
            rows:
              - {dn: "CN=Ada,DC=example", objectClass: [user], objectGUID: A1, objectSid: S-1-5-21-1-1101, sAMAccountName: aquill, userAccountControl: 512, employeeID: 1001}
              - {dn: "CN=Bruno,DC=example", objectClass: [user], objectGUID: A2, objectSid: S-1-5-21-1-1102, sAMAccountName: btell, userAccountControl: 514, primaryGroupID: 512}
              - {dn: "CN=Payroll,DC=example", objectClass: [group], objectGUID: B1, cn: Payroll, member: ["cn=ada,dc=example"]}
              - {dn: "CN=Domain Admins,DC=example", objectClass: [group], objectGUID: B2, objectSid: S-1-5-21-1-512, cn: Domain Admins}
        expect:
          changes:
            accounts:
              new:
                - {id: a1, login: aquill, disabled: false, identity: 1001}
                - {id: a2, login: btell, disabled: true, identity: ""}
            memberships:
              new: [{group: b1, member: a1}, {group: b2, member: a2}]
