"""The ledger on an earlier day, after a rollback, and who answered for a change."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import queries
from ledger.concepts import Concept
from ledger.days import NothingKnown
from ledger.history import history, versions
from ledger.reading import Ledger, NoLongerKept
from lines.models import Line
from lines.reports.review import review_of, sign_off
from lines.runs.bases import clear_bases
from lines.runs.commit import approve
from operations.retention import apply_retention
from tests.ledger.support import cells, counts, go_back, holders, ledger, load, march, stored

pytestmark = pytest.mark.usefixtures("db", "home")


def test_a_day_has_what_was_committed_by_its_end():
    load("account", "id 1", at=march(2, 23, 59))
    load("account", "id 1 2", at=march(3, 0))
    load("account", "id 1 2 3", at=march(3, 12))
    assert [len(stored("account", "id", day=day)) for day in (2, 3, 31, None)] == [1, 3, 3, 3]
    with pytest.raises(
        NothingKnown, match="Nothing is known of 2024-03-01: the first load was committed on 2024-03-02"
    ):
        ledger(1)


def test_a_day_ends_in_the_servers_zone(settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    load("account", "id 1", at=march(2, 16))
    assert stored("account", "id", day=3) == ["1"]
    with pytest.raises(NothingKnown):
        ledger(2)


def test_a_held_run_counts_from_its_approval(reviewer):
    load("account", "id 1", at=march(1))
    approve(load("account", "id 2", as_of=march(2)), reviewer.user, "Renumbered")
    assert (stored("account", "id", day=31), stored("account", "id")) == (["1"], ["2"])


def test_a_rollback_is_appended_and_leaves_the_past_as_it_was(reviewer):
    first = load("account", "id 1", at=march(1))
    load("account", "id 1 2", at=march(2))
    go_back(first, march(4), reviewer.user, "A wrong file")
    assert [stored("account", "id", day=day) for day in (1, 3, 4, None)] == [["1"], ["1", "2"], ["1"], ["1"]]
    assert cells(queries.log(ledger()), "at", "cause", "reason", "records", "new") == [
        (march(4), f"rollback to run {first.pk} by reviewer", "A wrong file", 1, None),
        (march(2), "run", None, 2, 1),
        (march(1), "run", None, 1, 1),
    ]
    assert cells(queries.log(ledger(), "wrong FILE"), "at") == [march(4)]
    assert cells(queries.silos(ledger()), "accounts", "loaded_at") == [(1, march(1))]
    assert counts(load("account", "id 1 2"), "account") == {"new": 1, "unchanged": 1}


def test_clearing_a_lines_bases_keeps_its_loads_unless_one_is_named():
    load("account", "id 1", at=march(1))
    assert clear_bases(Line.objects.get(), None) == 0
    assert clear_bases(Line.objects.get(), None, "ledger/account") == 1
    assert (stored("account", "id"), stored("account", "id", day=1)) == ([], ["1"])


def test_retention_keeps_every_day_of_its_period_and_says_so_of_older_ones(settings, reviewer):
    settings.KEEP_RUNS_FOR, settings.KEEP_RUNS_AT_LEAST = timedelta(0), 1
    settings.KEEP_EVIDENCE_FOR = timezone.now() - march(10)
    for day, text in ((1, "id 1"), (5, "id 1 2"), (15, "id 1 2 3"), (20, "id 1 2 3 4")):
        done = load("account", text, at=march(day))
        type(sign_off(done, reviewer.user)).objects.filter(run=done).update(at=march(day))
    apply_retention()
    assert [len(stored("account", "id", day=day)) for day in (10, 15, 20)] == [2, 3, 4]
    with pytest.raises(NoLongerKept, match="Choose a later date"):
        stored("account", "id", day=2)
    assert cells(history(ledger(), Concept.ACCOUNT, "main", "2"), "at", "change") == [(march(5), "added")]


@pytest.fixture
def staff():
    load("account", "id ann bob cy", at=march(1))
    load("group", "id g", at=march(1))
    return load("membership", "group,member g,ann g,cy", at=march(1))


def since(day=None):
    return {row["account"]["id"]: row["since"] for row in holders("group", "g", day)}


def test_a_link_names_the_run_that_last_brought_it_and_its_sign_off(staff, reviewer):
    joined = load("membership", "group,member g,ann g,bob", at=march(2))
    sign_off(joined, reviewer.user)
    back = load("membership", "group,member g,ann g,bob g,cy", at=march(3))
    found = {name: (item["run"], item["first_load"], item["signed_off_by"]) for name, item in since().items()}
    assert found == {"ann": (staff.pk, True, None), "bob": (joined.pk, False, "reviewer"), "cy": (back.pk, False, None)}
    assert since(1)["cy"]["run"] == staff.pk
    go_back(staff, march(4))
    assert since()["cy"]["run"] == staff.pk


def test_a_link_names_who_approved_its_held_run_and_the_flags_that_stand(staff, reviewer):
    held = load("membership", "group,member g,bob")
    review = review_of(held.change_sets.get())
    for row, verdict in ((0, "flagged"), (1, "flagged"), (1, "accepted")):
        review.decide(row, verdict, "Ask the owner", reviewer.user)
    approve(held, reviewer.user, "A new team")
    assert (since()["bob"]["approved_by"], since()["bob"]["flags"]) == ("reviewer", 1)


def changes(concept, key, read=None):
    found = history(read or ledger(), Concept(concept), "main", key)
    return [(at.day, *rest) for at, *rest in cells(found, "at", "record", "change", "field", "before", "after")]


def test_an_identitys_history_has_its_fields_accounts_and_access():
    load("identity", "id,manager,organisation 1,2,sales 2,, 3,,", at=march(1))
    load("organisation", "id sales it", at=march(1))
    load("group", "id g", at=march(1))
    load("account", "id,identity,disabled,last_login ann,1,false,2024-01-01 spare,2,false,", at=march(2))
    load("membership", "group,member g,ann", at=march(3))
    load("identity", "id,manager,organisation 1,3,it 2,, 3,,", at=march(4))
    load("account", "id,identity,disabled,last_login ann,1,true,2024-03-01 spare,1,false,", at=march(5))
    load("membership", "group,member g,other", at=march(6), force=True)
    load("account", "id,identity,disabled,last_login spare,2,false,", at=march(7))
    load("identity", "id,manager,organisation 2,, 3,,", at=march(8))
    expected = [
        (8, "1", "removed", None, None, None),
        (7, "ann", "removed", None, None, None),
        (7, "spare", "unlinked", None, None, None),
        (6, "ann", "lost", "group", "g", None),
        (5, "ann", "changed", "disabled", False, True),
        (5, "spare", "linked", None, None, None),
        (4, "1", "changed", "manager", "2", "3"),
        (4, "1", "changed", "organisation", "sales", "it"),
        (3, "ann", "gained", "group", None, "g"),
        (2, "ann", "added", None, None, None),
        (1, "1", "added", None, None, None),
    ]
    assert changes("identity", "1") == expected
    assert changes("identity", "1", ledger(3)) == expected[-3:]


def test_history_follows_a_field_that_a_line_starts_to_load():
    load("account", "id ann", at=march(1))
    load("account", "id,login ann,a.ash", at=march(2))
    assert changes("account", "ann")[0] == (2, "ann", "changed", "login", None, "a.ash")


@pytest.mark.parametrize("limit", ["MOST_COMMITS", "MOST_TOUCHING"])
def test_a_long_history_goes_on_where_it_stopped(monkeypatch, limit):
    monkeypatch.setattr(versions, limit, 2)
    for day in range(1, 6):
        load("account", f"id,login ann,name{day}", at=march(day))
    read, parts = ledger(), []
    while read:
        found = history(read, Concept.ACCOUNT, "main", "ann")
        parts.append([at.day for at in cells(found, "at")])
        read = found.earlier and Ledger.after(found.earlier)
    assert parts == [[5, 4], [3, 2], [1]]
