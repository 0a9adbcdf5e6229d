"""A load that says less of a record has not put it right, and what a check does not read holds up no fix."""

from datetime import date

import pytest

from findings import acting, rules
from findings.evaluation import evaluate
from findings.trying import try_check
from ledger.owners.entries import Decision, Named, decide, save_rules
from ledger.rules import Comparison, Rule, RuleSet
from lines.runs.commit import approve
from tests.findings.support import check, findings, load, only, save, sentences, states, tune, user

pytestmark = pytest.mark.usefixtures("clock")


def match_by_mail():
    save_rules(user(), {"main": RuleSet((Rule(Comparison.MAIL, "mail", "mail"),))})
    evaluate()


class TestAnAccountThatARuleMatched:
    ACCOUNTS = "id,mail,disabled,last_login a,{},{},2024-02-25 b,b@example.org,false,2024-02-25"

    @pytest.fixture(autouse=True)
    def loses_its_mail(self, clock):
        only("leavers", "used-after-leaving")
        load("identity", "id,mail,end 1,a@example.org,2024-02-20 2,b@example.org,")
        load("account", self.ACCOUNTS.format("a@example.org", "false"))
        match_by_mail()
        for _ in range(2):
            load("account", self.ACCOUNTS.format("", "false"))

    def test_it_stays_the_leavers_until_it_is_disabled_and_its_use_stays_after_that(self):
        assert (states(), states("used-after-leaving")) == ({"a": "open"}, {"a": "open"})
        load("account", self.ACCOUNTS.format("", "true"))
        assert (states(), states("used-after-leaving")) == ({"a": "fixed"}, {"a": "open"})

    def test_it_is_withdrawn_with_its_rule(self):
        save_rules(
            user(), {"main": RuleSet((Rule(Comparison.TEXT, "id", "id"), Rule(Comparison.TEXT, "mail", "mail")))}
        )
        evaluate()
        assert (states(), states("used-after-leaving")) == ({"a": "withdrawn"}, {"a": "withdrawn"})

    def test_a_later_last_day_still_fixes_its_use(self):
        load("identity", "id,mail,end 1,a@example.org,2024-02-25 2,b@example.org,")
        assert states("used-after-leaving") == {"a": "fixed"}


def test_use_after_leaving_outlasts_a_blanked_number_login_or_end():
    only("used-after-leaving")
    load("identity", "id,end,active 1,2024-02-20,false 2,2024-02-20,false 3,2024-02-20,false")
    load("account", "id,identity,last_login a,1,2024-02-25 b,2,2024-02-25 c,3,2024-02-25")
    before = sentences("used-after-leaving")
    acting.waive(user(), findings("used-after-leaving", record_id="a"), "Looked into", date(2024, 4, 1))
    load("account", "id,identity,last_login a,,2024-02-25 b,2, c,3,2024-02-25")
    load("identity", "id,end,active 1,2024-02-20,false 2,2024-02-20,false 3,,false")
    assert states("used-after-leaving") == {"a": "waived", "b": "open", "c": "open"}
    assert sentences("used-after-leaving") == before[1:]


def test_blanking_a_dormant_accounts_last_login_is_no_use_of_it():
    only("dormant")
    load("account", "id,last_login a,2020-01-01 b,2020-01-01 c,2024-02-25")
    load("account", "id,last_login a, b,2024-02-25 c,2024-02-25")
    load("account", "id,last_login a, b, c,2024-02-25")
    assert states("dormant") == {"a": "open", "b": "fixed"}


def test_a_small_firms_end_dates_that_all_come_empty_fix_nothing():
    only("leavers")
    load("identity", "id,end 1,2024-02-20 2,2024-02-20 3,")
    load("account", "id,identity a,1 b,2")
    load("identity", "id,end 1, 2, 3,")
    assert states() == {"a": "open?", "b": "open?"}


def test_deleting_the_only_accounts_that_had_a_value_is_a_fix():
    only("leavers")
    load("identity", "id,active 1,false 2,true")
    load("account", "id,identity,last_login a,1,2024-01-01 b,1,2024-01-01 c,2,")
    load("account", "id,identity,last_login c,2,")
    assert states() == {"a": "fixed", "b": "fixed"}


def test_a_dropped_extra_attribute_holds_up_only_the_checks_that_read_it():
    only("leavers")
    load("identity", "id,active 1,false")
    load("account", "id,identity,disabled,room a,1,false,7")
    load("account", "id,identity,disabled,room b,1,false,7", line="other")
    save(sql="SELECT silo, id FROM accounts WHERE Room = '7'")
    load("account", "id,identity,disabled a,1,true")
    assert (states()["a"], states("own")["a"]) == ("fixed", "open?")


