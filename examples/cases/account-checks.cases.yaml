format: 1
line: account-checks
cases:
  - name: Faulty accounts go one way, and sound ones the other
    nights:
      - inputs:
          accounts:
            text: |
              {"users": [
                {"login": "AQuill", "profile": {"mail": "ada@example.org"}, "roles": ["admin", "tmp-audit", "admin"]},
                {"login": "btell", "profile": {"mail": "bruno at example.org"}, "roles": ["user"]},
                {"login": "cmarsh", "profile": {"mail": "chloe@example.org"}, "roles": ["tmp-audit"]}
              ]}
        expect:
          outputs:
            sound: [{login: aquill, roles: [admin]}]
            faulty: [{login: btell}, {login: cmarsh}]
          events:
            - {name: bad mail, record: {login: btell}}
            - {name: no role, record: {login: cmarsh}}
