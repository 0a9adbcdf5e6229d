"""Cases for the demo's HR export."""

from cases.documents import parse_cases
from cases.saving import replace_cases
from lines.models import Line

_CASES = b"""
format: 1
line: demo-hr
cases:
  - name: A mover is changed, and a leaver deleted
    nights:
      - inputs:
          hr:
            text: |
              id,department,mail,badges,start_date,end_date
              1,Sales,one@example.org,Lobby|Lab,2020-01-06,
              2,Sales,two@example.org,Lobby,2021-09-13,
      - inputs:
          hr:
            text: |
              id,department,mail,badges,start_date,end_date
              1,Finance,one@example.org,Lab|Lobby,2020-01-06,
        expect:
          changes:
            people: {changed: [{id: 1, department: Finance}], deleted: [{id: 2}]}
  - name: A missing or shared address is an event
    nights:
      - inputs:
          hr:
            text: |
              id,mail,badges,start_date,end_date
              1,desk@example.org,,,
              2,Desk@example.org,,,
              3,,,,
        expect:
          events: [{name: shared mail, record: {id: 2}}, {name: no mail, record: {id: 3}}]
"""


def load() -> None:
    file = parse_cases(_CASES)
    replace_cases(Line.objects.get(pk=file.line), file.cases, None)
