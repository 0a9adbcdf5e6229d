"""What each built-in check finds, in what words, and what closes it."""

from datetime import date

import pytest

from findings import marks, rules
from findings.checks.documents import parse_check
from findings.checks.revisions import BUILTIN_FOLDER, shipped
from findings.evaluation import evaluate
from findings.models import Finding
from findings.trying import try_check
from ledger.owners.entries import Decision, Named, decide
from tests.findings.support import check, findings, load, only, sentences, states, tune, user

pytestmark = pytest.mark.usefixtures("clock")


@pytest.mark.parametrize("path", sorted(BUILTIN_FOLDER.glob("*.yaml")), ids=lambda path: path.stem)
def test_it_is_a_check_like_any_other(path):
    definition = parse_check(path.read_bytes())
    assert definition == shipped(definition.id)
    assert all([definition.why, definition.what_to_do, definition.sentence, definition.together])


def test_leavers_say_how_they_left():
    only("leavers")
    people = "id,surname,end,active 1,Ash,2024-02-20, 2,Birch,,false 3,Cole,2024-03-01, 4,Dunn,,"
    load("identity", people + " 5,Elm,,")
    load("account", "id,identity,disabled,last_login a,1,,2024-02-21 b,2,, c,3,, d,4,, e,5,, off,1,true,")
    load("identity", people)
    assert sentences("leavers") == [
        "The account a in main is enabled, though Ash left on 2024-02-20, and it was used on 2024-02-21.",
        "The account b in main is enabled, though Birch is no longer active in main.",
        "The account e in main is enabled, though Elm has been missing from main since 2024-03-01.",
    ]
    first = findings()[0]
    assert (first.paths, first.together) == (
        ["Ash → a"],
        "accounts in main are enabled, though their people have left.",
    )
    assert (first.get_severity_display(), first.due_on) == ("high", date(2024, 3, 2))


def test_use_after_the_last_day_counts_from_its_end_and_outlasts_disabling():
    only("used-after-leaving")
    load("identity", "id,surname,end 1,Ash,2024-02-20 2,Birch,2024-02-20T12:00")
    load(
        "account",
        "id,identity,disabled,last_login late,1,true,2024-02-21T01:00 in-time,1,,2024-02-20T23:00 "
        "after-noon,2,,2024-02-20T13:00 never,1,,",
    )
    assert sentences("used-after-leaving") == [
        "The account after-noon in main was used on 2024-02-20, after Birch had left on 2024-02-20.",
        "The account late in main was used on 2024-02-21, after Ash had left on 2024-02-20.",
    ]
    tune("used-after-leaving", {"grace_hours": "2"})
    assert set(states("used-after-leaving").values()) == {"withdrawn"}


def test_an_account_becomes_dormant_as_days_pass_and_its_use_fixes_that(clock):
    only("dormant")
    load("identity", "id,surname 1,Ash")
    load("account", "id,identity,disabled,last_login a,1,,2023-12-10 off,1,true,2020-01-01 unused,1,,")
    assert sentences("dormant") == []
    clock.pass_days(10)
    evaluate()
    assert sentences("dormant") == ["The account a in main has not been used since 2023-12-10."]
    assert findings("dormant")[0].paths == ["Ash → a"]
    load("account", "id,identity,disabled,last_login a,1,,2024-03-10")
    assert states("dormant") == {"a": "fixed"}


def test_accounts_without_a_last_login_are_not_checked():
    load("account", "id,last_login a,")
    assert check("dormant").not_checked.startswith("The ledger has no load of accounts with their last_login. Map")
    assert check("never-used").not_checked == check("dormant").not_checked


def test_never_used_spares_new_accounts_future_starters_and_silos_that_do_not_know(clock):
    only("never-used")
    load("identity", "id,start 1, 2,2025-01-01")
    accounts = "silo,id,identity,last_login main,used,1,2024-02-01 main,old,1, main,early,2, other,x,,"
    load("account", accounts)
    clock.pass_days(1)
    load("account", accounts + " main,new,1,")
    assert sentences("never-used") == ["The account old in main has never been used."]
    clock.pass_days(31)
    evaluate()
    assert states("never-used") == {"new": "open", "old": "open"}


def test_several_accounts_are_one_finding_that_each_account_shows():
    only("several-accounts")
    load("identity", "silo,id,surname hr,1,Ash hr,2,Birch")
    load("account", "silo,id,identity,disabled ad,a,1, ad,a2,1, erp,a,1, ad,b,2, ad,b2,2,true ad,x,, ad,y,,")
    assert sentences("several-accounts") == ["Ash has 2 enabled accounts in ad: a, a2."]
    [finding] = Finding.objects.concerning("account", "ad", "a2")
    assert finding.paths == ["Ash → a", "Ash → a2"]
    assert list(Finding.objects.concerning("identity", "hr", "1")) == [finding]


