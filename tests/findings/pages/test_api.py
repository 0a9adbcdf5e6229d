import pytest
from rest_framework.test import APIClient

from collectorweb.models import Token
from tests.findings.pages.visiting import finding, load_accounts
from tests.findings.support import check, save, states

WHY = {"reason": "Known.", "until": "2024-03-05"}


@pytest.fixture
def admin(clock, signed_in):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.issue(signed_in('admin').user, 'test')}")
    return client


def test_findings_are_listed_folded_waived_by_filter_and_followed_to_their_fix(leavers, admin):
    fold = admin.get("/api/findings/folded/").json()["results"][0]
    assert (fold["count"], fold["silo"], fold["severity"]) == (4, "ad", "high")
    answer = admin.post("/api/findings/waive/", {"filter": {"like": fold["like"], "search": "max"}, **WHY})
    assert answer.json() == {"chosen": 3, "changed": 3}
    assert [each["record_id"] for each in admin.get("/api/findings/", {"silo": "ad"}).json()["results"]] == ["oz"]

    address = f"/api/findings/{finding('ann').pk}/"
    assert admin.get(address).json()["waiver"]["until"] == "2024-03-05"
    run = load_accounts("ann")
    fixed = admin.get(address).json()
    assert (fixed["state"], fixed["fixed_by"], fixed["waiver"]) == ("fixed", run.pk, None)
    assert [event["kind"] for event in admin.get(f"{address}history/").json()["results"]] == [
        "opened",
        "waived",
        "fixed",
    ]


def test_a_choice_that_is_unclear_changes_nothing(leavers, admin):
    one = finding("ann").pk
    for choice, status in [
        ({}, 400),
        ({"ids": [one], "filter": {}}, 400),
        ({"ids": []}, 400),
        ({"ids": [one, 999]}, 404),
        ({"filter": {"slio": "crm"}}, 400),
        ({"filter": {"silo": ""}}, 400),
        ({"filter": {"check": "leaver"}}, 400),
        ({"filter": {"owner": "nobody"}}, 400),
        ({"filter": {"concept": "account"}}, 400),
    ]:
        assert admin.post("/api/findings/waive/", choice | WHY).status_code == status, choice
    assert set(states().values()) == {"open"}


def test_counts_and_lists_name_what_is_not_checked(leavers, admin):
    save(sql="SELECT silo, id FROM groups")
    now = admin.get("/api/findings/overview/").json()["now"]
    counts = {row["check"]: row["open"] for row in now["by_check"]}
    assert (counts["leavers"], counts["own"], now["by_silo"]) == (5, None, {"ad": 4, "crm": 1})
    assert admin.get("/api/findings/").json()["not_checked"] == [{"check": "own", "reason": check("own").not_checked}]


def test_a_built_in_check_is_tuned_with_its_own_document(leavers, admin):
    address = "/api/checks/leavers/document/"
    text = admin.get(address, {"format": "yaml"}).content.replace(b"days_to_fix: 1", b"days_to_fix: 7")
    seen = check("leavers").current.number
    assert admin.put(f"{address}?seen={seen}", text, content_type="application/yaml").json()["tuning"] == {
        "days_to_fix": 7
    }
    document = admin.get(address).json()
    assert admin.put(f"{address}?seen={seen}", document).json()["code"] == "conflict"
    assert admin.put(address, document | {"sql": "FROM accounts"}).status_code in (400, 409)
    assert admin.put("/api/checks/other/document/", document).status_code == 400
    assert admin.post("/api/try-check/?limit=1", document).json()["count"] == 5
    assert admin.delete("/api/checks/leavers/tuning/").json()["tuning"] == {}
