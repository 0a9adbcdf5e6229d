"""The cases of a line that calls others, in a set-up."""

import pytest

from tests.configuration.support import TIDY, another_installation, apply, command, edit, export, publish, put, refused

CALLER = """
format: 1
id: caller
start: hr
components: [{id: hr, type: csv_source, path: hr.csv}, {id: call, type: line_call, line: tidy}]
transitions: [{from: hr, to: call}]
"""
CASES = """
format: 1
line: caller
cases:
  - name: Everyone is in Lyon
    nights:
      - inputs: {hr: {rows: [{id: "1"}]}}
        expect: {outputs: {call: [{id: "1", site: Lyon}]}}
"""
IN_LYON, IN_OSLO = (TIDY.replace("PLACE", place) for place in ("Lyon", "Oslo"))
BETWEEN = """
format: 1
id: between
start: records
end: call
components: [{id: records, type: input_source}, {id: call, type: line_call, line: tidy}]
transitions: [{from: records, to: call}]
"""


def test_a_change_to_a_called_line_must_pass_the_cases_of_its_callers(folder):
    caller = CALLER.replace("line: tidy", "line: between")
    for name, text in {"tidy": IN_LYON, "between": BETWEEN, "caller": caller, "caller.cases": CASES}.items():
        put(folder, f"lines/{name}.yaml", text)
    apply(folder)
    put(folder, "lines/tidy.yaml", IN_OSLO)
    said = refused(folder)
    assert 'With the change to tidy, the line "caller" fails 1 case.' in said
    assert 'site is "Oslo", not "Lyon"' in said
    edit(folder / "lines/caller.cases.yaml", "site: Lyon", "site: Oslo")
    apply(folder)


def test_an_export_with_a_pinned_revision_is_tested_on_an_empty_installation(folder):
    with another_installation():
        pinned = publish(IN_LYON).hash
        publish(IN_OSLO)
        publish(CALLER.replace("line: tidy", f'line: tidy, revision: "{pinned}"'))
        export(folder)
    put(folder, "lines/caller.cases.yaml", CASES)
    assert command("test_line", folder / "lines") == (
        0,
        "passed  caller: Everyone is in Lyon\n1 case passed, 0 failed.\n",
    )


@pytest.mark.parametrize("cases", ["lines/hr/caller.cases.yaml", "lines/tests/everyone.cases.yml"])
def test_a_called_line_in_another_subfolder_is_tested_in_place_of_the_published_one(folder, cases):
    files = {"collectorweb.yaml": "format: 1", "lines/shared/tidy.yaml": IN_LYON, "lines/hr/caller.yaml": CALLER}
    for place, text in (files | {cases: CASES}).items():
        put(folder, place, text)
    apply(folder)
    put(folder, "lines/shared/tidy.yaml", IN_OSLO)
    code, said = command("test_line", folder / "lines")
    assert (code, 'site is "Oslo", not "Lyon"' in said) == (3, True)
