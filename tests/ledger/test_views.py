"""The pages and their exports."""

import html
import io
import re
from urllib.parse import urlsplit

import pytest
from django.test import Client
from openpyxl import load_workbook

from lines.models import Snapshot
from lines.reports.review import review_of, sign_off
from tests.ledger.support import exported, go_back, load, march, publish, run, target, text_of

pytestmark = pytest.mark.usefixtures("db", "home")

HOLDERS = "/ledger/records/permission/holders/"
PAY = {"silo": "main", "id": "pay"}
MARKUP = "<b>&=?/#%é"


@pytest.fixture
def firm(reviewer):
    """On the second night Bob joins a ring of groups that holds a permission."""
    for concept, text in {
        "identity": f"id,given_name,end,manager,organisation 1,Ann,,,{MARKUP} 2,Bob,2024-03-03,1,it",
        "organisation": f"id,name,parent it,=1+1,{MARKUP} {MARKUP},,",
        "account": "id,login,identity 007,ann,1 b,bob,2 s,service,",
        "group": "id,name g,Treasury h,Approvers",
        "membership": "group,member h,g g,h g,007 g,gone",
        "application": "id,name app,Payments",
        "permission": "id,name,application pay,Approve,app",
        "right": "permission,holder pay,h pay,007",
    }.items():
        load(concept, text, at=march(1))
    joined = load("membership", "group,member h,g g,h g,007 g,gone g,b", at=march(2))
    review_of(joined.change_sets.get()).decide(0, "flagged", "Why?", reviewer.user)
    sign_off(joined, reviewer.user)
    return joined


def test_every_link_opens_keeps_the_date_and_shows_text_as_text(firm, reviewer):
    waiting, seen = ["/ledger/?date=2024-03-31"], set()
    while waiting:
        address = waiting.pop()
        response = reviewer.get(address)
        assert response.status_code == 200, address
        if "export=" in address:
            assert "-2024-03-31.csv" in response["Content-Disposition"]
            response.getvalue()
            continue
        page = response.content.decode().partition("<main")[2]
        assert "<b>" not in page
        page = re.sub(r"<a [^>]*>Now</a>", "", page)
        for link in map(html.unescape, re.findall(r'href="((?:/ledger/|\?)[^"]*)"', page)):
            link = urlsplit(address).path * link.startswith("?") + link
            assert "date=2024-03-31" in link, address
            if link not in seen and not re.search("sort=|xlsx|sql=|changes/.*change=", link):
                seen.add(link)
                waiting.append(link)
    tabs = {urlsplit(link).path.split("/")[-2] for link in seen}
    assert tabs >= {"access", "history", "team", "holders", "ways", "members", "rights", "permissions", "references"}


def test_the_pages_of_an_empty_ledger_open(reviewer):
    assert "The ledger is empty" in text_of(reviewer.get("/ledger/"))
    for path in ("records/right/", "records/identity/", "who-has/", "checks/", "checks/references/", "log/"):
        assert re.search("Not checked|has been loaded|has been committed", text_of(reviewer.get(f"/ledger/{path}")))
        assert re.search("Not checked|Nothing matches “x”", text_of(reviewer.get(f"/ledger/{path}", {"q": "x"})))
        assert exported(reviewer, f"/ledger/{path}") == []


def test_only_someone_signed_in_sees_the_ledger():
    assert Client().get("/ledger/?export=csv").url.startswith("/sign-in/")


def test_who_has_this_shows_the_path_the_sign_off_and_what_is_unknown(firm, reviewer):
    page = text_of(reviewer.get(HOLDERS, PAY))
    assert "ann main Ann Directly All 2 ways" in page
    since = f"2024-03-02 02:00 Run {firm.pk}, signed off by reviewer, 1 flag in its report"
    assert f"bob main Bob Has left Treasury Approvers Step by step {since}" in page
    assert "This list may be short: 1 member or holder" in page
    assert "bob" not in text_of(reviewer.get(HOLDERS, PAY | {"date": "2024-03-01"}))
    absent = reviewer.get(HOLDERS, {"silo": "main", "id": "other", "date": "2024-03-01"})
    assert "It is not in the silo “main” on this date." in text_of(absent, 404)


def test_an_export_has_the_pages_date_and_search(firm, reviewer):
    [row] = exported(reviewer, HOLDERS, **PAY, q="treasury")
    assert row.pop("signed_off_at")
    assert row == {
        "account": "bob",
        "account_id": "b",
        "silo": "main",
        "disabled": "",
        "identity": "Bob",
        "identity_id": "2",
        "has_left": "true",
        "path": "Treasury → Approvers → Approve",
        "ways": "1",
        "since": "2024-03-02T02:00:00Z",
        "first_load": "false",
        "run": str(firm.pk),
        "approved_by": "",
        "signed_off_by": "reviewer",
        "flags": "1",
        "type": "personal",
        "owner": "Bob",
        "owner_id": "2",
        "owner_has_left": "true",
        "how": "Its load",
    }
    assert [row["account"] for row in exported(reviewer, HOLDERS, **PAY, date="2024-03-01")] == ["ann"]


