from datetime import UTC, datetime

import pytest

from lines.models import Run
from lines.runs.claim import claim
from lines.runs.execution import Execution
from tests.security.world import publish

START = "/api/lines/hr/runs/"


@pytest.fixture
def editor(api):
    return api("editor")


@pytest.fixture
def line(sandbox):
    components = [
        {"id": "in", "type": "csv_source", "path": "hr.csv"},
        {"id": "rules", "type": "validation", "mandatory": [{"attribute": "mail", "event": "no mail"}]},
        {"id": "diff", "type": "data_filter", "unique": ["id"]},
    ]
    transitions = [{"from": "in", "to": "rules"}, {"from": "rules", "to": "diff"}]
    settings = {"time_zone": "Europe/Paris", "variables": {"site": "Lyon"}}
    return publish({"id": "hr", "start": "in", "components": components, "transitions": transitions, **settings})


@pytest.fixture
def night(editor, line):
    """Uploads, starts, does the worker's part, and gives the run."""

    def night(*rows):
        editor.put("/api/lines/hr/files/hr.csv", "\n".join(["id,mail", *rows]), content_type="text/csv")
        started = editor.post(START)
        run = Run.objects.get(pk=started.json()["id"])
        assert claim(run)
        Execution(run).carry_out()
        return editor.get(started["Location"]).json()

    return night


FIVE = [f"{number},{number}@example.org" for number in range(5)]


def test_a_run_is_queued_with_its_settings_and_can_be_cancelled(editor, line):
    started = editor.post(START, {"variables": {"site": " Oslo"}, "dry_run": True, "as_of": "2024-04-03"})
    run = Run.objects.get()
    assert (started.status_code, started.json()["active"]) == (202, True)
    assert (run.trigger, run.started_by, run.variables, run.dry_run) == ("api", editor.user, {"site": " Oslo"}, True)
    assert run.as_of == datetime(2024, 4, 2, 22, tzinfo=UTC)
    assert editor.get(f"/api/runs/{run.pk}/events/").status_code == 409
    assert editor.post(f"/api/runs/{run.pk}/cancel/").json()["status"] == "cancelled"
    assert "has ended already" in editor.post(f"/api/runs/{run.pk}/cancel/").json()["detail"]


@pytest.mark.parametrize(
    ("query", "body", "words"),
    [
        ("", {"dryrun": True}, 'Did you mean "dry_run"?'),
        ("?dry_run=true", {}, "not known"),
        ("", {"variables": {"sit": "Oslo"}}, 'Did you mean "site"?'),
        ("", {"as_of": "03/04/2024"}, "as_of: Write a date such as 2024-04-03"),
        ("", {"as_of": "0001-01-01"}, "such as 2024-04-03"),
    ],
)
def test_a_mistake_starts_no_run(editor, line, query, body, words):
    refusal = editor.post(START + query, body)
    assert (refusal.status_code, Run.objects.count()) == (400, 0)
    assert words in refusal.json()["detail"]


def test_changes_and_events_are_filtered_and_paged(editor, night):
    night(*FIVE)
    run = night(*FIVE[2:], "1,", "7,", "8,new@example.org")
    changes = f"/api/runs/{run['id']}/changes/{run['change_sets'][0]['id']}/"

    def keys(query):
        return [change["key"]["id"] for change in editor.get(changes + query).json()["results"]]

    assert [keys(query) for query in ("", "?kind=new", "?search=NEW@", "?sort=id&descending=true&limit=2")] == [
        ["1", "7", "8", "0"],
        ["7", "8"],
        ["8"],
        ["8", "7"],
    ]
    assert editor.get(changes + "?attribute=mail").json()["results"] == [
        {
            "kind": "changed",
            "key": {"id": "1"},
            "position": "hr.csv, line 5",
            "values": {"id": "1", "mail": ""},
            "differences": [{"attribute": "mail", "before": "1@example.org", "after": "", "added": [], "removed": []}],
        }
    ]
    assert 'Did you mean "mail"?' in editor.get(changes + "?attribute=mails").json()["detail"]

    first = editor.get(f"/api/runs/{run['id']}/events/?name=no mail&limit=1").json()
    second = editor.get(first["next"]).json()
    assert [page["results"][0]["position"] for page in (first, second)] == ["hr.csv, line 5", "hr.csv, line 6"]
    assert (second["count"], second["next"], run["events"]) == (2, None, {"no mail": 2})
    assert b"The run succeeded." in editor.get(f"/api/runs/{run['id']}/log/").getvalue()


def test_a_reviewer_decides_a_held_run_once_and_signs_it_off(api, night):
    reviewer, first = api("reviewer"), night(*FIVE)
    rejected, superseded, approved = (night(FIVE[0])["id"] for _ in range(3))
    assert reviewer.get("/api/runs/?inbox=held").json()["count"] == 3
    assert reviewer.post(f"/api/runs/{approved}/approve/", {"reason": " "}).status_code == 400
    assert reviewer.post(f"/api/runs/{rejected}/reject/", {"reason": "Cut short."}).json()["status"] == "rejected"
    run = reviewer.post(f"/api/runs/{approved}/approve/", {"reason": "They left."}).json()
    assert (run["status"], run["decided_by"], run["decision_reason"]) == ("succeeded", "reviewer", "They left.")
    for number in (approved, superseded):
        assert reviewer.post(f"/api/runs/{number}/approve/", {"reason": "Again."}).status_code == 409
    assert reviewer.post(f"/api/runs/{approved}/sign-off/").json()["sign_off"]["author"] == "reviewer"
    found = reviewer.get("/api/runs/?line=hr&status=succeeded&dry_run=false").json()["results"]
    assert [run["id"] for run in found] == [approved, first["id"]]


def test_a_lost_table_is_not_taken_for_no_changes(editor, night):
    run = night(*FIVE)
    Run.objects.get().change_sets.get().table().path.unlink()
    refusal = editor.get(f"/api/runs/{run['id']}/changes/{run['change_sets'][0]['id']}/")
    assert refusal.status_code == 409
    assert "is missing" in refusal.json()["detail"]
