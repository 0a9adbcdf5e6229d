import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lines.models import BaseSnapshot, Line, Run
from tests.lines.views.support import HR_LINE, MONDAY, TUESDAY

ONE_OF_EACH = {"diff": {"new": 1, "changed": 1, "deleted": 1, "unchanged": 1}}


def test_the_second_night_is_compared_with_the_first(manage, folder):
    first = manage("run_line hr.yaml")
    assert (first.code, first.errors) == (0, "")
    assert "diff: 3 new, 0 changed, 0 deleted, 0 unchanged" in first.text
    (folder / "hr.csv").write_bytes(TUESDAY)
    summary = {"status": "succeeded", "error": None, "records": 3, "events": {}, "changes": ONE_OF_EACH}
    assert json.loads(manage("run_line hr.yaml --json").text) == {"run": Run.objects.first().pk, **summary}
    assert Line.objects.get().revisions.count() == 1


def test_a_dry_run_gives_its_records_and_changes_nothing(manage, folder):
    (folder / "hr.yaml").write_text(HR_LINE + "end: diff\n")
    assert manage("run_line hr.yaml --dry-run --output out.jsonl").code == 0
    assert json.loads((folder / "out.jsonl").read_text().splitlines()[2]) == {"id": "3", "name": "Cy"}
    assert (Line.objects.get().published, BaseSnapshot.objects.count()) == (None, 0)


def test_an_empty_output_is_explained_when_the_line_has_no_ending_point(manage, folder):
    outcome = manage("run_line hr.yaml --output out.jsonl")
    assert (outcome.code, (folder / "out.jsonl").read_text()) == (0, "")
    assert "no ending point" in outcome.errors


def test_a_held_run_exits_with_3_until_it_is_forced(manage, folder):
    manage("run_line hr.yaml")
    (folder / "hr.csv").write_text("id,name\n9,Zed\n")
    held = manage("run_line hr.yaml")
    assert (held.code, BaseSnapshot.objects.get().snapshot.records) == (3, 3)
    assert "--force" in held.text
    assert (manage("run_line hr.yaml --force").code, BaseSnapshot.objects.get().snapshot.records) == (0, 1)


def test_a_delivery_that_fails_exits_with_4(manage, folder):
    target = "  - {id: out, type: file_target, path: out.csv}\ntransitions:\n  - {from: diff, to: out}"
    (folder / "hr.yaml").write_text(HR_LINE.replace("transitions:", target))
    (folder / "out.csv").mkdir()
    outcome = manage("run_line hr.yaml")
    assert outcome.code == 4
    assert "The run committed, but" in outcome.errors


def test_variables_and_the_time_are_recorded(manage):
    assert manage("run_line hr.yaml --set site=a=b --as-of 2024-04-03").code == 0
    run = Run.objects.get()
    assert (run.variables, run.as_of.isoformat()) == ({"site": "a=b"}, "2024-04-03T00:00:00+00:00")


SCRIPT_ERROR = HR_LINE.replace("to: diff}", "to: diff, condition: 'dataset.mail.get() > 1'}").encode()


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        ("nope.yaml", {}, "nope.yaml cannot be read"),
        ("hrr", {}, 'There is no line "hrr". Did you mean "hr"?'),
        ("hr", {}, 'There is no file "hr.csv"'),
        ("hr.yaml --set site", {}, "--set takes NAME=VALUE"),
        ("hr.yaml --set sit=x", {}, 'has no variable "sit"'),
        ("hr.yaml --as-of soon", {}, "--as-of takes a date"),
        ("hr.yaml --output nowhere/out.jsonl", {}, "out.jsonl"),
        ("hr.yaml", {"hr.yaml": b"id: [hr"}, "Line 1: This is not valid YAML"),
        ("hr.yaml", {"hr.yaml": HR_LINE.replace("unique", "uniq").encode()}, 'Did you mean "unique"?'),
        ("hr.yaml", {"hr.yaml": SCRIPT_ERROR}, "hr.csv, line 2"),
        ("hr.yaml", {"hr.csv": MONDAY + b"4,Di,x\n"}, "hr.csv, line 5: 3 cells"),
        ("hr.yaml", {"hr.csv": b"ident,name\n1,Ada\n"}, 'There is no attribute "id"'),
        ("hr.yaml", {"hr.csv": b"id,name\n1,Zo\xe9\n"}, "not in the encoding utf-8"),
    ],
)
def test_bad_input_exits_with_1_says_why_and_moves_no_base(manage, folder, arguments, files, message):
    manage("run_line hr.yaml")
    base = BaseSnapshot.objects.get().snapshot
    for name, content in files.items():
        (folder / name).write_bytes(content)
    plain, as_json = manage(f"run_line {arguments}"), manage(f"run_line {arguments} --json")
    summary = json.loads(as_json.text)
    assert (plain.code, as_json.code, summary["status"]) == (1, 1, "failed")
    assert message in plain.errors
    assert message in summary["error"]
    assert BaseSnapshot.objects.get().snapshot == base


@pytest.mark.parametrize("argument", ["hr", "hr.yaml"])
def test_an_archived_line_does_not_run(manage, argument):
    manage("import_line hr.yaml")
    Line.objects.update(archived=True)
    outcome = manage(f"run_line {argument}")
    assert (outcome.code, Run.objects.count()) == (1, 0)
    assert "is archived" in outcome.errors


def test_the_first_command_makes_the_data_folder_and_prints_only_json(folder, tmp_path):
    environment = os.environ | {"COLLECTOR_HOME": str(tmp_path / "new" / "home")}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    command = [sys.executable, Path(__file__).parents[3] / "manage.py", "run_line", "hr.yaml", "--json"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["changes"]["diff"]["new"] == 3
