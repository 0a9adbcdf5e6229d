"""References, and the standing checks."""

from itertools import permutations

import pytest
from django.db.models import Q

from ledger import queries
from ledger.checks import CHECKS, NotChecked
from ledger.concepts import Concept
from ledger.history import history
from ledger.reading import Ledger
from lines.models import Line
from lines.runs.bases import clear_bases, roll_back
from tests.ledger.support import cells, holders, ledger, load, march

pytestmark = pytest.mark.usefixtures("db", "home")


def found(check, *names, read=None, search=""):
    read = read or ledger()
    listing = CHECKS[check].find(read, search)
    assert search or CHECKS[check].count(read) == len(listing)
    return cells(listing, *names)


def test_a_check_whose_inputs_were_never_loaded_is_not_checked():
    def counts():
        return [check.count(ledger()) for check in CHECKS.values()]

    assert counts() == [None, None, None]
    load("account", "id a")
    assert counts() == [None, None, 0]
    with pytest.raises(NotChecked, match="no load of identities"):
        found("leavers", "account")
    load("identity", "id,active 1,false")
    assert counts() == [None, 1, 0]
    assert CHECKS["leavers"].why_not_checked(ledger()) == "The ledger has no load of accounts with their identity."
    load("account", "id,identity a,1")
    assert counts() == [1, 0, 0]


def test_a_reference_leaves_its_silo_only_if_that_has_no_such_records():
    load("identity", "silo,id,surname eu,1,Ash us,1,Birch us,2,Cedar")
    load("account", "silo,id,identity eu,a,1 us,b,1 asia,c,2 asia,d,1 eu,e,9 eu,f, eu,g,2")
    owners = {row["id"]: row["identity"] for row in queries.browse(ledger(), Concept.ACCOUNT)}
    assert [owners[key]["name"] for key in "abc"] == ["Ash", "Birch", "Cedar"]
    assert found("no-identity", "id", "identity") == [("d", "1?"), ("e", "9?"), ("f", None), ("g", "2?")]
    assert found("references", "record", "field", "key", "problem") == [
        ("d", "identity", "1", "More than one identity has this key"),
        ("e", "identity", "9", "No identity has this key"),
        ("g", "identity", "2", "Only in another silo does any identity have this key"),
    ]


def test_a_right_left_over_from_a_deleted_account_goes_to_no_namesake():
    load("permission", "silo,id bank,wire")
    load("right", "silo,permission,holder bank,wire,jsmith bank,wire,CN=Jo")
    load("account", "silo,id bank,jsmith bank,bjones wiki,jsmith wiki,cn=jo")
    assert cells(holders("permission", "wire", silo="bank"), "silo", "account") == [
        ("wiki", "cn=jo"),
        ("bank", "jsmith"),
    ]
    load("account", "silo,id bank,bjones wiki,jsmith wiki,cn=jo")
    left = holders("permission", "wire", silo="bank")
    assert (cells(left, "account"), left.unknown) == (["cn=jo"], 1)


def test_a_target_names_the_only_silo_in_which_a_reference_looks():
    load("account", "silo,id bank,jo bank,own ad,jo wiki,jo", at=march(1))
    load("permission", "silo,id bank,wire", at=march(1))
    rights = "silo,permission,holder bank,wire,jo bank,wire,own"
    load("right", rights, at=march(1))
    named = {"reference_silos": {"holder": "{config.directory}"}}
    load("right", rights, settings=named, document={"variables": {"directory": "ad"}}, at=march(2))
    assert [cells(holders("permission", "wire", day, "bank"), "silo") for day in (1, 2)] == [["bank", "bank"], ["ad"]]
    assert found("references", "key") == ["own"]
    assert queries.browse(ledger(), Concept.RIGHT).names == ["silo", "permission", "holder"]
    assert cells(history(ledger(), Concept.ACCOUNT, "bank", "jo"), "change") == ["lost", "gained", "added"]


PEOPLE = "id,surname 1,Ash 2,Birch 3,Cedar"
ACCOUNTS = "silo,id,identity,disabled ad,ash,1,false ad,old-ash,1,true ad,birch,2,false ad,stranger,9,false"


@pytest.mark.parametrize("encrypt", [False, True])
def test_someone_whose_row_has_left_the_file_is_a_leaver_until_it_is_back(encrypt):
    load("account", ACCOUNTS, at=march(1))
    for day, text in enumerate([PEOPLE, "id,surname 2,Birch 3,Cedar", "id,surname 2,Birch 3,Cole", PEOPLE], 1):
        load("identity", text, at=march(day), settings={"encrypt": encrypt}, force=True)
    assert [found("leavers", "account", read=ledger(day)) for day in (1, 2, 3, 4)] == [[], ["ash"], ["ash"], []]
    [row] = CHECKS["leavers"].find(ledger(3), "ASH")
    assert (row["identity"]["name"], row["identity"]["found"], row["gone_at"]) == ("Ash", False, march(2))


def test_a_rollback_or_a_clearing_takes_people_out_too():
    load("account", ACCOUNTS)
    first = load("identity", "id 3")
    load("identity", "id 2 3", force=True)
    roll_back(first, None)
    assert found("leavers", "account") == ["birch"]
    load("identity", "silo,id temps,1", line="temps")
    clear_bases(Line.objects.get(pk="temps"), None, "ledger/identity")
    assert found("leavers", "account") == ["ash", "birch"]


def test_someone_who_moved_to_another_silo_has_not_left():
    load("account", ACCOUNTS)
    load("identity", "silo,id eu,1 eu,2")
    load("identity", "silo,id us,1 eu,2", force=True)
    assert found("leavers", "account") == []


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
