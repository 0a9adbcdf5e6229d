import shutil
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from cases.documents import cases_yaml, parse_case
from cases.saving import stored_cases
from lines.models import Line
from lines.starters.catalogue import starters
from tests.cases.support import ADA, CLERKS_COUNT, LINE, STRICTER, case_of, night, publish

pytestmark = pytest.mark.django_db
EXAMPLES = Path(__file__).parents[2] / "examples"


def command(*arguments):
    printed = StringIO()
    try:
        call_command(*map(str, arguments), stdout=printed)
    except SystemExit as end:
        return end.code, printed.getvalue()
    return 0, printed.getvalue()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "lines"
    folder.mkdir()
    (folder / "staff.yaml").write_text(LINE)
    off = case_of(night(ADA, held=True), name="Later <\x01>", off=True)
    (folder / "staff.cases.yaml").write_text(cases_yaml("staff", [parse_case(CLERKS_COUNT), off]))
    return folder


def test_the_examples_pass_their_cases_on_an_empty_installation():
    code, printed = command("test_line", EXAMPLES)
    assert (code, printed.splitlines()[-1]) == (0, "8 cases passed, 0 failed.")
    assert not Line.objects.exists()


def test_every_starter_has_cases_and_passes_them_under_another_id(tmp_path):
    for starter in starters():
        for suffix, flags in ((".yaml", []), (".cases.yaml", ["--cases"])):
            text = command("starter", starter.name, "--id", f"my-{starter.name}", *flags)[1]
            (tmp_path / f"{starter.name}{suffix}").write_text(text)
    code, printed = command("test_line", tmp_path)
    assert code == 0, printed
    assert all(f"passed  my-{starter.name}:" in printed for starter in starters())


def test_a_failure_has_its_exit_code_and_its_junit_entry(folder, tmp_path):
    assert command("test_line", *folder.iterdir())[1].endswith("1 case passed, 0 failed, and 1 switched off.\n")
    (folder / "staff.yaml").write_text(STRICTER)
    code, printed = command("test_line", folder / "staff.yaml", "--junit", tmp_path / "out/junit.xml")
    assert code == 3
    assert 'FAILED  staff: Clerks count\n          New at "diff": {id: "2"} is missing.' in printed
    [suite] = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert suite.attrib == {"name": "staff", "tests": "2", "failures": "1", "errors": "0", "skipped": "1"}
    assert suite.find("testcase/failure").get("message") == 'New at "diff": {id: "2"} is missing.'


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("staff.cases.yaml", None, "has no cases"),
        ("staff.cases.yaml", "format: 1\nline: staff\ncases: []", "No case was run"),
        ("staff.cases.yaml", "format: 1\nline: other\ncases: []", 'its cases are for "other"'),
        ("staff.cases.yaml", "format: 1\nline: staff\ncases:\n  - name: A", "staff.cases.yaml: Line 4, cases #1"),
        ("staff.yaml", LINE.replace("csv_source", "cvs"), 'staff.yaml: Line 6, component "hr"'),
    ],
    ids=range(5),
)
def test_nothing_tested_is_an_error(folder, name, text, told):
    (folder / name).write_text(text) if text else (folder / name).unlink()
    with pytest.raises(CommandError, match=told):
        command("test_line", folder / "staff.yaml")


def test_an_error_is_in_the_junit_file_too(tmp_path):
    with pytest.raises(CommandError, match="has no file whose name ends"):
        command("test_line", tmp_path, "--junit", tmp_path / "junit.xml")
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite/testcase/error") is not None


def test_a_called_line_comes_from_the_folder_before_the_installation(tmp_path):
    copy = shutil.copytree(EXAMPLES, tmp_path / "examples")
    command("import_line", copy / "mail-address.yaml")
    called = copy / "mail-address.yaml"
    called.write_text(called.read_text("utf-8").replace('" ", "."', '" ", "_"'), "utf-8")
    code, printed = command("test_line", copy / "new-mailboxes.yaml")
    assert code == 3
    assert 'mail is "farid_okonta@staff.example.org"' in printed
    called.write_text("{{{")
    assert "mail-address.yaml" in command("test_line", copy / "new-mailboxes.yaml")[1]
    called.unlink()
    assert command("test_line", copy / "new-mailboxes.yaml")[0] == 0


def test_stored_cases_go_out_as_they_came_and_keep_a_line_from_being_published(folder):
    line = publish()
    for _ in range(2):
        command("import_cases", folder / "staff.cases.yaml")
    assert len(stored_cases("staff")) == 2
    assert command("export_cases", "staff")[1] == (folder / "staff.cases.yaml").read_text()
    assert command("test_line", "staff")[0] == 0
    (folder / "staff.yaml").write_text(STRICTER)
    for name in ("import_line", "run_line"):
        with pytest.raises(CommandError, match=r'not published: it fails 1 case.\n"Clerks count": New at'):
            command(name, folder / "staff.yaml")
    assert line.revisions.count() == 1
