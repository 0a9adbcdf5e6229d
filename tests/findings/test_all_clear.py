"""Only a load that no longer shows a finding fixes it."""

import pytest

from findings import acting
from findings.evaluation import evaluate
from findings.models import Evaluation
from findings.saving import switch_check
from ledger.owners.entries import Decision, Named, decide, save_rules
from ledger.rules import Comparison, Rule, RuleSet
from lines.models import Line
from lines.runs.bases import clear_bases, roll_back
from tests.findings.support import check, findings, history, load, only, save, states, tune, user
from tests.ledger import support

ENABLED, DISABLED = "silo,id,identity,disabled ad,a,1,false ad,z,2,", "silo,id,identity,disabled ad,a,1,true ad,z,2,"
PEOPLE = "silo,id,active hr,1,false hr,2,true"


@pytest.fixture(autouse=True)
def two_silos(clock):
    only("leavers")
    load("identity", PEOPLE)
    load("account", ENABLED, line="ad")
    load("account", "silo,id,identity,disabled erp,e,1,false", line="erp")
    assert states() == {"a": "open", "e": "open"}


def clear(line, concept="account"):
    clear_bases(Line.objects.get(pk=line), None, f"ledger/{concept}")
    evaluate()


def test_a_fix_names_its_run_and_a_return_shows(clock):
    run = load("account", DISABLED, line="ad")
    finding = findings()[0]
    assert (finding.state, finding.fixed_by, finding.events.last().run) == ("fixed", run, run)
    clock.pass_days(5)
    load("account", ENABLED, line="ad")
    again = findings()[0]
    assert (again.pk, again.state, again.reopened, again.fixed_by) == (finding.pk, "open", 1, None)
    assert (again.opened_at.day, again.first_opened_at.day, again.due_on.day) == (6, 1, 7)
    assert history(again) == ["opened", "fixed", "reopened"]


def test_dry_and_held_runs_change_nothing():
    before = Evaluation.objects.count()
    load("account", DISABLED, line="ad", dry_run=True)
    assert load("account", "silo,id other,x", line="ad", force=False).status == "held"
    assert (states(), Evaluation.objects.count()) == ({"a": "open", "e": "open"}, before)


def test_a_cleared_silo_waits_for_its_next_load_while_the_others_go_on():
    clear("erp")
    assert findings()[1].not_checked == 'The accounts of "erp" were taken out.'
    load("account", DISABLED, line="ad")
    assert states() == {"a": "fixed", "e": "open?"}
    run = load("account", "silo,id,identity,disabled erp,e,1,true", line="erp-anew")
    assert findings()[1].fixed_by == run
    assert history(findings()[1]) == ["opened", "not checked", "fixed"]


def test_only_what_is_not_checked_can_be_withdrawn_by_hand():
    clear("erp")
    assert acting.withdraw(user(), findings(), "The system was shut down.") == 1
    assert states() == {"a": "open", "e": "withdrawn"}


def test_without_any_load_of_an_input_it_is_not_checked():
    clear("identity", "identity")
    assert check("leavers").not_checked == "The ledger has no load of identities."
    assert states() == {"a": "open", "e": "open"}


def test_a_rollback_is_no_fix_until_the_next_run_agrees():
    first = load("account", ENABLED, line="ad")
    load("account", ENABLED + " ad,b,1,", line="ad")
    roll_back(first, None)
    evaluate()
    load("identity", PEOPLE)
    assert states()["b"] == "open?"
    run = load("account", ENABLED, line="ad")
    assert findings()[1].fixed_by == run


def test_a_dropped_field_is_no_fix():
    for _ in range(2):
        load("identity", "silo,id hr,1 hr,2")
    assert findings()[0].not_checked == 'The identities of "identity" no longer have the field "active" in "hr".'
    load("identity", PEOPLE)
    assert (states()["a"], history(findings()[0])) == ("open", ["opened", "not checked", "changed"])


def test_a_field_that_comes_empty_for_everybody_is_no_fix():
    load("identity", PEOPLE + "".join(f" hr,n{number},true" for number in range(10)))
    load("identity", "silo,id,active hr,1, hr,2,")
    assert states()["a"] == "open?"


def test_taking_the_number_off_an_account_is_no_fix():
    for _ in range(2):
        load("account", ENABLED.replace("a,1", "a,"), line="ad")
    assert (states()["a"], "no longer names them" in findings()[0].sentence) == ("open", True)
    load("account", DISABLED.replace("a,1", "a,"), line="ad")
    assert states()["a"] == "fixed"


