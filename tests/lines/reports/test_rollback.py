import pytest
from django.urls import reverse

from lines.reports.diagnosis.causes import diagnose
from lines.reports.rollbacks import undone_runs
from tests.lines.reports.support import act, exported, night, people, publish, report, text_of


@pytest.fixture
def admin(signed_in):
    return signed_in("admin")


@pytest.fixture
def line():
    return publish(after=[{"id": "out", "type": "file_target", "path": "out.csv"}])


def test_a_rollback_moves_the_base_and_leaves_the_deliveries(admin, line):
    good, bad = night(line, people(20)), night(line, people(20, site="Oslo"))
    assert "Roll back to this run" in text_of(admin.get(good.get_absolute_url()))
    page = text_of(admin.get(reverse("run_roll_back", args=[good.pk])))
    assert "Deliveries are not undone." in page
    assert "The later runs have 1 delivery." in page

    assert "Deliveries were not undone." in act(admin, "run_roll_back", good, reason="A test file.")
    assert "Oslo" in (line.line.uploads / "out.csv").read_text()
    assert "admin Rolled back to The run A test file." in text_of(admin.get(reverse("run_decisions", args=[good.pk])))
    for address in (bad.get_absolute_url(), report(bad)):
        assert "A rollback has undone" in text_of(admin.get(address))
    assert exported(admin, report(bad))[0]["Run status"] == "rolled back"

    after = night(line, people(20))
    assert after.change_sets.get().unchanged == 20
    assert f"Run {bad.pk} (rolled back)" in text_of(admin.get(report(after, "history"), {"key": "001"}))
    assert admin.get(reverse("run_events", args=[after.pk])).context["previous"] == good.pk


def test_a_rollback_can_be_undone(admin, line):
    first, second, third = (night(line, people(size)) for size in (20, 21, 22))
    act(admin, "run_roll_back", first, reason="Too far.")
    fourth = night(line, people(23))
    assert undone_runs(fourth) == {second.pk, third.pk}
    act(admin, "run_roll_back", second, reason="This one.")
    assert undone_runs(fourth) == {third.pk, fourth.pk}
    assert undone_runs(fourth, before_it=True) == {second.pk, third.pk}
    assert line.line.bases.get().snapshot.records == 21


def test_a_file_that_was_rolled_back_does_not_become_the_usual(admin, line):
    good = night(line, people(50))
    night(line, people(5), force=True)
    act(admin, "run_roll_back", good, reason="Cut short.")
    older, smaller = diagnose(night(line, people(5)))
    assert (older.evidence[-1], smaller.name) == ("That run was undone by a rollback.", "smaller file")


def test_a_rollback_supersedes_a_held_run(admin, line):
    first, _, held = (night(line, people(size)) for size in (20, 21, 2))
    assert "held run can then no longer be approved" in text_of(admin.get(reverse("run_roll_back", args=[first.pk])))
    act(admin, "run_roll_back", first, reason="Wrong.")
    assert "is superseded" in act(admin, "run_approve", held, reason="Late.")


def test_what_a_rollback_refuses(admin, reviewer, line):
    first, last, held = (night(line, people(size)) for size in (20, 21, 2))
    assert "Roll back" not in text_of(reviewer.get(first.get_absolute_url()))
    assert reviewer.post(reverse("run_roll_back", args=[first.pk]), {"reason": "Mine."}).status_code == 403
    assert "Give a reason." in act(admin, "run_roll_back", first)
    assert "already as run" in act(admin, "run_roll_back", last, reason="Again.")
    assert "never committed" in act(admin, "run_roll_back", held, reason="Forward.")
    first.change_sets.get().next_base.table().path.write_bytes(b"damaged")
    assert "no longer all there" in act(admin, "run_roll_back", first, reason="Back.")
    assert line.line.bases.get().snapshot.records == 21
