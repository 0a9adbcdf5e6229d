"""A join's transition for unmatched secondary records, in the editor and in a stored run."""

import re

import pytest

from lines.api.run_serializers import ProgressSerializer
from lines.models import Run
from lines.runs.commit import approve
from lines.runs.uploads import store_upload
from tests.lines.editor.support import ACCOUNTS, MONDAY, ORPHANS_LINE, Desk
from tests.lines.views.support import publish, run_on


@pytest.fixture
def desk(signed_in, in_this_process):
    desk = Desk(signed_in("editor", "reviewer"), publish(ORPHANS_LINE))
    store_upload(desk.line, "hr.csv", [MONDAY])
    store_upload(desk.line, "accounts.csv", [ACCOUNTS])
    return desk


def choices(desk, subject):
    return re.findall(r'<option value="(all|unmatched|new|deleted)"', desk.form(subject))


def test_a_transition_offers_what_its_origin_can_give(desk):
    desk.do("add", entry="data_filter", after="match", carries="unmatched")
    desk.do("add", entry="route", after="data_filter")
    assert [way["carriesWords"] for way in desk.state["transitions"][2:]] == [
        "",
        "Unmatched secondary",
        "Unmatched secondary",
        "All incoming",
    ]
    assert [choices(desk, f"transition:{index}") for index in (0, 2, 5)] == [
        [],
        ["all", "unmatched"],
        ["new", "deleted", "all"],
    ]


def test_pickers_and_previews_follow_what_the_transition_carries(desk):
    def offered():
        found = desk.post("inspect")
        return [item["name"] for item in found["schemas"][found["scopes"]["transition:2"][0][1]]]

    assert offered() == ["id", "name", "roles", "login"]
    desk.save("transition:2", carries="unmatched")
    assert offered() == ["owner", "login"]
    asked = {"path": '["condition"]', "kind": "expression", "value": "dataset.login == 'ghost'", "test": ""}
    assert "true" in desk.post("preview", subject="transition:2", **asked)["text"].lower()


def test_the_debugger_shows_them_only_for_the_whole_input(desk):
    def unmatched(limit):
        run = desk.post("debug", limit=limit)
        return next(component["unmatched"] for component in run["components"] if component["id"] == "match")

    whole = unmatched(3)
    assert (whole["source"], whole["columns"]) == ("accounts", ["owner", "login"])
    assert [position for position, _, _ in whole["passages"]] == ["accounts.csv, line 3"]
    assert unmatched(2)["count"] == 0


def test_a_run_counts_them(transactional_db, desk):
    run = run_on(desk.line, MONDAY)
    assert "of which 1 unmatched" in desk.client.get(run.get_absolute_url()).content.decode()
    counted = ProgressSerializer(run.components, many=True).data
    assert [(item["records_out"], item["unmatched"]) for item in counted if item["type"] != "route"] == [
        (3, None),
        (3, None),
        (4, 1),
        (1, None),
    ]


def test_a_run_with_no_main_records_waits_for_a_reviewer(transactional_db, desk):
    run = run_on(desk.line, b"id,name\n")
    assert run.status == Run.Status.HELD
    assert "no record entered the join" in desk.client.get(run.get_absolute_url()).content.decode()
    approve(run, None, "Everyone has left.")
    assert (run.status, run.deliveries.count()) == (Run.Status.SUCCEEDED, 1)
