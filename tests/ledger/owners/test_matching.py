"""Whom a rule fits, today and as people come and go."""

import shutil

import pytest

from collectorweb.errors import Refused
from ledger.checks import CHECKS
from ledger.concepts import Concept
from ledger.derived import store
from ledger.derived.owner_tables import QUESTIONS
from ledger.rules import Comparison, Rule
from ledger.trust import doubts
from lines.models import Line
from lines.runs.bases import clear_bases
from tests.ledger.owners.support import LOGIN, MAIL, NUMBER, accounts, owners, people, questions, rules
from tests.ledger.support import cells, go_back, ledger, load, march, rows_of

pytestmark = pytest.mark.usefixtures("db", "home")


def test_numbers_and_mail_addresses_match_however_they_are_written_and_empty_ones_never():
    people("id,mail\n42,Ann@X.org\n007,n/a\n0,-\nE9,cy@x.org\n")
    accounts(
        "id,number,mail\nzeros,00042,\nbare,7,\nnought,000,\ncase,e9,\nspaced,, ANN@x.org \nfiller,,n/a\ndash,,-\n"
        "list,,x@y.org | SMTP:cy@x.org\nempty,,\naccent,,änn@x.org\n"
    )
    rules(NUMBER, MAIL)
    matched = {"zeros": "42", "bare": "007", "case": "E9", "spaced": "42", "list": "E9"}
    assert {account: person for account, person in owners().items() if person} == matched


def test_a_login_is_made_from_the_name_without_accents_and_needs_every_part():
    people("id,given_name,surname\n1,Jörg,Müller\n2,Seán,O’Brien-Weiß\n3,,Solo\n4,Łucja,van der Berg\n5,Åse,Sørby\n")
    logins = {"JMuller": "1", "jmueller": "1", "sobrienweiss": "2", "so'brien-weiss": "2", "solo": None}
    logins |= {"lvanderberg": "4", "asoerby": "5", "j.muller": None, "jmüller": "1"}
    accounts("id,login\n" + "".join(f"{login},{login}\n" for login in logins))
    rules(LOGIN)
    assert owners() == logins


def test_the_text_of_a_pattern_is_only_text():
    people("id,surname 1,Ash")
    accounts("id,login a,$silo');ash%")
    rules(Rule(Comparison.PATTERN, "login", "$silo');{surname}%"))
    assert owners() == {"a": "1"}


def test_a_rule_that_fits_two_matches_neither_and_leaves_the_account_to_the_next():
    people("id,given_name,surname,mail 1,Jo,Ash,jo@x 2,Jim,Ash,jim@x 3,Cy,Elm,cy@x")
    accounts("id,login,mail,identity a,jash,jim@x, b,jash,, c,celm,jo@x, d,celm,,1 e,celm,,99")
    rules(LOGIN, MAIL)
    assert owners() == {"a": "2", "b": None, "c": "3", "d": "1", "e": "3"}
    assert questions() == {"b": QUESTIONS["several"]}
    assert rows_of("SELECT linked_by, rule, author FROM account_owners WHERE id IN ('a', 'd') ORDER BY id") == [
        ("rule", "mail is the same mail as the person’s mail", "ed"),
        ("load", None, None),
    ]


def test_a_value_that_a_crowd_shares_matches_nobody():
    people("id,mail " + " ".join(f"{number},all@x" for number in range(30)))
    accounts("id,mail a,all@x")
    rules(MAIL)
    assert (owners(), questions()) == ({"a": None}, {"a": QUESTIONS["several"]})


def test_rules_are_a_silos_own_and_may_keep_to_one_silo_of_people():
    people("silo,id eu,1 us,1")
    accounts("silo,id,number ad,a,1 crm,b,1")
    rules(Rule(Comparison.NUMBER, "number", "id", "us"), silo="ad")
    assert rows_of("SELECT id, identity_silo FROM accounts ORDER BY id") == [("a", "us"), ("b", None)]


def test_computers_need_no_owner_unless_the_silo_says_otherwise():
    people("id 1")
    accounts("id,kind,number,ou pc,Computer,1,x krbtgt,system,,x ann,user,,rooms")
    assert (list(questions()), CHECKS["no-identity"].count(ledger())) == (["ann"], 1)
    rules(NUMBER)
    assert owners()["pc"] is None
    rules(NUMBER, exempt_by="ou", exempt_values=("Rooms",))
    assert (list(questions()), owners()["pc"]) == (["krbtgt"], "1")


STAYER = "9,Zoe,Yew,zoe@x,"
JO = "1,Jo,Ash,jash@x,"


def nights(*rows, rule=MAIL):
    """One account from the first night on, and the people of each night. Gives its owner on each."""
    accounts("id,login,mail a,jash,jash@x", 1)
    for day, night in enumerate(rows, 1):
        people(f"id,given_name,surname,mail,end {STAYER} {night}".strip(), day)
        if day == 1:
            rules(rule, day=1)
    return [owners(day)["a"] for day in range(1, len(rows) + 1)]


