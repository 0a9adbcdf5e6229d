format: 1
line: new-mailboxes
cases:
  - name: Only a joiner gets a mailbox
    nights:
      - inputs:
          joiners/hr:
            rows: [{id: 1, name: Ada Quill, title: Manager, department: FIN, start: 2019-03-01}]
      - inputs:
          joiners/hr:
            rows:
              - {id: 1, name: Ada Quill, title: Director, department: FIN, start: 2019-03-01}
              - {id: 2, name: Farid Okonta, title: Analyst, department: FIN, start: 2024-06-11}
        expect:
          outputs: {mail: [{id: 2, mail: farid.okonta@staff.example.org}]}
