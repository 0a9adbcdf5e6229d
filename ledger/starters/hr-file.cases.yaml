format: 1
line: hr-file
cases:
  - name: Someone who came back has not left
    nights:
      - inputs:
          file:
            text: |
              Employee number,First name,Last name,Email,Start date,End date,Status,Manager number,Department
              1001,Ada,Quill,,2015-03-01,2018-06-30,Left,,Sales
              1001,Ada,Quill,,2021-09-01,,Active,,Finance
              1002,Bruno,Tell,,2019-01-07,2023-11-30,Resigned,1001,Finance
        expect:
          changes:
            people:
              new:
                - {id: 1001, active: true, end: "", organisation: Finance}
                - {id: 1002, active: false, end: 2023-11-30}
          events: [{name: several rows, record: {id: 1001}}]
  - name: A new status word fails the run
    nights:
      - inputs:
          file:
            text: |
              Employee number,First name,Last name,Email,Start date,End date,Status,Manager number,Department
              1001,Ada,Quill,,2015-03-01,,Garden leave,,Sales
        expect: {error: The status "Garden leave" is new}
