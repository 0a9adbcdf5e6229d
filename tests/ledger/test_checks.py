"""References, and the standing checks."""

from itertools import permutations

import pytest
from django.db.models import Q

from ledger import queries
from ledger.checks import CHECKS
from ledger.concepts import Concept
from ledger.reading import Ledger
from tests.ledger.support import cells, holders, ledger, load, march

pytestmark = pytest.mark.usefixtures("db", "home")


def found(check, *names, read=None, search=""):
    read = read or ledger()
    listing = CHECKS[check].find(read, search)
    assert search or CHECKS[check].count(read) == len(listing)
    return cells(listing, *names)


def test_an_empty_ledger_has_no_findings():
    assert [found(check, "silo") for check in CHECKS] == [[], [], []]


def test_a_reference_means_its_own_silo_first_and_else_the_only_such_key():
    load("identity", "silo,id,surname eu,1,Ash us,1,Birch us,2,Cedar")
    load("account", "silo,id,identity eu,a,1 us,b,1 eu,c,2 asia,d,1 eu,e,9 eu,f,")
    owners = {row["id"]: row["identity"] for row in queries.browse(ledger(), Concept.ACCOUNT)}
    assert [owners[key]["name"] for key in "abc"] == ["Ash", "Birch", "Cedar"]
    assert found("no-identity", "id", "identity") == [("d", "1?"), ("e", "9?"), ("f", None)]
    assert found("references", "record", "field", "key", "problem") == [
        ("d", "identity", "1", "More than one identity has this key"),
        ("e", "identity", "9", "No identity has this key"),
    ]


LOADS = {
    "account": 'id\n"CN=Müller\\, Jo,DC=x"\n',
    "group": "id cn=g",
    "membership": 'group,member\nCN=G,"cn=MÜLLER\\2c jo, dc=X"\n',
}


@pytest.mark.parametrize("order", list(permutations(LOADS))[::2])
def test_lines_load_in_any_order_and_spell_names_as_they_like(order):
    for concept in order:
        load(concept, LOADS[concept])
    assert cells(holders("group", "Cn=g"), "account", "path") == [("CN=Müller\\, Jo,DC=x", ["cn=g"])]
    assert found("references", "key") == []


def test_every_kind_of_reference_is_checked():
    load("identity", "id,manager,organisation 1,k1,k2")
    load("organisation", "id,parent o,k3")
    load("account", "id,identity a,k4")
    load("membership", "group,member k5,k6")
    load("permission", "id,application p,k7")
    load("right", "permission,holder k8,k9")
    assert found("references", "key") == [f"k{number}" for number in range(1, 10)]
    assert found("references", "concept", "record", search="k7") == [("permission", "p")]


def test_a_member_that_is_unknown_or_both_an_account_and_a_group_is_counted_and_not_followed():
    load("account", "id ann both")
    load("group", "id g both")
    load("membership", "group,member g,ann g,both g,nobody")
    listing = holders("group", "g")
    assert (cells(listing, "account"), listing.unknown) == (["ann"], 2)


def test_who_has_left():
    people = {
        "ended": "2020-01-01,2024-03-01,true",
        "inactive": "2020-01-01,,false",
        "staying": "2020-01-01,9999-12-31,true",
        "unknown": ",,",
        "starter": "2024-03-20,,false",
        "leaving": "2020-01-01,2024-03-15,true",
    }
    load("identity", "id,start,end,active " + " ".join(map(",".join, people.items())), at=march(1))
    accounts = " ".join(f"{name},{name},false" for name in people)
    load("account", f"id,identity,disabled {accounts} closed,ended,true unsaid,ended,", at=march(1))
    assert found("leavers", "account", read=ledger(14)) == ["ended", "inactive", "unsaid"]
    assert found("leavers", "account", read=ledger(15)) == ["ended", "inactive", "leaving", "unsaid"]
    assert found("leavers", "account", search="ENDED") == ["ended", "unsaid"]


@pytest.mark.parametrize("zone", ["UTC", "Pacific/Auckland", "America/Los_Angeles"])
def test_an_end_without_a_time_is_the_last_day_at_work(zone):
    load("identity", "id,end day,2024-03-15 timed,2024-03-15T09:00:00Z", document={"time_zone": zone})
    load("account", "id,identity day,day timed,timed")
    moments = march(15, 8), march(15, 23), march(16, 0)
    assert [found("leavers", "account", read=Ledger(at, Q())) for at in moments] == [[], ["timed"], ["day", "timed"]]


def test_two_lines_may_tell_different_things_of_one_account():
    load("identity", "id,surname,active 1,Ash,false")
    load("group", "id g")
    load("membership", "group,member g,open g,closed")
    load("account", "id,disabled open,false closed,true", line="directory")
    load("account", "id,identity open,1 closed,1", line="owners")
    assert (found("leavers", "account", "identity"), found("no-identity", "id")) == ([("open", "1")], [])
    rows = cells(holders("group", "g", search="ash"), "account", "disabled", "identity", "has_left")
    assert rows == [("closed", True, "1", True), ("open", False, "1", True)]
    assert queries.find(ledger(), Concept.ACCOUNT, "main", "open").fields["identity"]["name"] == "Ash"
