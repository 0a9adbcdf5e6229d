"""What reviewers decide, how long it holds, and how it is told."""

from datetime import timedelta

import pytest

from collectorweb.errors import Refused
from ledger.checks import CHECKS
from ledger.concepts import Concept
from ledger.derived.owner_tables import QUESTIONS
from ledger.history import history
from ledger.models import OwnerEntry
from ledger.owners.log import remove_old
from ledger.queries import NotInLedger
from ledger.queries.changes import changes
from ledger.queries.scopes import Scope
from ledger.reading import Ledger
from ledger.signals import ledger_changed
from tests.ledger.owners.support import MAIL, accounts, decided, owners, people, questions, rules
from tests.ledger.support import cells, go_back, ledger, load, march, rows_of

pytestmark = pytest.mark.usefixtures("db", "home")

PEOPLE = "id,surname,mail 1,Ash,ash@x 2,Birch,birch@x 3,Cedar,cedar@x"
GUID = "0b6c1f0e-8a53-4c1e-9d55-3f6a1c2b7d10"
ACCOUNTS = f"id,mail,identity a,ash@x, b,,2 c,, {GUID},,"


@pytest.fixture
def loaded():
    people(PEOPLE, 1)
    return accounts(ACCOUNTS, 1)


def test_a_decision_overrules_a_rule_and_the_load_until_it_is_undone(loaded):
    rules(MAIL, day=1)
    decided("personal", "a b", "3", day=2)
    decided("unknown", "a", day=3)
    decided("undo", "a b c", day=4)
    found = [(owners(day)["a"], owners(day)["b"]) for day in (1, 2, 3, 4)]
    assert found == [("1", "2"), ("3", "3"), (None, "3"), ("1", "2")]
    assert ("b" in questions(2), questions(3)["a"]) == (False, QUESTIONS["overruled"])
    with pytest.raises(Refused, match="no decision to undo"):
        decided("undo", "a")


def test_a_load_that_comes_to_name_someone_else_puts_the_account_in_the_queue(loaded):
    decided("personal", "c", "1")
    accounts(ACCOUNTS.replace("c,,", "c,,2"))
    assert (owners()["c"], questions()["c"]) == ("1", QUESTIONS["load differs"])
    decided("personal", "c", "1")
    assert "c" not in questions()


def test_when_people_vanish_their_own_accounts_are_leavers_and_their_services_need_a_new_owner(loaded):
    decided("personal", "a", "1")
    decided("service", "c", "1")
    decided("shared", GUID, "2")
    assert (questions(), CHECKS["no-identity"].count(ledger())) == ({}, 0)
    people("id,surname,mail 2,Birch,birch@x")
    assert cells(CHECKS["leavers"].find(ledger()), "account") == ["a"]
    assert questions() == {"c": QUESTIONS["owner left"]}
    assert rows_of("SELECT type, owner, owner_has_left FROM account_owners WHERE id = 'c'") == [("service", "1", True)]
    with pytest.raises(Refused, match="Ash has left"):
        decided("shared", "c", "1")


def test_a_decision_follows_a_person_to_another_silo_but_goes_to_no_one_else_with_their_id(loaded):
    decided("personal", "a", "1")
    decided("personal", "c", "3")
    people("silo,id,surname,mail us,1,Ash, main,2,Birch, us,3,Stranger,")
    found = rows_of("SELECT id, owner_silo, owner_has_left FROM account_owners WHERE id IN ('a', 'c') ORDER BY id")
    assert found == [("a", "us", False), ("c", "main", True)]


def test_a_decision_lapses_when_its_id_is_given_out_again_but_not_by_a_rollback_or_for_a_guid(loaded):
    decided("personal", f"c {GUID}", "1", day=1)
    accounts("id,mail,identity a,,", 2)
    go_back(loaded, march(3))
    assert owners()["c"] == "1"
    accounts("id,mail,identity a,,", 4)
    accounts(ACCOUNTS, 5)
    assert (owners()["c"], owners()[GUID], questions()["c"]) == (None, "1", QUESTIONS["returned"])
    decided("personal", "c", "2")
    assert owners()["c"] == "2"


