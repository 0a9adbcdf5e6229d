"""What changed between two days, and every way in which a history can show a loss."""

import pytest

from ledger.concepts import Concept
from ledger.history import history, versions
from ledger.queries.changes import changes
from ledger.queries.scopes import Scope
from tests.ledger.support import cells, ledger, load, march, text_of

pytestmark = pytest.mark.usefixtures("db", "home")

FIRST = {
    "organisation": "id,name,parent all,Firm, fin,Finance,all ops,Operations,all",
    "identity": "id,surname,organisation 1,Ash,fin 2,Birch,ops 3,Cedar,fin 4,Ashdown,ops",
    "account": "silo,id,identity,disabled ad,ann,1,false ad,bob,2,false ad,cy,3,false ad,di,4,true",
    "group": "silo,id ad,team ad,pay ad,ops",
    "membership": "silo,group,member ad,team,ann ad,pay,team ad,ops,bob ad,ops,cy",
    "application": "id,name bank,Bank",
    "permission": "silo,id,application bank,wire,bank bank,view,bank",
    "right": "silo,permission,holder bank,wire,pay bank,view,di",
}


def first_night(*without):
    for concept in FIRST.keys() - without:
        load(concept, FIRST[concept], at=march(1))


def test_changes_for_everything_or_for_one_silo_application_organisation_or_person(reviewer):
    first_night()
    for concept, text in {
        "identity": "id,surname,organisation 1,Ash,ops 2,Birch,ops 4,Ashdown,ops",
        "account": "silo,id,identity,disabled ad,ann,1,false ad,bob,2,true ad,di,4,false wiki,new,3,false",
        "membership": "silo,group,member ad,ops,ann ad,pay,team ad,ops,bob ad,ops,cy",
    }.items():
        load(concept, text, at=march(2), force=True)

    def found(*scope, **more):
        rows = cells(changes(ledger(1), ledger(2), Scope(*scope), **more), "account", "change", "held", "through")
        return [" ".join(filter(None, row)) for row in rows]

    ann = ["ann gained ops", "ann lost wire team", "ann lost team", "ann lost pay team"]
    cy = ["cy removed", "cy lost ops"]
    assert found() == [*ann, "bob disabled", *cy, "di enabled", "new made"]
    assert found("main", Concept.ORGANISATION, "all") == found()[:-1]
    assert found("main", Concept.ORGANISATION, "fin") == [*ann, *cy]
    assert found("main", Concept.IDENTITY, "3") == [*cy, "new made"]
    assert found("main", Concept.APPLICATION, "bank") == ["ann lost wire team", "di enabled"]
    assert (found("wiki"), found("bank")) == (["new made"], ["ann lost wire team"])
    assert found(search="CEDAR", only="lost") == ["cy lost ops"]

    def page(status=200, **asked):
        return text_of(reviewer.get("/ledger/changes/", {"since": "2024-03-01", **asked}, follow=True), status)

    assert "For the identity Cedar" in page(about="cedar")
    assert "Which do you mean? Ash Identity 1, in main Ashdown" in page(about="as")
    assert "No person, organisation or application is called" in page(about="nobody")
    assert "is after the second" in page(400, since="2024-03-03", date="2024-03-02")
    assert 'has no identity "9"' in page(404, concept="identity", silo="main", id="9")
    asked = {"since": "2024-03-01", "concept": "identity", "silo": "main", "id": "2"}
    answer = reviewer.get("/api/ledger/changes/", asked).json()
    assert ([row["change"] for row in answer["results"]], answer["counts"]["disabled"]) == (["disabled"], 1)


def test_a_first_load_is_not_passed_off_as_new_accounts():
    load("group", "id g", at=march(1))
    load("account", "id ann", at=march(2))
    assert changes(ledger(1), ledger(2), Scope()).warnings == [
        "The accounts of account were first loaded in this period, so what shows as new may be older."
    ]


@pytest.mark.parametrize(
    ("concept", "gone", "lost"),
    [
        ("membership", "ad,team,ann", ["team", "pay", "wire"]),
        ("membership", "ad,pay,team", ["pay", "wire"]),
        ("right", "bank,wire,pay", ["wire"]),
        ("group", "ad,pay", ["pay", "wire"]),
        ("permission", "bank,wire,bank", ["wire"]),
        ("account", "ad,ann,1,false", ["team", "pay", "wire"]),
    ],
)
def test_a_history_shows_each_way_of_losing_access(concept, gone, lost):
    first_night("organisation", "application")
    load(concept, FIRST[concept].replace(f" {gone}", ""), at=march(2), force=True)
    for subject in ((Concept.ACCOUNT, "ad", "ann"), (Concept.IDENTITY, "main", "1")):
        assert cells([row for row in history(ledger(), *subject) if row["change"] == "lost"], "before") == lost


def test_access_is_lost_when_a_silo_gets_its_first_group_and_so_stops_looking_elsewhere():
    first_night("organisation", "application", "identity")
    load("group", FIRST["group"] + " bank,tellers", at=march(2))
    assert cells(history(ledger(), Concept.ACCOUNT, "ad", "ann"), "change", "before")[0] == ("lost", "wire")


def test_a_person_whose_row_goes_keeps_what_their_accounts_hold(monkeypatch):
    first_night("organisation", "application", "permission", "right")
    load("identity", FIRST["identity"].replace(" 1,Ash,fin", ""), at=march(2), force=True)
    load("membership", FIRST["membership"].replace(" ad,pay,team", ""), at=march(3), force=True)
    entries = cells(history(ledger(), Concept.IDENTITY, "main", "1"), "at", "change", "before")
    assert [entry for entry in entries if entry[0] > march(1)] == [
        (march(3), "lost", "pay"),
        (march(2), "removed", None),
    ]
    monkeypatch.setattr(versions, "MOST_COMMITS", 1)
    assert cells(history(ledger(), Concept.IDENTITY, "main", "1"), "change", "before") == [("lost", "pay")]
