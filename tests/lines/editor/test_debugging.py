"""Breakpoints, searches of the whole input, unfinished drafts, and runs that start in the editor."""

import json

import pytest

from lines.editor import sandbox
from lines.editor.trials import searching
from lines.editor.trials.trial import carry_out
from lines.models import Run
from lines.runs.foreground import run_in_foreground
from lines.runs.uploads import store_upload
from tests.lines.editor.support import MONDAY, TUESDAY
from tests.lines.views.support import run_on

CROWD = b"id,name,roles\n" + b"".join(b"%d,Person %d,a|r%d\n" % (number, number, number) for number in range(3_000))


@pytest.fixture(autouse=True)
def _in_this_process(monkeypatch):
    monkeypatch.setattr(sandbox, "_ask", lambda request: json.loads(json.dumps(carry_out(request))))


def debug(desk, conditions=None, limit=5, **more):
    return desk.post("debug", limit=limit, conditions=json.dumps(conditions or {}), **more)


def stopped(run, subject):
    return sorted({run["records"][number]["id"] for _, number in run["breakpoints"][subject]["hits"]})


def ids_leaving(run, name):
    component = next(item for item in run["components"] if item["id"] == name)
    return [run["records"][number]["id"] for _, number, _ in component["left"]["passages"]]


def counts(run):
    return [way["crossed"] and way["crossed"]["count"] for way in run["transitions"]]


def test_a_condition_sees_records_before_and_after_and_deleted_ones(transactional_db, desk):
    run_on(desk.line, MONDAY)
    store_upload(desk.line, "hr.csv", [TUESDAY])
    conditions = {
        "component:tidy": "dataset.place.get() == config.site && dataset.id.get() > 1",
        "component:diff": "dataset.name.get() == 'Cy'",
        "transition:2": "dataset.id.get() != '1'",
    }
    run = debug(desk, conditions)
    assert [stopped(run, subject) for subject in conditions] == [["2", "4"], ["3"], ["2"]]
    assert [found["problem"] for found in run["breakpoints"].values()] == ["", "", ""]


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("dataset.id ==", "not one JavaScript expression"),
        ("dataset.nme?.get() == 'Ada'", 'Did you mean "name"?'),
        ("dataset.roles.get().length > 5", "It failed 1 time, which counts as false. hr.csv, line 4"),
    ],
)
def test_a_wrong_condition_says_why_and_the_run_goes_on(desk, condition, words):
    run = debug(desk, {"transition:0": condition, "transition:99": "true", "nothing": "true"})
    assert words in run["breakpoints"]["transition:0"]["problem"]
    assert (stopped(run, "transition:0"), counts(run), run["events"]) == ([], [3, 3, 3, 0], [])


def test_a_condition_cannot_change_the_run(desk):
    plain, watched = debug(desk), debug(desk, {"component:people": "(shout(), print('x'), true)"}, whole=True)
    assert stopped(watched, "component:people") == ["1", "2", "3"]
    assert all(record in watched["records"] for record in plain["records"])
    assert (watched["components"], watched["log"]) == (plain["components"], [])


def test_the_whole_input_gives_the_records_that_meet_a_condition_or_hold_a_value(desk):
    store_upload(desk.line, "hr.csv", [CROWD])
    conditions = {"component:done": "dataset.id.get() == '2900'"}
    assert stopped(debug(desk, conditions), "component:done") == []
    run = debug(desk, conditions, limit=2, whole=True, find="R2750")
    assert (stopped(run, "component:done"), counts(run), run["partial"]) == (["2900"], [3_000, 3_000, 2_999, 0], False)
    assert ids_leaving(run, "people") == ["0", "1", "2750", "2900"]
    assert not run["foundTooMany"]


def test_a_computed_value_is_found_and_a_common_one_says_that_there_are_more(desk, monkeypatch):
    monkeypatch.setattr(searching, "MOST_FOUND", 4)
    store_upload(desk.line, "hr.csv", [CROWD])
    run = debug(desk, limit=1, whole=True, find="paris")
    assert (ids_leaving(run, "people"), run["foundTooMany"]) == (["0", "1", "2", "3"], True)


def test_nothing_after_an_error_has_rows(desk):
    desk.save("transition:2", condition="dataset.id ==")
    run = debug(desk)
    assert (counts(run), [found["subject"] for found in run["problems"]]) == ([3, 3, None, 0], ["transition:2"])
    desk.save("component:tidy", actions__1__rename__new_name="")
    run = debug(desk)
    assert counts(run) == [3, None, None, None]
    assert [(item["id"], item["faulty"]) for item in run["components"]] == [("people", False), ("tidy", True)]


def test_a_source_has_rows_before_it_is_connected(desk):
    store_upload(desk.line, "more.csv", [b"id\n7\n"])
    desk.do("add", entry="csv_source")
    desk.save("component:csv", path="more.csv")
    assert ids_leaving(debug(desk), "csv") == ["7"]


def finish(desk, answer):
    run_in_foreground(Run.objects.get(pk=answer["run"]))
    return desk.post("follow-run", run=answer["run"])


def test_a_draft_is_tried_without_being_published(transactional_db, desk):
    store_upload(desk.line, "hr.csv", [TUESDAY])
    desk.do("disconnect", index=3)
    desk.do("insert", entry="route", index=0)
    shown = finish(desk, desk.post("start-run", variables='{"site": "Lyon"}'))
    run = Run.objects.get()
    assert (run.dry_run, run.revision.number, run.revision.author.username) == (True, None, "ada")
    assert (run.variables, desk.line.published.number, desk.line.bases.count()) == ({"site": "Lyon"}, 1, 0)
    assert (shown["active"], shown["counts"]) == (False, [3, 3, 2, 3])
    assert "3 new, 0 changed" in shown["html"]


def test_a_real_run_is_of_the_revision_and_counts_only_its_transitions(transactional_db, desk):
    store_upload(desk.line, "hr.csv", [MONDAY])
    desk.do("disconnect", index=0)
    desk.save("transition:1", condition="true")
    assert "now at revision 1" in desk.post("start-run", revision=2)["refused"]
    assert finish(desk, desk.post("start-run", revision=1))["counts"] == [3, None, 0]
    assert desk.line.bases.count() == 1


def test_a_draft_with_an_error_is_not_run(desk):
    assert "has no variable" in desk.post("start-run", variables='{"town": "Lyon"}')["refused"]
    desk.do("add", entry="data_filter", after="tidy")
    assert [found["subject"] for found in desk.post("start-run")["problems"]] == ["component:data_filter"]
    assert (Run.objects.count(), desk.line.revisions.count()) == (0, 1)


@pytest.mark.parametrize(
    ("action", "fields"),
    [
        ("copy", {"components": '{"gone": {"x": 0, "y": 0}}', "notes": "[]"}),
        ("copy", {"components": "{}", "notes": '["gone"]'}),
        ("copy", {"components": "[", "notes": "7"}),
        ("debug", {"limit": 1, "conditions": "[]"}),
        ("debug", {"limit": 1, "find": "x" * 3_000}),
        ("start-run", {"variables": '{"site": 1}'}),
        ("start-run", {"variables": '{"site": "\\u0000"}'}),
        ("start-run", {"revision": 10**30}),
        ("follow-run", {"run": 10**30}),
    ],
)
def test_a_wrong_request_is_refused(desk, action, fields):
    assert "refused" in desk.post(action, **fields)