class TestMovers:
    HELD = "group,member all,a all,b all,c sales,a sales,b"

    @pytest.fixture(autouse=True)
    def ash_moves(self, clock):
        only("movers")
        load("organisation", "id,name S,Sales F,Finance")
        load("identity", "id,surname,organisation 1,Ash,S 2,Birch,S 3,Cole,F")
        load("account", "id,identity a,1 b,2 c,3")
        load("group", "id,name all,All sales,Selling new,New")
        load("membership", self.HELD)
        clock.pass_days(1)
        load("identity", "id,surname,organisation 1,Ash,F 2,Birch,S 3,Cole,F")

    def test_only_what_is_old_and_unusual_in_the_new_job_is_found(self):
        load("membership", self.HELD + " new,a")
        assert sentences("movers") == [
            "Ash moved from Sales to Finance, and their account a in main still has Selling."
        ]
        assert findings("movers")[0].paths == ["a → Selling"]

    def test_neither_time_nor_colleagues_close_it_but_taking_it_away_does(self, clock):
        clock.pass_days(90)
        load("membership", self.HELD + " sales,c")
        assert states("movers") == {"a": "open"}
        run = load("membership", self.HELD.replace(" sales,a", ""))
        assert findings("movers").get().fixed_by == run

    def test_moving_back_fixes_it(self):
        load("identity", "id,surname,organisation 1,Ash,S 2,Birch,S 3,Cole,F")
        assert states("movers") == {"a": "fixed"}

    def test_an_organisation_with_a_new_id_has_no_movers(self, clock):
        clock.pass_days(40)
        load("identity", "id,surname,organisation 1,Ash,F2 2,Birch,S 3,Cole,F2")
        assert findings("movers").count() == 1


class TestNewHolders:
    HELD = "group,member admins,a admins,ops"

    @pytest.fixture(autouse=True)
    def b_joins(self, clock):
        only("new-privileged")
        load("account", "id a b")
        load("group", "id,name admins,Admins ops,Operators")
        load("membership", self.HELD)
        assert check("new-privileged").not_checked.startswith("No group or permission is marked as privileged.")
        self.mark = marks.mark(None, "group", "main", "admins")
        evaluate()
        assert check("new-privileged").not_checked == "There is no earlier load to compare with yet."
        clock.pass_days(1)
        self.run = load("membership", self.HELD + " ops,b")

    def test_a_gain_through_a_nested_group_is_found_with_its_path_and_run(self):
        assert sentences("new-privileged") == ["The account b in main has gained the privileged group Admins."]
        [finding] = Finding.objects.concerning("group", "main", "admins")
        assert (finding.paths, finding.access[0]["through"]) == (["b → Operators → Admins"], "ops")
        assert finding.events.get().run == self.run

    def test_it_stays_open_when_it_is_no_longer_new(self, clock):
        clock.pass_days(90)
        evaluate()
        assert states("new-privileged") == {"b": "open"}
        load("membership", self.HELD)
        assert states("new-privileged") == {"b": "fixed"}

    def test_unmarking_withdraws_it(self):
        marks.unmark(user(), self.mark)
        load("membership", self.HELD + " ops,b")
        assert states("new-privileged") == {"b": "withdrawn"}
        assert "a mark was removed" in findings("new-privileged").get().events.last().text

    def test_a_marked_group_with_a_new_id_is_no_fix(self):
        load("group", "id,name root,Admins ops,Operators")
        assert states("new-privileged") == {"b": "open?"}
        assert 'lacks what is marked as privileged: "Admins"' in check("new-privileged").not_checked


class TestSeparationOfDuties:
    NAME = "separation-of-duties"
    PAY = ({"rule": "Pay", "access": "Enter", "severity": "critical"}, {"rule": "Pay", "access": "approve"})

    @pytest.fixture(autouse=True)
    def ash_holds_both(self, clock):
        only(self.NAME)
        load("identity", "silo,id,surname hr,1,Ash hr,2,Birch")
        load("account", "silo,id,identity,disabled ad,a,1, erp,ash,1, ad,b,2, erp,birch,2,true erp,robot,,")
        load("group", "silo,id,name ad,clerks,Clerks ad,entry,Enter")
        load("membership", "silo,group,member ad,clerks,a ad,clerks,b ad,entry,clerks ad,clerks,entry")
        load("permission", "silo,id,name erp,p1,Approve erp,p2,Audit erp,p3,Release")
        load("right", "silo,permission,holder erp,p1,ash erp,p1,birch erp,p1,robot erp,p2,robot")
        self.set_rules(*self.PAY)

    def set_rules(self, *rows):
        rules.save_rules(None, rows)
        evaluate()

    def test_it_looks_across_accounts_silos_and_nested_groups(self):
        assert sentences(self.NAME) == ["Ash holds Approve and Enter, which the rule “Pay” keeps apart."]
        finding = findings(self.NAME).get()
        assert finding.paths == ["a → Clerks → Enter", "ash → Approve"]
        assert finding.get_severity_display() == "critical"
        for subject in [("identity", "hr", "1"), ("account", "erp", "ash"), ("group", "ad", "entry")]:
            assert list(Finding.objects.concerning(*subject)) == [finding]

    def test_a_set_needs_every_side_and_any_of_a_sides_access(self):
        three = [{"rule": "Three", "access": name} for name in ("p1", "p2", "p3")]
        sides = [
            {"rule": "Either", "side": side, "access": name} for side, name in [("A", "p1"), ("B", "p2"), ("B", "p3")]
        ]
        self.set_rules(*three, *sides)
        assert sentences(self.NAME) == ["robot holds Approve and Audit, which the rule “Either” keeps apart."]
        assert states(self.NAME)["1"] == "withdrawn"

    def test_a_rule_that_names_something_unknown_is_no_all_clear(self):
        self.set_rules(*self.PAY, {"rule": "Typo", "access": "Aprove"}, {"rule": "Typo", "access": "Audit"})
        assert 'no group or permission "Aprove" of the rule "Typo"' in check(self.NAME).not_checked
        load("right", "silo,permission,holder erp,p1,birch")
        assert states(self.NAME) == {"1": "open?"}
        self.set_rules(*self.PAY)
        assert states(self.NAME) == {"1": "fixed"}

    def test_a_copy_gives_the_same_in_its_own_process(self):
        [row] = try_check(check(self.NAME).definition).rows
        assert row.facts == findings(self.NAME).get().facts


