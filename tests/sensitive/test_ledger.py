"""The ledger, its checks and plans."""

from datetime import date
from io import BytesIO

import pytest

from collectorweb.errors import Refused
from collectorweb.sensitive.marks import as_an_outsider, mark
from collectorweb.sensitive.refusal import Withheld
from connections.fulfilment import Action, Operation, Outcome, Result
from findings.evidence.pack import write_pack
from findings.models import Event, Finding
from ledger.concepts import Concept
from ledger.history.entries import history
from ledger.owners.entries import save_rules
from ledger.reading import Ledger
from ledger.rules import Comparison, Rule, RuleSet
from ledger.trust import doubts
from plans.reports.operations import Choice, Operations
from tests.findings import support as checks
from tests.ledger.support import cells, load, publish, rows_of, stored, text_of
from tests.plans.made_up import applied, directory, disabling, plan_of

PEOPLE = "id,surname,mail,salary 1,Abel,a@x.test,71000 2,Bell,b@x.test,52000"


def test_an_extra_attribute_is_not_there(rita, paula):
    load("identity", PEOPLE)
    mark("salary")
    for client, found in ((paula, True), (rita, False), (paula, True)):
        assert ("Abel" in text_of(client.get("/ledger/search/", {"q": "71000"}))) == found
    page = text_of(rita.get("/ledger/records/identity/access/", {"silo": "main", "id": "1"}))
    assert "alary (hidden)" in page
    with as_an_outsider():
        assert "salary" not in Ledger.at().select("FROM identities").column_names
    assert rows_of("SELECT max(salary) FROM identities") == [("71000",)]


def test_a_history_says_that_it_changed():
    load("identity", PEOPLE)
    load("identity", PEOPLE.replace("71000", "73000"))
    mark("salary")
    with as_an_outsider():
        assert cells(history(Ledger.at(), Concept.IDENTITY, "main", "1"), "change", "field", "before", "after") == [
            ("changed", "salary", "(hidden)", "(hidden)"),
            ("added", None, None, None),
        ]
        assert cells(history(Ledger.at(), Concept.IDENTITY, "main", "2"), "change") == ["added"]


def test_a_field_is_empty_with_a_warning_also_for_those_who_have_gone():
    load("identity", PEOPLE)
    load("identity", PEOPLE.rpartition(" ")[0], force=True)
    assert rows_of("SELECT id, mail FROM leavers") == [("2", "b@x.test")]
    mark("mail")
    with as_an_outsider():
        assert (stored("identity", "mail"), rows_of("SELECT id, mail FROM leavers")) == ([None], [("2", None)])
        assert 'The "mail" of identities is sensitive' in doubts(Ledger.at(), [Concept.IDENTITY])[0].message


def test_a_sensitive_key_closes_the_concept(rita):
    load("identity", PEOPLE)
    mark("id")
    assert "identities are not open to you" in text_of(rita.get("/ledger/search/", {"q": "Abel"}), 403)


def test_a_rule_on_a_hidden_attribute_matches_nobody_and_cannot_be_made(paula):
    load("identity", PEOPLE)
    load("account", "id,login,number a1,ann,71000")
    by_salary = Rule(Comparison.TEXT, "number", "salary")
    save_rules(paula.user, {"main": RuleSet((by_salary,))})
    mark("salary")
    assert rows_of("SELECT identity FROM accounts") == [("1",)]
    with as_an_outsider():
        assert rows_of("SELECT identity FROM accounts") == [(None,)]
        assert any("show here as nobody's" in each.message for each in doubts(Ledger.at(), list(Concept)))
        with pytest.raises(Refused, match="salary"):
            save_rules(paula.user, {"main": RuleSet((Rule(Comparison.TEXT, "login", "salary"),))})


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT silo, id FROM identities WHERE salary > '6'",
        "FROM identities",
        "SELECT silo, id, person::VARCHAR AS whole FROM identities AS person",
        "SELECT silo, id FROM identities WHERE COLUMNS('sal.*') > '6'",
    ],
)
def test_a_check_that_may_read_it_is_withheld_and_cannot_be_written(sql):
    load("identity", PEOPLE)
    checks.only()
    checks.save("pay", about="identity", sql=sql)
    checks.save("plain", about="identity", sql="SELECT silo, id FROM identities")
    mark("salary")
    assert Finding.objects.filter(of_check="pay").exists()
    with as_an_outsider():
        assert set(Finding.objects.values_list("of_check", flat=True)) == {"plain"}
        assert set(Event.objects.values_list("finding__of_check", flat=True)) == {"plain"}
        assert "hidden from you" in checks.check("pay").not_checked
        assert not checks.check("plain").not_checked
        with pytest.raises(Withheld):
            checks.save("mine", about="identity", sql=sql)
        with pytest.raises(Withheld):
            write_pack(BytesIO(), date(2024, 1, 1), date(2024, 1, 2), None)


def test_a_plan_shows_that_it_changes_the_attribute():
    change = {"before": {"Salary": ["71000"], "title": ["Clerk"]}, "after": {"Salary": ["73000"], "title": ["Chief"]}}
    failure = Outcome(Result.FAILED, "73000 is too much", {"Salary": ["71000"]})
    plan = applied(plan_of(Operation(Action.SET, "cn=ann", "Ann", **change)), {"Ann": failure})
    mark("salary")
    assert len(Operations(plan).choose(Choice(search="73000"))) == 1
    with as_an_outsider():
        operations = Operations(plan)
        [shown] = operations.fetch(operations.choose(Choice()))
        assert (shown.after, shown.read_back) == (
            {"Salary": ["(hidden)"], "title": ["Chief"]},
            {"Salary": ["(hidden)"]},
        )
        assert "73000" not in str([shown, [sentence.text for sentence in operations.sentences]])
        assert len(operations.choose(Choice(search="73000"))) == 0
    assert Operations(plan).fetch(operations.choose(Choice()))[0].words == "73000 is too much"


def test_a_plan_is_closed_if_a_sensitive_value_chooses_its_entries(rita, paula):
    directory()
    target = {"type": "ldap_target", "connection": "Corp", "entry": "{dataset.salary}"}
    publish("leavers", [{"type": "csv_source", "path": "in.csv"}, target | {"actions": [{"action": "disable"}]}])
    address = f"/plans/{plan_of(disabling('Ann')).pk}/operations/"
    mark("salary")
    assert "Ann" in text_of(paula.get(address))
    assert "are not open to you" in text_of(rita.get(address), 403)