def test_text_stays_text_in_a_spreadsheet(firm, reviewer):
    assert exported(reviewer, "/ledger/records/organisation/", q="it")[0]["name"] == "'=1+1"
    sheet = io.BytesIO(reviewer.get(HOLDERS, PAY | {"export": "xlsx"}).getvalue())
    rows = load_workbook(sheet).active.values
    assert [list(row[:2]) for row in rows] == [["account", "account_id"], ["ann", "007"], ["bob", "b"]]


def test_an_identity_has_its_organisation_manager_accounts_and_rights(firm, reviewer):
    address, bob = "/ledger/records/identity/access/", {"silo": "main", "id": "2"}
    page = text_of(reviewer.get(address, bob))
    assert "Manager Ann Organisation =1+1" in page
    assert "bob main Still enabled" in page
    assert [row["holds"] for row in exported(reviewer, address, **bob)] == ["Approve", "Approvers", "Treasury"]
    assert [row["holds"] for row in exported(reviewer, address, **bob, q="treas")] == [
        "Approve",
        "Approvers",
        "Treasury",
    ]
    assert [row["holds"] for row in exported(reviewer, address, **bob, q="approvers")] == ["Approve", "Approvers"]


def test_permissions_are_found_by_their_application(firm, reviewer):
    [row] = exported(reviewer, "/ledger/who-has/", q="payments")
    assert (row["name"], row["application"]) == ("Approve", "Payments")


def test_records_are_sorted_filtered_and_paged(reviewer):
    load("account", "silo,id,login " + " ".join(f"{'eu' if n % 2 else 'us'},{n},u{999 - n}" for n in range(300)))
    address = "/ledger/records/account/"
    assert [row["id"] for row in exported(reviewer, address, silo="eu", page=2)] == list(map(str, range(1, 300, 2)))
    assert exported(reviewer, address, sort="login")[0]["id"] == "299"
    assert exported(reviewer, address, sort="id", order="desc", silo="us")[0]["id"] == "298"
    assert "–300 of 300" in text_of(reviewer.get(address, {"page": "99", "sort": "nothing"}))


def test_silos_have_their_counts_line_and_age_and_say_why_they_are_stale(reviewer):
    load("account", "silo,id eu,1 eu,2 us,1", line="ad", at=march(1))
    assert "eu ad 2 2024-03-01 02:00 2 days, 21 hours earlier" in text_of(reviewer.get("/ledger/?date=2024-03-03"))
    assert [(row["silo"], row["accounts"]) for row in exported(reviewer, "/ledger/", q="US")] == [("us", "1")]
    held = load("account", "silo,id eu,1 eu,2", line="ad")
    assert f"Run {held.pk} of ad is held" in text_of(reviewer.get("/ledger/"))
    failed = run(publish("ad", [{"type": "csv_source", "path": "absent.csv"}, target("account", "id")]), {})
    assert f"Run {failed.pk} of ad failed" in text_of(reviewer.get("/ledger/"))
    load("account", "silo,id eu,1 eu,2 us,1", line="ad")
    assert "earlier load" not in text_of(reviewer.get("/ledger/"))


def test_the_log_and_a_history_show_a_rollback(reviewer):
    first = load("account", "id 1", at=march(1))
    load("account", "id 1 2", at=march(2))
    go_back(first, march(3), reviewer.user, "A wrong file")
    cause = f"Rollback to run {first.pk} by reviewer"
    assert f"{cause} account “A wrong file”" in text_of(reviewer.get("/ledger/log/"))
    assert f"Left the ledger {cause}" in text_of(reviewer.get("/ledger/records/account/history/?silo=main&id=2"))


@pytest.mark.parametrize("day", ["31/03/2024", "2024-02-30", "0001-01-01", "9999-12-31", "\0"])
def test_a_wrong_date_is_refused(reviewer, day):
    assert "Write it like 2024-03-31." in text_of(reviewer.get("/ledger/", {"date": day}), 400)


@pytest.mark.parametrize(
    "path", ["records/thing/", "records/right/access/", "records/group/team/", "checks/other/", "log/?export=pdf"]
)
def test_what_does_not_exist_is_not_found(reviewer, path):
    assert reviewer.get(f"/ledger/{path}").status_code == 404


def test_a_damaged_load_is_reported_and_never_read(reviewer):
    load("account", "id damaged-on-purpose")
    path = Snapshot.objects.get().table().path
    path.write_bytes(path.read_bytes().replace(b"purpose", b"PURPOSE"))
    assert "is damaged. Restore it from a backup." in text_of(reviewer.get("/ledger/records/account/"), 409)


def test_another_app_can_add_a_panel_to_a_record(db, home, reviewer, monkeypatch, settings, tmp_path):
    (tmp_path / "panel.html").write_text("Panel of {{ concept }} {{ silo }} {{ record_id }} on {{ day|date:'c' }}")
    settings.TEMPLATES = [{**item, "DIRS": [*item["DIRS"], tmp_path]} for item in settings.TEMPLATES]
    monkeypatch.setattr("collectorweb.registry.ledger_panels", ["panel.html"])
    load("account", "id,login a1,ann", at=march(1))
    page = reviewer.get("/ledger/records/account/access/", {"silo": "main", "id": "a1", "date": "2024-03-02"})
    assert "Panel of account main a1 on 2024-03-02" in text_of(page)