class TestAFindingOfSeveralAccounts:
    CHECKS = ("several-accounts", "separation-of-duties")

    @pytest.fixture(autouse=True)
    def ash_has_two(self, clock):
        only(*self.CHECKS)
        load("identity", "id,surname 1,Ash 2,Birch")
        load("account", "id,identity,disabled a,1, b,1, robot,,")
        load("group", "id enter approve")
        load("membership", "group,member enter,a approve,b enter,robot approve,robot")
        rules.save_rules(None, [{"rule": "Pay", "access": name} for name in ("enter", "approve")])
        evaluate()

    def of_ash(self):
        return [(each.state, bool(each.not_checked)) for name in self.CHECKS for each in findings(name, identity="1")]

    def test_one_that_loses_its_person_fixes_nothing_until_it_is_disabled(self):
        load("account", "id,identity,disabled a,1, b,, robot,,")
        assert self.of_ash() == [("open", True)] * 2
        assert findings(self.CHECKS[0]).get().not_checked.startswith('The account "b" in "main" is nobody\'s now')
        load("account", "id,identity,disabled a,1, b,,true robot,,")
        assert self.of_ash() == [("fixed", False)] * 2

    def test_a_reviewer_can_say_whose_it_is(self):
        load("account", "id,identity,disabled a,1, b,, robot,,")
        decide(user(), [Decision("personal", [Named("main", "b")], Named("main", "1"))])
        evaluate()
        assert self.of_ash() == [("open", False)] * 2

    def test_the_same_access_under_another_holder_is_no_fix(self):
        load("account", "id,identity,disabled a,1, b,1, robot,2,")
        assert states(self.CHECKS[1]) == {"1": "open", "2": "open", "robot": "withdrawn"}
        assert "another holder" in findings(self.CHECKS[1]).last().events.last().text

    def test_a_new_surname_ends_no_waiver_but_a_third_account_does(self):
        acting.waive(user(), findings(self.CHECKS[0]), "One is for admin work", date(2024, 4, 1))
        load("identity", "id,surname 1,Oak 2,Birch")
        assert states(self.CHECKS[0]) == {"a": "waived"}
        load("account", "id,identity,disabled a,1, b,1, c,1, robot,,")
        assert states(self.CHECKS[0]) == {"a": "open"}


def test_a_held_run_is_as_old_as_its_data_when_it_is_approved(clock, settings):
    settings.STALE_AFTER_DAYS = 3
    only("leavers")
    load("identity", "id,active 1,false")
    load("account", "id,identity a,1 b,1")
    held = load("account", "id,identity c,1", force=False)
    assert held.status == "held"
    clock.pass_days(10)
    load("identity", "id,active 1,false")
    approve(held, user(), "It is right")
    evaluate()
    assert check("leavers").not_checked.startswith('The load of "account" is stale: it was made on 2024-03-01')
    assert states() == {"a": "open?", "b": "open?", "c": "open"}


def test_the_stale_accounts_of_an_ignored_silo_hold_up_nothing(clock):
    only("leavers")
    load("account", "silo,id,identity ad,a,1", line="ad")
    load("account", "silo,id,identity erp,e,1", line="erp")
    load("identity", "id,active 1,false")
    tune("leavers", {"ignored_silos": "erp"}, stale_after_days=3)
    clock.pass_days(10)
    load("identity", "id,active 1,false")
    load("account", "silo,id,identity ad,z,1", line="ad")
    assert (states()["a"], check("leavers").not_checked) == ("fixed", "")


def test_employee_numbers_that_all_lead_nowhere_are_no_all_clear():
    only("leavers")
    load("identity", "id,active 42,false")
    load("account", "id,identity a,E00042")
    assert check("leavers").not_checked.startswith("No account is linked to a person.")


def test_computers_and_service_principals_do_not_flood_the_checks_on_use():
    only("dormant", "never-used")
    load(
        "account",
        "id,kind,last_login old,user,2020-01-01 unused,user, pc,computer,2020-01-01 phone,computer, "
        "everyone,system, app,service,",
    )
    assert (states("dormant"), states("never-used")) == ({"old": "open"}, {"unused": "open"})
    tune("dormant", {"computers_too": "true"})
    load("account", "id,kind,last_login backup,service,2024-02-25", line="more")
    assert (set(states("dormant")), set(states("never-used"))) == ({"old", "pc"}, {"unused", "app"})


@pytest.mark.parametrize("name", ["used-after-leaving", "never-used"])
def test_an_editors_copy_gives_the_same(name):
    only(name)
    load("identity", "id,end 1,2024-02-20")
    load("account", "id,identity,last_login a,1,2024-02-25 b,1,")
    [row] = try_check(check(name).definition).rows
    assert row.facts == findings(name).get().facts