def test_accounts_with_no_owner_are_those_that_are_nobodys_and_need_somebody():
    only("no-owner")
    load("identity", "id 1")
    accounts = "id,identity,disabled,kind own,1,, wrong,7,, off,,true, pc,,,computer robot,,,"
    load("account", accounts + " blank,,,")
    assert [each.paths for each in findings("no-owner")] == [
        ["blank → nobody"],
        ["robot → nobody"],
        ["wrong → 7, whom the ledger does not know"],
    ]
    decide(user(), [Decision("service", [Named("main", "robot")], Named("main", "1"))])
    load("account", accounts + " blank,1,,")
    assert states("no-owner") == {"blank": "fixed", "robot": "withdrawn", "wrong": "open"}


def test_owners_of_service_accounts_and_applications_who_have_left():
    only("owners-left")
    load("identity", "id,surname,mail 1,Ash,ash@example.org 2,Birch,")
    load("account", "id robot")
    load("application", "id,name,owner books,Books,ash@example.org crm,CRM,2 wiki,Wiki,")
    decide(user(), [Decision("service", [Named("main", "robot")], Named("main", "1"))])
    load("identity", "id,surname,mail 2,Birch,")
    assert sentences("owners-left") == [
        "Ash has left, and still owns the application Books in main.",
        "Ash has left, and still owns the service account robot in main.",
    ]


def test_managers_who_have_left_or_vanished():
    only("managers-left")
    people = "id,surname,manager,active 1,Ash,2, 2,Birch,,false 3,Cole,4, 5,Elm,2,false"
    load("identity", people + " 4,Dunn,,")
    load("identity", people)
    assert sentences("managers-left") == [
        "Birch has left, and is still the manager of Ash.",
        "Dunn has left, and is still the manager of Cole.",
    ]


def test_references_that_lead_nowhere():
    only("references")
    load("group", "id g")
    load("account", "id a")
    load("membership", "group,member g,a g,ghost")
    load("membership", "group,member g,ghost", line="again")
    assert sentences("references") == [
        "In main, the group g names ghost as its member. No account or group has this key."
    ]
    load("account", "id a ghost")
    assert states("references") == {"g": "fixed"}


def test_a_person_whom_hr_dropped_is_no_unknown_reference():
    only("references")
    load("identity", "id,manager 1, 2,1")
    load("account", "id,identity a,1 b,7")
    load("identity", "id,manager 2,1")
    assert sentences("references") == ["In main, the account b names 7 as its identity. No identity has this key."]


def test_the_owner_is_the_manager_and_stays_when_hr_drops_the_leaver():
    only("leavers")
    boss, stand_in = user("boss", email="Boss@example.org"), user("iam")
    tune("leavers", owner_user="iam")
    people = "id,surname,mail,manager,active 9,Boss,boss@example.org,, 2,Birch,,1,false"
    load("identity", people + " 1,Ash,,9,false")
    load("account", "id,identity a,1 b,2")
    load("identity", people)
    assert [(each.owner, each.owner_name) for each in findings()] == [(boss, "Boss"), (stand_in, "iam")]


def test_the_owner_is_that_of_the_silos_application():
    only("dormant")
    tune("dormant", owner="application_owner")
    load("identity", "silo,id,surname,mail hr,1,Ash,ash@example.org hr,2,Birch,")
    load("application", "silo,id,Owner erp,books,ASH@example.org two,x,1 two,y,2")
    load("account", "silo,id,last_login erp,a,2020-01-01 two,b,2020-01-01")
    assert [each.owner_name for each in findings("dormant")] == ["Ash", ""]