@pytest.mark.parametrize("leaving", ["", "1,Jo,Ash,,2024-03-01", "1,Jo,Ash,left-1@x,2024-03-01"])
def test_an_account_stays_a_leavers_when_the_row_or_the_mail_goes_and_when_a_namesake_comes(leaving):
    assert nights(JO, leaving, f"{leaving} 2,Jim,Ash,jash@x,".strip()) == ["1", "1", "1"]
    assert (questions(2), questions(3)) == ({}, {"a": QUESTIONS["successor"]})
    assert cells(CHECKS["leavers"].find(ledger()), "account") == ["a"]


def test_rules_that_come_after_the_leaver_has_vanished_find_them_too():
    people(f"id,given_name,surname,mail,end {STAYER} {JO}", 1)
    people(f"id,given_name,surname,mail,end {STAYER}", 2)
    accounts("id,login a,jash", 3)
    assert CHECKS["leavers"].count(ledger()) is None
    rules(LOGIN)
    assert rows_of("SELECT owner, owner_has_left FROM account_owners") == [("1", True)]
    assert CHECKS["leavers"].count(ledger()) == 1


def test_an_account_follows_a_change_of_name_until_someone_else_fits():
    married = "1,Jo,Birch,,"
    assert nights(JO, married, f"{married} 2,Jim,Ash,,", rule=LOGIN) == ["1", "1", None]


def test_when_one_of_two_namesakes_vanishes_the_account_goes_to_neither():
    jim = "2,Jim,Ash,,"
    assert nights(f"{JO} {jim}", jim, rule=LOGIN) == [None, None]


def test_a_corrected_address_takes_the_account_with_it_for_good():
    jim = "2,Jim,Ash,jash@x,"
    assert nights(f"{JO} 2,Jim,Ash,,", f"1,Jo,Ash,jo@x, {jim}", jim) == ["1", "2", "2"]


def test_an_id_that_is_given_out_again_is_not_the_leavers():
    nights(JO, "", rule=LOGIN)
    accounts("id,login,mail z,zyew,", 3)
    accounts("id,login,mail z,zyew, a,jash,", 4)
    assert (owners()["a"], questions()) == ("1", {"a": QUESTIONS["made later"]})
    people(f"id,given_name,surname,mail,end {STAYER} 2,Jim,Ash,,", 5)
    assert (owners()["a"], questions()) == ("2", {})


def test_people_who_are_loaded_anew_under_other_ids_have_not_left():
    accounts("id,mail a,ann@x", 1)
    first = people("id,mail 1,ann@x", 1)
    rules(MAIL, day=1)
    people("id,mail E1,ann@x", 2)
    assert (owners(), questions()) == ({"a": "E1"}, {})
    go_back(first, march(3))
    assert (owners(), questions()) == ({"a": "1"}, {})
    clear_bases(Line.objects.get(pk="identity"), None, "ledger/identity")
    people("id,mail P1,ann@x", line="other")
    assert (owners(), questions()) == ({"a": "P1"}, {})


def test_access_follows_a_rule_from_the_day_on_which_it_was_saved():
    people("id 1", 1)
    accounts("id,number a,01", 1)
    load("group", "id g", at=march(1))
    load("membership", "group,member g,a", at=march(1))
    links = ledger().recipes["account_access"].digest
    rules(NUMBER, day=2)
    rules(day=3)
    assert [rows_of("SELECT identity FROM access", day) for day in (1, 2, 3)] == [[(None,)], [("1",)], [(None,)]]
    assert ledger(2).recipes["account_access"].digest == links


def test_a_rule_whose_attribute_is_no_longer_loaded_is_warned_of_and_may_stay():
    people("id,mail 1,a@x")
    accounts("id,mail,number a,a@x,1")
    rules(MAIL)
    accounts("id,number a,1")
    [doubt] = doubts(ledger(), list(Concept))
    assert 'Matching rule 1 of main cannot work: the accounts are no longer loaded with "mail"' in doubt.message
    rules(MAIL, NUMBER)
    assert owners() == {"a": "1"}


def test_rules_that_cannot_work_are_refused():
    people("id,surname 1,Ash")
    accounts("id,login,number a,ash,1")
    faults = {
        'Rule 1: No account of the silo has a value for "numbr".*number': [Rule(Comparison.NUMBER, "numbr", "id")],
        'Rule 1: No person has a value for "given_name"': [LOGIN],
        "Rule 2: It repeats": [NUMBER, NUMBER],
        "brace without its partner": [Rule(Comparison.PATTERN, "login", "{surname")],
        "names 1 to 10": [Rule(Comparison.PATTERN, "login", "admin")],
        'The silo "hr" has no identities': [Rule(Comparison.NUMBER, "number", "id", "hr")],
        "may have 10 rules": [NUMBER] * 11,
    }
    for message, chosen in faults.items():
        with pytest.raises(Refused, match=message):
            rules(*chosen)


def test_what_is_remembered_of_people_is_as_secret_as_their_load_and_can_be_made_again(home):
    secret = {"settings": {"encrypt": True}}
    people("id,mail 1,ann@x 2,bob@x", **secret)
    people("id,mail 2,bob@x", **secret)
    accounts("id,mail a,ann@x")
    rules(MAIL)
    assert owners() == {"a": "1"}
    assert all(source.sealed_key for source in ledger().recipes["identity_past"].sources)
    assert ledger().is_encrypted(["owner_links"])
    store.in_memory.clear()
    shutil.rmtree(home / "derived")
    assert owners() == {"a": "1"}