def test_whoever_is_second_is_told_and_changes_nothing(loaded):
    seen = ledger().last_owner_number
    decided("personal", "a", "1", seen=seen)
    rules(MAIL, seen=seen)
    with pytest.raises(Refused, match='rita has decided on "a"'):
        decided("personal", "c a", "2", seen=seen)
    with pytest.raises(Refused, match="ed has changed the rules"):
        rules(seen=seen)
    assert (rules(MAIL, seen=seen), owners()["c"]) == ([], None)
    decided("personal", "c", "2", seen=seen)


def test_a_decision_on_what_the_ledger_lacks_stores_nothing(loaded):
    for keys, owner in (("a nobody", "1"), ("a", "99")):
        with pytest.raises(NotInLedger):
            decided("personal", keys, owner)
    for kind, keys, owner in (
        ("service", "a", None),
        ("unknown", "a", "1"),
        ("personal", "", "1"),
        ("rules", "a", None),
    ):
        with pytest.raises(Refused):
            decided(kind, keys, owner)
    assert not OwnerEntry.objects.exists()


def test_other_apps_hear_of_rules_and_decisions(loaded, django_capture_on_commit_callbacks):
    heard = []

    def listen(commit, **signal):
        heard.append((commit, owners()["a"]))

    ledger_changed.connect(listen)
    for change in (lambda: rules(MAIL), lambda: decided("personal", "a", "2")):
        with django_capture_on_commit_callbacks(execute=True):
            change()
    assert heard == [(None, "1"), (None, "2")]


def test_histories_and_what_changed_tell_of_rules_and_decisions(loaded):
    load("group", "id g", at=march(1))
    load("membership", "group,member g,a", at=march(1))
    rules(MAIL, day=2)
    people(PEOPLE.replace(" 1,Ash,ash@x", ""), 3)
    decided("service", "a", "2", day=4, reason="Runs the backup")
    told = cells(history(ledger(), Concept.ACCOUNT, "main", "a"), "cause", "field", "before", "after")
    assert told[:6] == [
        ("decision by rita", "identity", "1?", None),
        ("decision by rita", "kind of account", None, "service"),
        ("decision by rita", "answered for by", None, "2"),
        ("decision by rita", "linked by", f"the rule “{MAIL}”", "a decision"),
        ("matching rules saved by ed", "identity", None, "1"),
        ("matching rules saved by ed", "linked by", None, f"the rule “{MAIL}”"),
    ]
    of_ash = [(row["at"].day, row["change"]) for row in history(ledger(), Concept.IDENTITY, "main", "1")]
    assert of_ash == [(4, "unlinked"), (4, "lost"), (3, "removed"), (2, "linked"), (2, "gained"), (1, "added")]
    names = "change", "account", "owner_before", "owner", "type"
    assert cells(changes(ledger(1), ledger(2), Scope()), *names) == [("reassigned", "a", None, "1", "personal")]
    assert cells(changes(ledger(2), ledger(3), Scope()), *names) == []
    of_ash = changes(ledger(3), ledger(4), Scope("main", Concept.IDENTITY, "1"))
    assert cells(of_ash, *names) == [("reassigned", "a", "1?", "2", "service")]


def test_retention_keeps_what_counted_on_any_day_that_can_still_be_read(loaded, settings):
    rules(MAIL, day=1)
    decided("personal", "a c", "2", day=1)
    decided("personal", "b", "1", day=1)
    decided("personal", GUID, "1", day=1)
    rules(day=2)
    decided("undo", "a", day=2)
    decided("undo", "b", day=2)
    decided("personal", GUID, "2", day=5)
    before = [owners(day) for day in (4, 5)]
    settings.KEEP_EVIDENCE_FOR = timedelta(days=10)
    remove_old(march(14))
    assert list(OwnerEntry.objects.values_list("number", flat=True)) == [2, 4, 5, 6, 8]
    assert [owners(day) for day in (4, 5)] == before


def test_a_history_that_stops_short_goes_on_with_each_decision_once(loaded, monkeypatch):
    monkeypatch.setattr("ledger.history.versions.MOST_TOUCHING", 1)
    for day, person in ((2, "1"), (3, "2"), (4, "3")):
        accounts(ACCOUNTS.replace("c,,", f"c,{day}@x,"), day)
        decided("personal", "c", person, day=day)
    told, read = [], ledger()
    while read:
        part = history(read, Concept.ACCOUNT, "main", "c")
        told += [row["after"]["id"] for row in part if row["field"] == "identity"]
        read = part.earlier and Ledger.after(part.earlier)
    assert told == ["3", "2", "1"]
