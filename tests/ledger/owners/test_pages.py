"""The pages on owners, and the API."""

import html
import json
import re

import pytest

from ledger.models import OwnerEntry
from ledger.owners.offers import offered_rules
from ledger.owners.previews import preview
from ledger.owners.queue import accounts_in
from ledger.rules import Comparison, Rule, RuleSet
from tests.ledger.owners.support import LOGIN, MAIL, accounts, decided, owners, people, rules
from tests.ledger.support import evidence, exported, ledger, load, march, text_of

pytestmark = pytest.mark.usefixtures("db", "home")

RULES, DECIDE, QUEUE = "/ledger/owners/rules/?silo=main", "/ledger/owners/decide/", "/ledger/owners/queue/"


@pytest.fixture
def firm():
    people("id,given_name,surname,mail,active 1,Jo,Ash,jo@x, 2,Jim,Ash,jim@x, 3,Cy,Elm,cy@x,false 4,Di,Fir,di@x,", 1)
    accounts("id,login,mail,kind a,jash,jim@x, b,jash,, c,celm,, d,adm-di.fir2,, e,svc,, pc,pc$,,computer", 1)


def packed(*keys):
    return json.dumps([part for key in keys for part in ("main", key)])


def hidden(response, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', response.content.decode())[1])


def test_from_no_rules_to_who_in_a_group_has_left(firm, signed_in):
    load("group", "id admins", at=march(1))
    load("membership", "group,member admins,a admins,c admins,e admins,pc", at=march(1))
    editor, group = signed_in("editor"), {"silo": "main", "id": "admins"}
    assert "3 accounts have no owner" in text_of(editor.get("/ledger/records/group/holders/", group))
    offer = editor.get("/ledger/owners/")
    assert "Of 6 accounts, the rules match 2, of which 1 belongs to someone who has left" in text_of(offer)
    taken = editor.post(
        "/ledger/owners/offers/", {name: hidden(offer, name) for name in ("rules", "seen")}, follow=True
    )
    assert "They match 2 accounts, and leave 3 to decide" in text_of(taken)
    page = text_of(editor.get("/ledger/records/group/holders/", group))
    assert "1 of these 4 accounts belongs to someone who has left, and 1 of those is still enabled" in page
    [row] = exported(editor, "/ledger/records/group/holders/", **group, only="left")
    assert (row["account"], row["owner"], row["how"]) == ("celm", "Cy Elm", f"Rule 2: {LOGIN}")
    about = evidence(editor.get("/ledger/records/group/holders/", group | {"export": "csv"}))
    assert "matching rules of main, saved by editor" in about["Loads"]
    earlier = editor.get("/ledger/records/group/holders/", group | {"export": "csv", "date": "2024-03-02"})
    assert "matching rules" not in evidence(earlier)["Loads"]


def test_a_rule_that_mostly_contradicts_the_loads_is_not_offered_and_a_domain_is_allowed_for():
    people("id,given_name,surname 1,Jo,Ash 2,Cy,Elm 3,Di,Fir")
    accounts("id,login,identity,staff_no a,jo.ash@x.org,1,2 b,cy.elm@x.org,2,1 c,di.fir@x.org,,3")
    offered = offered_rules(ledger(), "main", RuleSet())
    assert offered == [Rule(Comparison.PATTERN, "login", "{given_name}.{surname}@x.org")]


def test_the_editor_counts_before_it_saves_and_keeps_what_was_typed(firm, signed_in):
    editor = signed_in("editor")
    form = {"seen": 0, "exempt_by": "kind", "exempt_values": "computer, system", "account": ["login", "mail", ""]}
    form |= {"compare": ["pattern", "mail", "mail"], "identity": [LOGIN.identity, "mail", ""]}
    counted = editor.post(RULES, form | {"up": 1})
    assert [(row["rule"], row["counts"].matched, row["counts"].ambiguous) for row in counted.context["rows"][:2]] == [
        (MAIL, 1, 0),
        (LOGIN, 1, 1),
    ]
    refused = editor.post(RULES, form | {"identity": ["{surnam}", "mail", ""], "save": ""})
    assert 'Rule 1: No person has a value for "surnam"' in text_of(refused, 400)
    assert (hidden(refused, "identity"), OwnerEntry.objects.count()) == ("{surnam}", 0)
    assert editor.post(RULES, form | {"save": ""}).status_code == 302
    assert "has changed the rules" in text_of(editor.post(RULES, form | {"remove": 0, "save": ""}), 409)
    assert "takes the owner from 1" in text_of(editor.post(RULES, form | {"remove": 0}))
    assert "Save the rules" not in text_of(signed_in("viewer").get(RULES))
    assert "has no accounts" in text_of(editor.get("/ledger/owners/rules/?silo=other"), 404)


def test_a_preview_says_where_a_rule_disagrees_with_what_is_known(firm):
    decided("personal", "a", "1")
    decided("personal", "c", "3")
    tried = preview(ledger(), "main", RuleSet((MAIL, LOGIN)))
    assert [(rule.matched, rule.agreeing, rule.disagreeing) for rule in tried.rules] == [(0, 0, 1), (0, 1, 0)]
    assert (tried.by_decision, tried.exempt, tried.unowned) == (2, 1, 3)


def test_the_queue_suggests_people_with_reasons(firm):
    accounts("silo,id,login,identity crm,s,SVC,3", line="crm")
    rules(MAIL, LOGIN)
    decided("unknown", "c")
    found = {
        row["account"]["id"]: [(item["person"]["id"], item["reasons"][0]) for item in row["suggestions"]]
        for row in accounts_in(ledger(), "queue", suggest=True)
    }
    assert found == {
        "b": [("1", "Rule 2 fits them, by its login"), ("2", "Rule 2 fits them, by its login")],
        "c": [],
        "d": [("4", "Its login has their name")],
        "e": [("3", "They have the same login in crm")],
    }


def test_a_reviewer_takes_suggestions_but_never_one_of_two_that_are_as_good(firm, reviewer):
    page = reviewer.get(QUEUE).content.decode()
    first = list(map(html.unescape, re.findall(r'name="first" value="([^"]*)"', page)))
    reviewer.post(DECIDE, {"seen": 0, "take_first": "", "first": first, "account": [packed("b"), packed("d")]})
    assert (owners()["b"], owners()["c"], owners()["d"]) == (None, None, "4")
    answer = reviewer.post(DECIDE, {"seen": 0, "pick": packed("b", "2"), "next": "//elsewhere.example/"})
    assert (answer.url, owners()["b"]) == (QUEUE, "2")
    late = reviewer.post(DECIDE, {"seen": 0, "pick": packed("b", "1")}, follow=True)
    assert ('reviewer has decided on "b"' in text_of(late), owners()["b"]) == (True, "2")


def test_a_name_that_leaves_a_doubt_is_asked_about(firm, reviewer):
    form = {"seen": 0, "kind": "service", "account": [packed("d"), packed("e")], "reason": "Backups"}
    asked = reviewer.post(DECIDE, form | {"person": "ash"})
    assert all(words in text_of(asked) for words in ("Whose are these 2 accounts?", "Jo Ash", "Jim Ash"))
    assert "Nobody is called" in text_of(reviewer.post(DECIDE, form | {"person": "zed"}))
    assert "Choose whom you mean" in text_of(reviewer.post(DECIDE, form | {"person": "Fir"}))
    assert not OwnerEntry.objects.exists()
    reviewer.post(DECIDE, form | {"owner": packed("2")})
    reviewer.post(DECIDE, form | {"seen": 1, "kind": "shared", "account": packed("d"), "person": "DI@x"})
    page = text_of(reviewer.get("/ledger/records/account/access/", {"silo": "main", "id": "e"}))
    assert re.search("Service account, answered for by Jim Ash A decision by reviewer, .*“Backups”", page)
    assert "answers for this shared account" in text_of(
        reviewer.get("/ledger/records/identity/access/", {"silo": "main", "id": "4"})
    )
    assert [row["accounts"] for row in exported(reviewer, "/ledger/owners/log/")] == ["d", "d | e"]


def test_a_whole_list_is_decided_on_only_if_it_is_as_it_was_seen(firm, reviewer):
    form = {"seen": 0, "kind": "shared", "person": "4", "list": "queue", "q": "jash"}
    assert "The list now has 2 accounts" in text_of(reviewer.post(DECIDE, form | {"everything": 3}, follow=True))
    assert "Marked 2 accounts as shared" in text_of(reviewer.post(DECIDE, form | {"everything": 2}, follow=True))
    assert "Decide" not in text_of(reviewer.get(QUEUE, {"date": "2024-03-02"}))


def test_the_pages_of_an_empty_ledger_say_what_is_missing(reviewer):
    assert "The ledger has no accounts" in text_of(reviewer.get("/ledger/owners/"))
    accounts("id a")
    assert "no people to whom these accounts could belong" in text_of(reviewer.get("/ledger/owners/"))
    assert "no load of identities" in text_of(reviewer.get(QUEUE))


def test_the_api_tries_saves_lists_and_decides(firm, api):
    admin, base = api("admin"), "/api/ledger/owners/"
    offered = admin.post(f"{base}rules/preview/?silo=main", {"rules": []}).json()["offered"]
    tried = admin.post(f"{base}rules/preview/?silo=main", {"rules": offered}).json()
    assert ([rule["matched"] for rule in tried["rules"]], tried["unowned"]) == ([1, 1], 3)
    assert admin.put(f"{base}rules/?silo=main", {"rules": offered, "seen": 0}).json()["saved_by"] == "admin"
    assert admin.put(f"{base}rules/?silo=main", {"rules": [], "seen": 0}).status_code == 409
    assert admin.get(f"{base}rules/", {"silo": "main", "as_of": "2024-03-02"}).json()["rules"] == []
    waiting = admin.get(base, {"list": "queue", "search": "adm"}).json()
    account, person = waiting["results"][0]["account"], waiting["results"][0]["suggestions"][0]["person"]
    named = [{part: record[part] for part in ("silo", "id")} for record in (account, person)]
    decision = {"kind": "personal", "accounts": named[:1], "owner": named[1], "seen": waiting["last_entry"]}
    assert admin.post(f"{base}decisions/", decision).json() == {"accounts": 1, "last_entry": 2}
    [link] = admin.get(base, {"list": "decision"}).json()["results"]
    assert (link["owner"]["name"], link["author"]) == ("Di Fir", "admin")
    assert [entry["kind"] for entry in admin.get(f"{base}log/").json()["results"]] == ["personal", "rules"]
    told = admin.get("/api/ledger/history/", {"concept": "account", "silo": "main", "id": "d"}).json()["results"]
    assert told[0]["cause"] == "decision by admin"
