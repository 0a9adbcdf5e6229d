"""Records keep their history when their keys change, and keys that disagree reach the inbox."""

import json

import pytest
from django.urls import reverse

from lines.models import Run, Snapshot
from lines.reports.inbox import Reason, reasons_for
from lines.reports.review import review_of
from lines.runs.bases import roll_back
from tests.lines.reports.support import act, exported, night, nights, people, publish, report, text_of

STAFF = people(20)
STRIPPED = [STAFF[0] | {"id": "1"}, STAFF[1] | {"id": "2", "site": "Lyon"}, *STAFF[2:]]


def history(client, run, *key):
    return text_of(client.get(report(run, "history"), {"key": key}))


@pytest.mark.parametrize("encrypt", [False, True])
def test_the_same_records_keep_their_history(reviewer, encrypt):
    revision = publish(encrypt=encrypt)
    first, held = night(revision, STAFF), night(revision, STRIPPED)
    Run.objects.update(trigger="schedule")
    assert "These are the same records" in text_of(reviewer.get(held.get_absolute_url()))
    assert "id 002 id 2 site Paris → Lyon id 001 id 1 none" in text_of(reviewer.get(report(held, "lookalikes")))
    assert exported(reviewer, report(held, "lookalikes"))[0] == {
        "id (before)": "002",
        "id": "2",
        "Changed attributes": "site",
    }

    page = act(reviewer, "run_same_records", held, reason="HR dropped the zeros")
    queued = Run.objects.get(status="queued")
    assert f"Run {queued.pk} compares the input again." in page
    assert "Confirmed as the same records by rita" in text_of(reviewer.get(held.get_absolute_url()))
    assert "The same records The held run HR dropped" in text_of(reviewer.get(reverse("run_decisions", args=[held.pk])))
    assert "as rita has decided" in act(reviewer, "run_same_records", held, reason="Again")
    assert bool(revision.line.bases.get().snapshot.key) == encrypt

    queued.delete()
    again = night(revision, STRIPPED)
    assert (again.status, again.summary()["changes"]["diff"]) == (
        "succeeded",
        {"new": 0, "changed": 1, "deleted": 0, "unchanged": 19},
    )
    for page in (history(reviewer, again, "2"), history(reviewer, first, "002")):
        assert f"Run {again.pk} " in page
        assert "new id 002 name Person 2" in page
        assert f"With run {held.pk}, its key changed from id 002 to id 2." in page


def test_a_rollback_gives_the_old_keys_back(reviewer):
    revision = publish()
    first, held = night(revision, STAFF), night(revision, STRIPPED)
    assert "Run the line again to see what changed." in act(reviewer, "run_same_records", held, reason="Zeros")
    roll_back(first, None)
    last = night(revision, STAFF)
    assert last.change_sets.get().unchanged == 20
    assert "its key changed" not in history(reviewer, last, "002")


def test_only_a_held_run_with_pairs_can_be_confirmed(reviewer):
    revision = publish()
    cut = nights(revision, STAFF, STAFF[:2])
    assert "These are the same records" not in text_of(reviewer.get(cut.get_absolute_url()))
    assert "has no new and deleted records that pair up" in act(reviewer, "run_same_records", cut, reason="x")
    held = night(revision, STRIPPED)
    assert "Give a reason" in act(reviewer, "run_same_records", held)
    night(revision, STAFF)
    snapshots = Snapshot.objects.count()
    assert "is superseded" in act(reviewer, "run_same_records", held, reason="x")
    assert Snapshot.objects.count() == snapshots


def test_the_same_records_through_the_api(api):
    held = nights(publish(), STAFF, STRIPPED)
    Run.objects.update(trigger="api")
    client, address = api("reviewer"), f"/api/runs/{held.pk}/"
    run = client.get(address).json()
    assert ([hold["cause"] for hold in run["holds"]], run["change_sets"][0]["lookalike_keys"]) == (["key form"], 2)
    pairs = client.get(f"{address}changes/{run['change_sets'][0]['id']}/lookalikes/").json()["results"]
    assert [(pair["former_key"], pair["key"]) for pair in pairs] == [
        ({"id": "002"}, {"id": "2"}),
        ({"id": "001"}, {"id": "1"}),
    ]
    answer = client.post(f"{address}same-records/", {"reason": "Zeros"})
    assert answer.json()["status"] == "superseded"
    assert client.get(answer["Location"]).json()["status"] == "queued"
    assert client.post(f"{address}same-records/", {"reason": "Zeros"}).status_code == 409


