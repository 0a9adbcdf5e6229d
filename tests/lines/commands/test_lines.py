"""import_line, export_line, check_line and clear_base."""

import json

import pytest

from lines.models import BaseSnapshot, Line
from tests.lines.views.support import HR_LINE, TUESDAY

CALLER = """\
format: 1
id: caller
start: people
components:
  - {id: people, type: line_source, line: hr}
"""
TWO_FILTERS = HR_LINE.replace(
    "transitions:", "  - {id: names, type: data_filter, unique: [name]}\ntransitions:\n  - {from: people, to: names}"
)


def test_an_export_is_canonical(manage, folder):
    (folder / "hr.yaml").write_text(HR_LINE.replace("Paris", "Zoé, country: NO, code: 0123"), encoding="utf-8")
    assert 'Published "hr" as revision 1' in manage("import_line hr.yaml").text
    exported = manage("export_line hr").output
    (folder / "hr.yaml").write_bytes(exported)
    assert 'Published "hr" as revision 1' in manage("import_line hr.yaml").text
    assert manage("export_line hr").output == exported
    assert Line.objects.get().published.document["variables"] == {"site": "Zoé", "country": "NO", "code": "0123"}


def test_lines_that_call_each_other_come_in_any_order(manage, folder):
    (folder / "hr.yaml").write_text(HR_LINE + "end: diff\n")
    (folder / "caller.yaml").write_text(CALLER)
    assert 'There is no line "hr"' in manage("import_line caller.yaml").errors
    assert manage("import_line caller.yaml hr.yaml").code == 0
    assert Line.objects.filter(published__isnull=False).count() == 2


def test_a_wrong_file_is_named_and_the_others_are_imported(manage, folder):
    (folder / "wrong.yaml").write_text(HR_LINE.replace("id: hr", "id: wrong").replace("start: people", "start: diff"))
    outcome = manage("import_line wrong.yaml hr.yaml nope.yaml .")
    assert outcome.code == 1
    assert "wrong.yaml: Line 5, start: " in outcome.errors
    assert "nope.yaml: It cannot be read" in outcome.errors
    assert [line.id for line in Line.objects.all()] == ["hr"]


def test_a_base_is_exported_and_imported(manage, folder):
    manage("run_line hr.yaml")
    (folder / "hr.zip").write_bytes(manage("export_line hr --with-base").output)
    manage("clear_base hr")
    assert (manage("import_line hr.zip").code, BaseSnapshot.objects.count()) == (0, 0)
    assert manage("import_line hr.yaml --with-base").code == 1
    assert manage("import_line hr.zip --with-base").code == 0
    (folder / "hr.csv").write_bytes(TUESDAY)
    assert json.loads(manage("run_line hr.yaml --json").text)["changes"]["diff"]["deleted"] == 1


def test_a_check_stores_nothing_and_passes_with_warnings(manage, folder):
    assert manage("check_line hr.yaml").text == "The line has no errors, and 0 warnings.\n"
    (folder / "hr.csv").write_text("ident,name\n")
    outcome = manage("check_line hr.yaml")
    assert (outcome.code, Line.objects.count()) == (0, 0)
    assert 'Warning: Line 8, component "diff", unique' in outcome.text


def test_a_check_gives_every_error_with_its_line(manage, folder):
    (folder / "hr.yaml").write_text(HR_LINE.replace("hr.csv", "hr.csv, skip: x") + "time_zone: Paris\n")
    outcome = manage("check_line hr.yaml")
    assert outcome.code == 1
    assert "Error: Line 11, time_zone" in outcome.text
    assert 'Error: Line 7, component "people", skip: This must be a whole number.' in outcome.text
    assert "2 errors" in outcome.errors


def test_a_check_by_id_is_of_the_draft_with_this_servers_variables(manage, folder):
    (folder / "hr.yaml").write_text(HR_LINE.replace("hr.csv", '"{config.site}.csv"'))
    manage("import_line hr.yaml")
    Line.objects.update(server_variables={"site": "Oslo", "gone": "x"})
    assert 'There is no file "Oslo.csv"' in manage("check_line hr").text
    line = Line.objects.get()
    line.replace_draft(line.draft() | {"start": "nobody"})
    assert manage("check_line hr").code == 1


def test_bases_are_cleared_one_by_one_or_all(manage, folder):
    (folder / "hr.yaml").write_text(TWO_FILTERS)
    manage("run_line hr.yaml")
    wrong = manage("clear_base hr dif")
    assert (wrong.code, BaseSnapshot.objects.count()) == (1, 2)
    assert "The filters that have one are diff, names." in wrong.errors
    assert manage("clear_base hr diff").text == "Cleared 1 base.\n"
    assert BaseSnapshot.objects.get().path == "names"
    assert manage("clear_base hr").text == "Cleared 1 base.\n"
    assert manage("clear_base hr").text == "Cleared 0 bases.\n"


@pytest.mark.parametrize("command", ["export_line", "check_line", "clear_base"])
def test_an_unknown_line_exits_with_1_and_a_missing_argument_with_2(manage, command):
    outcome = manage(f"{command} nope")
    assert (outcome.code, outcome.output) == (1, b"")
    assert 'There is no line "nope"' in outcome.errors
    assert manage(command).code == 2
