import json

from tests.collectorweb.forms.submitting import submitted
from tests.lines.views.support import file

HR_LINE = """\
format: 1
id: hr
name: People
variables: {site: Paris}
script: |
  function shout() { dataset.name = dataset.name.get().toUpperCase(); }
start: people
end: done
components:
  - id: people
    type: csv_source
    path: hr.csv
    attributes: [{name: roles, multivalued: true, separator: "|"}]
  - id: tidy
    type: update
    actions:
      - {action: add, attribute: site, value: "{config.site}"}
      - {action: rename, attribute: site, new_name: place}
  - {id: diff, type: data_filter, unique: [id]}
  - {id: done, type: route}
  - {id: leavers, type: file_target, path: leavers.csv}
transitions:
  - {from: people, to: tidy}
  - {from: tidy, to: diff}
  - {from: diff, to: done, carries: new_or_changed, condition: "dataset.id != '4'"}
  - {from: diff, to: leavers, carries: deleted}
"""
MONDAY = b"id,name,roles\n1,Ada,a|b\n2,Bob,b\n3,Cy,\n"
TUESDAY = b"id,name,roles\n1,Ada,a|b\n2,Robert,b\n4,Di,\n"

ORPHANS_LINE = """\
format: 1
id: orphans
start: people
components:
  - {id: people, type: csv_source, path: hr.csv}
  - {id: accounts, type: csv_source, path: accounts.csv}
  - {id: match, type: join, secondary: accounts, keys: [{main: id, secondary: owner}], attributes: [{from: login}]}
  - {id: staff, type: route}
  - {id: orphans, type: file_target, path: orphans.csv}
transitions:
  - {from: people, to: match}
  - {from: accounts, to: match}
  - {from: match, to: staff}
  - {from: match, to: orphans, carries: unmatched}
"""
ACCOUNTS = b"owner,login\n1,ada\n9,ghost\n3,cy\n"


class Desk:
    """An open editor: asks what the page's scripts ask, for the version that it last saw."""

    def __init__(self, client, line):
        self.client, self.line = client, line
        self.url = f"/lines/{line.id}/edit/"
        self.state = client.get(self.url).context["state"]

    def post(self, action, **fields):
        answer = self.client.post(f"{self.url}{action}/", {"version": self.state["version"], **fields}).json()
        self.state = answer.get("state", self.state)
        self.line.refresh_from_db()
        return answer

    def do(self, name, **operation):
        return self.post("change", operation=json.dumps({"do": name, **operation}))

    def connect(self, origin, to, **more):
        return self.do("connect", **{"from": origin, "to": to}, **more)

    def form(self, subject):
        return self.client.get(f"{self.url}form/", {"subject": subject}).content.decode()

    def save(self, subject, /, **changes):
        return self.post("save", subject=subject, **dict(submitted(self.form(subject), **changes).lists()))

    def upload(self, name, content, **fields):
        return self.post("upload", file=file(name, content), **fields)

    def component(self, name):
        return next(item for item in self.line.draft()["components"] if item["id"] == name)

    @property
    def ways(self):
        return [(item["from"], item["to"]) for item in self.line.draft()["transitions"]]
