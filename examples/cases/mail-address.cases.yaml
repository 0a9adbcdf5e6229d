format: 1
line: mail-address
cases:
  - name: Accents are left out
    variables: {domain: example.com}
    nights:
      - inputs:
          records:
            records: [{name: Chloé Marsh}]
        expect:
          outputs: {address: [{mail: chloe.marsh@example.com}]}
