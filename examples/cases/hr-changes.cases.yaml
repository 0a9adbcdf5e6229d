format: 1
line: hr-changes
cases:
  - name: A joiner, a mover and a leaver
    nights:
      - inputs:
          hr:
            text: |
              id,name,title,department,start
              1,Ada Quill,Manager,FIN,2019-03-01
              2,Bruno Tell,Accountant,FIN,2021-09-13
              3,Chloé Marsh,Engineer,ENG,2020-01-06
      - inputs:
          hr:
            text: |
              id,name,title,department,start
              1,Ada Quill,Manager,FIN,2019-03-01
              3,Chloé Marsh,Manager,ENG,2020-01-06
              4,Farid Okonta,Analyst,FIN,2024-06-11
        expect:
          changes:
            diff:
              new: [{id: 4}]
              changed: [{id: 3, title: Manager}]
              deleted: [{id: 2}]
          outputs:
            leavers: [{id: 2, name: Bruno Tell}]
  - name: A new name is no change
    nights:
      - inputs:
          hr:
            rows: [{id: 1, name: Ada Quill, title: Manager, department: FIN, start: 2019-03-01}]
      - inputs:
          hr:
            rows: [{id: 1, name: Ada Marsh, title: Manager, department: FIN, start: 2019-03-01}]
        expect:
          changes: {diff: {}}
  - name: An export with only its header deletes nobody
    nights:
      - inputs:
          hr:
            rows: [{id: 1, name: Ada Quill, title: Manager, department: FIN, start: 2019-03-01}]
      - inputs:
          hr: {text: "id,name,title,department,start\n"}
        expect:
          outputs: {leavers: []}
          events: [{name: empty input}]
