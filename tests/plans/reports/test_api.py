import pytest

from connections.fulfilment import Outcome, Result
from tests.plans.made_up import applied, disabling, plan_of, removal


@pytest.fixture
def reviewer(api):
    return api("reviewer")


@pytest.fixture
def plan(reviewer):
    return plan_of(disabling("Ada"), disabling("Bram"), removal("Ada", "Treasury"))


def post(client, plan, ending, **body):
    return client.post(f"/api/plans/{plan.pk}/{ending}/", body)


def test_from_the_inbox_to_an_undo(reviewer, plan):
    (listed,) = reviewer.get("/api/plans/", {"state": "inbox"}).json()["results"]
    assert listed["summary"] == "disable 2 accounts; remove 1 membership"
    address = f"/api/plans/{listed['id']}/"
    _, members = reviewer.get(f"{address}sentences/").json()["results"]
    assert (members["text"], members["counts"]) == ("remove 1 member from Treasury", {"pending": 1})
    left = post(reviewer, plan, "leave-out", sentence=members["id"], reason="Later").json()
    assert (left["counts"], left["why_not_approve"]) == ({"pending": 2, "left_out": 1}, "")
    assert post(reviewer, plan, "approve", version=listed["version"]).json()["code"] == "plan_changed"
    assert post(reviewer, plan, "approve", version=left["version"]).json()["active"]

    applied(plan, {"Bram": Outcome(Result.FAILED, "No.")})
    outstanding = reviewer.get(f"{address}operations/", {"status": "outstanding"}).json()["results"]
    assert [(each["text"], each["status"], each["words"], each["reason"]) for each in outstanding] == [
        ("Disable Bram", "failed", "No.", ""),
        ("Remove Ada from Treasury", "left_out", "", "Later"),
    ]
    assert [each["result"] for each in reviewer.get(f"{address}attempts/").json()["results"]] == ["done", "failed"]
    assert [each["kind"] for each in reviewer.get(f"{address}decisions/").json()["results"]] == ["left_out", "approved"]
    undo = post(reviewer, plan, "undo")
    assert (undo.status_code, undo.json()["summary"], undo.json()["undoes"]) == (201, "enable 1 account", plan.pk)
    assert reviewer.get(address).json()["undone_by"] == [reviewer.get(undo["Location"]).json()["id"]]
    history = reviewer.get("/api/plans/history/", {"record": "Ada"}).json()["results"]
    assert [each["operation"]["text"] for each in history] == ["Enable Ada", "Disable Ada", "Remove Ada from Treasury"]


@pytest.mark.parametrize(
    ("chosen", "status", "told"),
    [
        ({}, 400, "Choose the operations"),
        ({"search": " "}, 400, "Choose the operations"),
        ({"positions": []}, 400, "may not be empty"),
        ({"positions": [0, 3]}, 400, "must be below 3"),
        ({"sentence": "nothing"}, 404, "no such sentence"),
        ({"search": "nobody"}, 409, "None of these operations"),
        ({"search": "ada", "count": 1}, 409, "2 operations would be left out, and not 1"),
    ],
)
def test_a_choice_that_is_unclear_leaves_nothing_out(reviewer, plan, chosen, status, told):
    answer = post(reviewer, plan, "leave-out", reason="x", **chosen)
    assert (answer.status_code, told in answer.json()["detail"]) == (status, True)
    assert not plan.decisions.exists()
