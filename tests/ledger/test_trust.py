"""No answer looks surer than its loads are."""

import io
from datetime import timedelta

import pytest
from django.utils import timezone
from openpyxl import load_workbook

from ledger.concepts import Concept
from ledger.trust import doubts
from lines.models import Run, Snapshot
from lines.reports.review import sign_off
from lines.runs.commit import approve, reject
from tests.ledger.support import evidence, go_back, ledger, load, march, publish, run, target, text_of

pytestmark = pytest.mark.usefixtures("db", "home")

ANN = {"silo": "main", "id": "ann"}
PAGES = [
    "",
    "records/account/",
    "records/account/access/",
    "records/account/history/",
    "checks/",
    "search/",
    "changes/",
]
CALLS = {"silos": {}, "checks": {}, "records": {"concept": "account"}, "access": {"concept": "account", **ANN}}
CALLS |= {"history": CALLS["access"], "findings": {"check": "leavers"}, "search": {"search": "ann"}}


def said(day=None):
    return [doubt.message.partition(",")[0] for doubt in doubts(ledger(day), list(Concept))]


def test_every_answer_on_a_held_load_says_so_and_no_other(reviewer):
    load("identity", "id 1")
    load("group", "id g")
    load("account", "id,identity ann,1")
    warning = f"Run {load('account', 'id,identity bob,1').pk} of account is held"
    for path in PAGES:
        assert warning in text_of(reviewer.get(f"/ledger/{path}", ANN | {"q": "ann"})), path
        assert warning in evidence(reviewer.get(f"/ledger/{path}", ANN | {"q": "ann", "export": "csv"}))["Warnings"]
    for path, query in CALLS.items():
        assert warning in " ".join(reviewer.get(f"/api/ledger/{path}/", query).json()["warnings"]), path
    assert warning in reviewer.get("/api/ledger/record/", CALLS["access"])["Ledger-Warnings"]
    assert warning in text_of(reviewer.get("/ledger/records/account/access/", ANN | {"id": "bob"}), 404)
    assert warning not in text_of(reviewer.get("/ledger/records/identity/"))


def test_a_failed_rejected_or_empty_run_is_told_until_the_next_load(reviewer):
    load("account", "id 1")
    reject(held := load("account", "id 2"), reviewer.user, "A wrong file")
    assert said() == [f"Run {held.pk} of account was rejected"]
    failed = run(publish("account", [{"type": "csv_source", "path": "absent.csv"}, target("account", "id")]), {})
    sign_off(failed, reviewer.user)
    assert said() == [f"Run {failed.pk} of account failed"]
    empty = load("account", "id")
    assert said() == [f"Run {empty.pk} of account got no accounts"]
    load("account", "id 1")
    load("account", "id 2", dry_run=True)
    assert said() == []


def test_a_past_day_has_the_warnings_of_that_day(reviewer):
    first = load("account", "id 1", at=march(1))
    held = load("account", "id 2")
    approve(held, reviewer.user, "Renumbered")
    Run.objects.filter(pk=held.pk).update(finished_at=march(2), committed_at=march(3))
    held.commits.update(at=march(3))
    go_back(first, march(6))
    assert [said(day) for day in (1, 2, 3)] == [[], [f"Run {held.pk} of account was held"], []]
    assert said(6) == ["The accounts of account are stale: they were loaded on 2024-03-01"]


def test_a_load_is_stale_after_the_days_of_a_setting(settings):
    load("account", "id 1", at=timezone.now() - timedelta(days=4))
    assert len(said()) == 1
    settings.STALE_AFTER_DAYS = 4
    assert said() == []


def test_a_day_before_the_first_load_has_no_answer(reviewer):
    load("account", "id ann", at=march(2))
    unknown = "Nothing is known of 2024-03-01: the first load was committed on 2024-03-02."
    for path in [*PAGES, "log/", "who-has/"]:
        for more in ({}, {"export": "csv"}):
            assert unknown in text_of(reviewer.get(f"/ledger/{path}", ANN | {"date": "2024-03-01"} | more), 409), path
    for path, query in CALLS.items():
        assert reviewer.get(f"/api/ledger/{path}/", query | {"as_of": "2024-03-01"}).json()["detail"] == unknown


def test_a_check_without_its_inputs_is_never_a_zero(reviewer):
    load("account", "id ann")
    assert "Not checked Enabled accounts of people who have left" in text_of(reviewer.get("/ledger/checks/"))
    assert evidence(reviewer.get("/ledger/checks/?export=csv"))["Warnings"].startswith("Not checked.")
    first = reviewer.get("/api/ledger/checks/").json()["results"][0]
    assert (first["count"], first["not_checked"]) == (None, "The ledger has no load of identities.")
    assert reviewer.get("/api/ledger/findings/?check=leavers").json()["code"] == "not_checked"


def test_even_an_empty_export_says_what_it_is(reviewer):
    done = load("group", "id g", at=march(1))
    load("application", "id other", at=march(1))
    address, asked = "/ledger/records/group/", {"q": "nobody", "date": "2024-03-09"}
    about = evidence(reviewer.get(address, asked | {"export": "csv"}))
    assert about.pop("Exported").startswith(f"by reviewer at {timezone.localdate()}T")
    sha = Snapshot.objects.get(change_sets__run=done).checksum
    assert about == {
        "Question": 'The groups of all silos, with the search "nobody"',
        "Day": "the end of 2024-03-09 (UTC)",
        "Loads": f"ledger/group of group, run {done.pk}, loaded at {march(1).isoformat()}, 1 record, SHA-256 {sha}",
        "Warnings": "The groups of group are stale: they were loaded on 2024-03-01, 8 days earlier.",
    }
    book = load_workbook(io.BytesIO(reviewer.get(address, asked | {"export": "xlsx"}).getvalue()))
    assert dict(book["About"].values).items() > about.items()