@pytest.mark.parametrize("new_key_is_in_the_base", [True, False])
def test_a_base_and_its_history_are_carried_over_to_another_key(reviewer, new_key_is_in_the_base):
    mailed = [row | {"mail": f"p{row['id']}@example.com"} for row in STAFF]
    first = night(publish(), mailed if new_key_is_in_the_base else STAFF)
    tonight = [mailed[1] | {"site": "Lyon"}, *mailed[2:]]
    assert "set on_key_change to carry_over" in night(publish(unique=["mail"]), tonight).error
    run = night(publish(unique=["mail"], on_key_change="carry_over"), tonight)
    assert run.summary()["changes"]["diff"] == {"new": 0, "changed": 1, "deleted": 1, "unchanged": 18}
    assert (run.status, run.events) == ("succeeded", {})
    page = history(reviewer, run, "p002@example.com")
    assert f"Run {first.pk} " in page
    assert "from id 002 to mail p002@example.com" in page
    assert "site Paris → Lyon" in history(reviewer, first, "002")
    assert "1 deleted" in text_of(reviewer.get(report(run)))
    assert f"Run {first.pk} " in text_of(reviewer.get(report(run, "records/1")))
    assert [row["id"] for row in exported(reviewer, report(run))] == ["002", "001"]


def test_a_new_key_that_is_not_unique_holds_the_run(reviewer):
    night(publish(), STAFF)
    held = night(publish(unique=["site"], on_key_change="carry_over"), STAFF)
    assert "The new key does not identify every record" in text_of(reviewer.get(held.get_absolute_url()))


def test_the_history_of_a_dn_covers_all_its_spellings(reviewer):
    run = nights(publish(), [{"id": "CN=Al,DC=x", "site": "Paris"}], [{"id": "cn=al, dc=x", "site": "Lyon"}])
    page = history(reviewer, run, "CN=AL,DC=X")
    assert "site Paris → Lyon" in page
    assert "new id CN=Al,DC=x" in page


def test_records_that_disagree_are_in_the_inbox_though_nothing_changed(reviewer):
    twice = [*STAFF, STAFF[0] | {"site": "Lyon"}]
    run = nights(publish(), STAFF, twice)
    assert reasons_for(run) == [Reason.WARNING]
    for address in (reverse("inbox"), run.get_absolute_url(), report(run)):
        assert "1 key in “diff” has records with different values, and was not" in text_of(reviewer.get(address))
    assert reasons_for(night(run.revision, [*STAFF, STAFF[0]])) == []
    assert reasons_for(night(publish(winner="last"), twice)) == [Reason.UNSIGNED]
    assert "a rule of the line chose the one that counts" in text_of(reviewer.get(reverse("inbox")))


@pytest.mark.parametrize("empty", ["id,name,site\n", ""])
def test_an_empty_input_leaves_a_held_run_to_its_reviewer(reviewer, empty):
    revision = publish()
    held = nights(revision, STAFF, STAFF[:2])
    night(revision, empty)
    assert "is approved" in act(reviewer, "run_approve", held, reason="They have left")
    assert revision.line.bases.get().snapshot.records == 2


def test_a_held_run_shows_text_in_the_wrong_encoding(reviewer):
    held = nights(publish(), "id,name\n1,Zoé\n", "id,name\n1,ZoÃ©\n")
    assert "Text was read in the wrong encoding For example: Zoé → ZoÃ©" in text_of(
        reviewer.get(held.get_absolute_url())
    )


def test_a_held_run_shows_a_few_lookalikes_among_real_deletions(reviewer):
    held = nights(publish(), STAFF, [STRIPPED[0], *STAFF[4:]])
    page = text_of(reviewer.get(held.get_absolute_url()))
    assert "1 of the 4 deleted records can be paired with a new one. For example: id 001 → id 1" in page


def test_a_held_run_names_the_group_that_is_missing(reviewer):
    held = nights(publish(hold_by=["site"]), [*STAFF, {"id": "x", "name": "Al", "site": "Lyon"}], STAFF)
    page = text_of(reviewer.get(held.get_absolute_url()))
    assert 'Where site is "Lyon": It would delete the whole group of 1 record.' in page
    assert "None of the usual causes fits" not in page


def test_aligned_lists_are_reviewed_once_as_whole_items(reviewer):
    def export(*levels):
        roles = [{"app": app, "level": level} for app, level in zip(("pay", "wiki"), levels, strict=True)]
        return json.dumps([{"id": number, "roles": roles} for number in range(6)])

    run = nights(publish(source={"type": "json_source"}), export("read", "admin"), export("admin", "admin"))
    (pattern,) = review_of(run.change_sets.get()).folding.patterns
    assert (pattern.count, pattern.text.startswith("roles_app / roles_level")) == (6, True)
    page = text_of(reviewer.get(report(run, "changed")))
    assert page.count("roles_app / roles_level − pay / read + pay / admin") == page.count("+ pay") == 6
    row = exported(reviewer, report(run))[0]
    assert (row["roles_level (removed)"], row["roles_level (added)"]) == ("pay / read", "pay / admin")


def test_the_report_of_a_heading_in_another_case(reviewer):
    tonight = [{"id": row["id"], "NAME": row["name"], "Site": "Lyon"} for row in STAFF]
    assert "site Paris → Lyon" in text_of(reviewer.get(report(nights(publish(), STAFF, tonight))))
