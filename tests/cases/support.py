import yaml

from cases.documents import parse_case
from cases.testing import run_here
from lines.components.document import LineFile
from lines.runs.publishing import import_line

LINE = """
format: 1
id: staff
start: hr
components:
  - {id: hr, type: csv_source, path: hr.csv, attributes: [{name: start, type: Date, format: dd/MM/yyyy}]}
  - {id: checks, type: validation, mandatory: [{attribute: title, event: no title}]}
  - {id: diff, type: data_filter, unique: [id]}
  - {id: leavers, type: file_target, path: leavers.csv}
transitions:
  - {from: hr, to: checks}
  - {from: checks, to: diff, condition: "dataset.title?.get() !== 'Intern'"}
  - {from: diff, to: leavers, carries: deleted}
"""
STRICTER = LINE.replace("'Intern'", "'Clerk'")
ADA, BOB, CY = (
    {"id": "1", "title": "Manager", "start": "31/12/2020"},
    {"id": "2", "title": "Clerk", "start": ""},
    {"id": "3", "title": "", "start": ""},
)


def night(*rows, **expect):
    return {"inputs": {"hr": {"rows": list(rows)}}, "expect": expect}


def text_of(*nights, name="A case", **settings):
    return yaml.safe_dump({"name": name, "nights": list(nights), **settings}, sort_keys=False)


def case_of(*nights, **settings):
    return parse_case(text_of(*nights, **settings))


CLERKS_COUNT = text_of(night(ADA, BOB, changes={"diff": {"new": [{"id": "1"}, {"id": "2"}]}}), name="Clerks count")


def definition(text=LINE):
    return LineFile.parse(text.encode()).definition()


def differences(*nights, line=LINE, **settings):
    [result] = run_here(definition(line), [case_of(*nights, **settings)])
    assert result.state == ("failed" if result.differences else "passed")
    return result.differences


def publish(text=LINE):
    return import_line(LineFile.parse(text.encode()), None).line