def test_a_decision_on_the_owner_is_no_fix_even_if_a_load_comes_with_it():
    decide(user(), [Decision("service", [Named("erp", "e")], Named("hr", "2"))])
    load("account", DISABLED, line="ad")
    assert states() == {"a": "fixed", "e": "withdrawn"}
    assert findings()[1].events.last().text.endswith("a reviewer or a matching rule said whose account it is.")


def test_a_matching_rule_that_cannot_work_is_no_all_clear():
    load("account", "silo,id,number crm,c,1", line="crm")
    save_rules(user(), {"crm": RuleSet((Rule(Comparison.NUMBER, "number", "id"),))})
    evaluate()
    assert states()["c"] == "open"
    load("account", "silo,id crm,c", line="crm")
    assert states()["c"].startswith("open")
    assert "Matching rule 1 of crm cannot work" in check("leavers").not_checked


def test_a_silo_that_a_run_has_lost_is_no_fix():
    load("account", "silo,id,identity,disabled renamed,z,2,", line="ad")
    assert findings()[0].not_checked == 'The accounts of "ad" no longer have the silo "ad".'


def test_stale_inputs_open_findings_but_close_none(clock, settings):
    settings.STALE_AFTER_DAYS = 3
    clock.pass_days(5)
    load("account", "silo,id,identity,disabled erp,e,1,false", line="erp")
    run = load("account", DISABLED + " ad,b,1,", line="ad")
    assert states() == {"a": "open?", "b": "open", "e": "open"}
    assert check("leavers").not_checked.startswith('The load of "identity" is stale: it was made on 2024-03-01')
    load("identity", PEOPLE)
    assert (findings()[0].fixed_by, check("leavers").not_checked) == (run, "")


def test_clearing_a_dead_silo_lets_the_fixes_in_the_others_count(clock):
    tune("leavers", stale_after_days=3)
    clock.pass_days(5)
    load("identity", PEOPLE)
    run = load("account", DISABLED, line="ad")
    assert states()["a"] == "open?"
    clear("erp")
    assert (states(), findings()[0].fixed_by) == ({"a": "fixed", "e": "open?"}, run)


def test_an_edit_is_no_fix_even_if_a_load_comes_with_it(monkeypatch):
    with monkeypatch.context() as crashed:
        crashed.setattr("tests.findings.support.evaluate", lambda: None)
        tune("leavers", {"ignored_silos": "erp"})
    load("account", DISABLED, line="ad")
    assert states() == {"a": "fixed", "e": "withdrawn"}
    assert findings()[1].events.last().text.endswith("because the check was changed.")


def test_switching_off_and_on_keeps_age_due_date_and_waiver(clock):
    acting.waive(user(), findings(record_id="e"), "Needed", support.march(20).date())
    switch_check(None, check("leavers"), on=False)
    assert set(states().values()) == {"withdrawn"}
    clock.pass_days(5)
    switch_check(None, check("leavers"), on=True)
    evaluate()
    assert [(each.state, each.opened_at.day, each.due_on.day) for each in findings()] == [
        ("open", 1, 2),
        ("waived", 1, 2),
    ]


def test_time_passing_is_no_fix_even_if_a_load_comes_with_it(clock):
    only()
    save(sql="SELECT silo, id FROM accounts WHERE id = 'a' AND current_date < DATE '2024-03-03'")
    clock.pass_days(5)
    load("account", ENABLED + " ad,b,1,", line="ad")
    assert states("own") == {"a": "withdrawn"}


def test_a_failing_query_closes_nothing():
    only()
    save(sql="SELECT silo, id FROM accounts WHERE CASE WHEN disabled THEN error('broken') ELSE id = 'a' END")
    load("account", DISABLED, line="ad")
    assert states("own") == {"a": "open"}
    assert check("own").not_checked == "Its query failed. Invalid Input Error: broken"


def test_after_a_crash_each_fix_names_the_run_that_made_the_difference():
    disabling = support.load("account", DISABLED, line="ad")
    rehiring = support.load("identity", "silo,id,active hr,1,true hr,2,true")
    load("account", "silo,id,identity,disabled erp,e,1,false", line="erp")
    assert [each.fixed_by for each in findings()] == [disabling, rehiring]
