format: 1
line: orphan-accounts
cases:
  - name: Both directions
    nights:
      - inputs:
          hr:
            rows: [{id: 1, name: Ada Quill}, {id: 2, name: Bruno Tell}]
          accounts:
            text: |
              dn: uid=aquill,dc=example,dc=org
              uid: aquill
              cn: Ada Quill
              employeeNumber: 1

              dn: uid=gpike,dc=example,dc=org
              uid: gpike
              cn: Greta Pike
              employeeNumber: 9
        expect:
          outputs:
            no-account: [{name: Bruno Tell}]
            orphans: [{uid: gpike}]
