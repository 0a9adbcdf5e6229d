import json

import pytest

from lines.models import Line, Revision, Run
from tests.replays.support import MONDAY, STAFF, TUESDAY, edited


@pytest.fixture
def runs(manage, folder):
    (folder / "staff.yaml").write_text(STAFF)
    for night in (MONDAY, TUESDAY):
        (folder / "hr.csv").write_text(night)
        assert manage("run_line staff.yaml").code == 0
    (folder / "hr.csv").unlink()
    return list(Run.objects.order_by("pk").values_list("pk", flat=True))


def test_it_exits_with_0_or_3_and_imports_nothing(manage, folder, home, runs):
    assert manage("run_line staff.yaml").code == 1
    same = manage("replay_line staff.yaml")
    assert (same.code, same.text) == (0, f"Nothing would have been different in run {runs[1]}.\n")

    (folder / "staff.yaml").write_text(edited(STAFF, "to: diff}", "to: diff, condition: \"dataset.id != '2'\"}"))
    assert manage("replay_line staff.yaml").code == 0
    first = manage(f"replay_line staff.yaml --run {runs[0]}")
    assert first.code == 3
    assert "  Records that reach \"out\": 3 in the run, 2 with the draft\n    - id '2', name 'Bob'" in first.text
    both = manage("replay_line staff.yaml --last 2 --json")
    assert (both.code, [run["verdict"] for run in json.loads(both.text)["runs"]]) == (3, ["same", "differs"])
    assert (Revision.objects.count(), Run.objects.count(), list(home.glob("spill/*"))) == (1, 3, [])
    assert "condition" not in str(Line.objects.get().draft())


def test_it_exits_with_1_and_says_why(manage, folder, runs, settings):
    def error(line=STAFF, options=""):
        (folder / "draft.yaml").write_text(line)
        outcome = manage(f"replay_line draft.yaml {options}")
        assert (outcome.code, outcome.text) == (1, "")
        return outcome.errors

    assert 'The file new.csv, which "hr" reads, was not kept' in error(edited(STAFF, "hr.csv", "new.csv"))
    assert "would have failed" in error(edited(STAFF, "hr.csv", "hr.csv, separator: ;"))
    assert 'There is no line "other"' in error(edited(STAFF, "id: staff", "id: other"))
    assert 'no type "csv"' in error(edited(STAFF, "csv_source", "csv"))
    assert "has no run 99999999999999999999" in error(options="--run 99999999999999999999")
    assert 'has no variable "x"' in error(options="--set x=1")
    assert "from 1 to 10 runs" in error(options="--last 0")
    settings.RUN_TIME_LIMIT_SECONDS = 0.05
    assert "passed the time limit" in error(
        edited(STAFF, "{dataset.name.get().toLowerCase()}", "{(() => {while (1);})()}")
    )
    Run.objects.update(committed_at=None)
    assert "no committed run" in error()
