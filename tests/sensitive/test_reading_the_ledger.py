"""Lines, replays and cases that get a sensitive value from the ledger or from its findings."""

import pytest

from cases.hiding import why_withheld
from cases.models import StoredCase
from collectorweb.sensitive.marks import as_an_outsider, mark
from ledger.owners.entries import save_rules
from ledger.rules import Comparison, Rule, RuleSet
from lines.models import Revision
from lines.sensitive.hiding import hiding_of
from replays.jobs.queue import queue_replay
from tests.findings import support as checks
from tests.ledger.support import load, publish, run
from tests.replays.support import finished

PEOPLE = "id,surname,end,salary 1,Abel,2020-01-01,71000 2,Bell,,52000"
COMPARED = {"type": "data_filter", "unique": ["id"]}


def query(sql):
    return {"type": "ledger_query", "sql": sql}


def test_a_line_does_not_show_the_findings_of_a_check_that_reads_it(rita, paula):
    load("identity", PEOPLE)
    checks.only()
    sql = "SELECT silo, id, salary AS pay FROM identities"
    checks.save("pay", about="identity", sql=sql, sentence="Earns {pay}.", fix_line="fixer")
    done = run(publish("told", [query("SELECT id, sentence FROM findings"), COMPARED]), {})
    for name in ("fixer", "other"):
        publish(name, [{"type": "finding_source"}])
    mark("salary")
    url = f"/api/runs/{done.pk}/changes/{done.change_sets.get().pk}/"
    assert ["71000" in each.get(url).text for each in (rita, paula)] == [False, True]
    with as_an_outsider():
        assert [bool(hiding_of(name)) for name in ("told", "fixer", "other")] == [True, True, False]


@pytest.mark.parametrize(
    ("marked", "sql", "status"),
    [
        ("end", "SELECT id FROM identities WHERE NOT has_left", "failed"),
        ("salary", "SELECT id FROM accounts WHERE identity IS NULL", "failed"),
        ("salary", "SELECT id FROM identities", "succeeded"),
        ("last_login", "SELECT id FROM accounts WHERE last_login IS NULL", "failed"),
        ("last_login", "SELECT id FROM accounts", "succeeded"),
    ],
)
def test_a_query_fails_rather_than_take_what_is_hidden_for_empty(rita, paula, marked, sql, status):
    load("identity", PEOPLE)
    load("account", "id,last_login,number a1,2024-01-01,71000")
    save_rules(paula.user, {"main": RuleSet((Rule(Comparison.TEXT, "number", "salary"),))})
    mark(marked)
    revision = publish("asking", [query(sql)])
    Revision.objects.filter(pk=revision.pk).update(author=rita.user)
    revision.refresh_from_db()
    done = run(revision, {})
    assert (done.status, "is sensitive" in done.error) == (status, status == "failed")


def test_a_replay_whose_draft_reads_it_without_naming_it_is_withheld(signed_in):
    rita, paula = signed_in("editor", name="rita"), signed_in("admin", name="paula")
    load("identity", PEOPLE)
    done = run(publish("asking", [query("SELECT id FROM identities"), COMPARED]), {})
    draft = done.revision.document
    draft["components"][0]["sql"] = "SELECT * FROM identities"
    replay = finished(queue_replay(done.line, draft, [done], paula.user, {}))
    mark("salary")
    url = f"/replays/{replay.pk}/runs/{done.pk}/differences/1/changed/"
    assert ["71000" in each.get(url).text for each in (rita, paula)] == [False, True]


def test_a_case_is_withheld_for_what_a_load_has_made_of_it():
    target = {"type": "ledger_target", "concept": "identity", "fields": {"id": "id", "mail": "private"}}
    run(publish("hr", [{"type": "csv_source", "path": "in.csv"}, target]), {"in.csv": "id,private\n1,a@x.test\n"})
    line = publish("asking", [query("SELECT * FROM identities")]).line
    mark("private")
    with as_an_outsider():
        assert why_withheld(line, [StoredCase(text='{"records": [{"mail": "a@x.test"}]}')])


@pytest.mark.parametrize("pay", ["COLUMNS('sal.*')", "to_json(identities)::VARCHAR"])
def test_a_query_that_takes_it_without_naming_it_is_hidden(rita, paula, pay):
    load("identity", PEOPLE)
    done = run(publish("told", [query(f"SELECT id, {pay} AS pay FROM identities"), COMPARED]), {})
    mark("salary")
    url = f"/api/runs/{done.pk}/changes/{done.change_sets.get().pk}/"
    assert ["71000" in each.get(url).text for each in (rita, paula)] == [False, True]
