format: 1
line: current-contracts
cases:
  - name: A contract lasts through its last day
    nights:
      - as_of: 2023-04-30T23:00
        inputs:
          hr:
            rows: [{id: 4, name: Dev Ashgrove}]
          contracts:
            rows: [{employee: 4, kind: Fixed term, from: 02/05/2022, until: 30/04/2023}]
        expect:
          outputs: {contract: [{id: 4, contract: Fixed term}]}
          events: []
      - as_of: 2023-05-01T00:30
        expect:
          outputs: {contract: [{id: 4, contract: ""}]}
          events: [{name: no contract}]
