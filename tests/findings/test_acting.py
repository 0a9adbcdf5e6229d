"""Waivers, owners, due dates and comments, and the view that shows them as of any day."""

import csv
from datetime import date

import pytest

from collectorweb.errors import Refused
from findings import acting
from findings.evaluation import evaluate
from findings.waivers import worse_columns
from tests.findings.support import findings, history, load, only, states, tune, user
from tests.ledger.support import publish, rows_of, run

ACCOUNTS = "id,login,identity,disabled,last_login a,{login},1,{disabled},{used} b,bob,1,,"
TENTH = date(2024, 3, 10)


def accounts(login="ann", disabled="", used="2024-01-01"):
    return load("account", ACCOUNTS.format(login=login, disabled=disabled, used=used))


@pytest.fixture(autouse=True)
def rita(clock):
    only("leavers")
    load("identity", "id,active 1,false")
    accounts()
    return user()


def test_a_waiver_lasts_through_its_last_day(rita, clock):
    assert acting.waive(rita, findings(record_id="a"), "Mailbox is archived", TENTH) == 1
    clock.pass_days(9)
    evaluate()
    assert states() == {"a": "waived", "b": "open"}
    clock.pass_days(3)
    assert rows_of("SELECT DISTINCT state FROM findings") == [("open",)]
    evaluate()
    ended = findings()[0].events.last()
    assert (ended.kind, ended.at.isoformat(), findings()[0].waiver) == (
        "waiver ended",
        "2024-03-11T00:00:00+00:00",
        None,
    )


def test_a_waiver_covers_other_facts_but_not_worse_ones(rita):
    acting.waive(rita, findings(), "Mailbox is archived", TENTH)
    accounts(login="ann.ash")
    assert states() == {"a": "waived", "b": "waived"}
    accounts(used="2024-02-28")
    assert states() == {"a": "open", "b": "waived"}
    assert findings()[0].events.last().text == "It is worse than what was waived, in: last_login."
    tune("leavers", severity="critical")
    assert states()["b"] == "open"


def test_a_waiver_does_not_outlive_a_fix(rita):
    acting.waive(rita, findings(), "Mailbox is archived", TENTH)
    accounts(disabled="true")
    accounts()
    assert history(findings()[0]) == ["opened", "waived", "fixed", "reopened"]
    assert states()["a"] == "open"


def test_nobody_waives_facts_that_they_have_not_seen(rita, clock):
    seen_at = clock()
    accounts(used="2024-02-28")
    with pytest.raises(Refused, match="1 finding opened or changed after you were shown them"):
        acting.waive(rita, findings(), "Fine", TENTH, seen_at)
    assert set(states().values()) == {"open"}


@pytest.mark.parametrize(("reason", "until"), [(" ", TENTH), ("Fine", date(2024, 2, 29)), ("Fine", date(2030, 1, 1))])
def test_a_waiver_needs_a_reason_and_an_end(rita, reason, until):
    with pytest.raises(Refused):
        acting.waive(rita, findings(), reason, until)


def test_which_facts_are_worse():
    held = {"account_silo": "ad", "account": "a", "kind": "group", "silo": "ad", "id": "g", "path": "a → G"}
    waived = {"access": [held], "count": 2, "at": "2024-03-31T01:30:00+01:00", "name": "x", "gone": 1}
    rules = {"count": "higher", "at": "higher"}
    same = {"access": [held | {"path": "a → H → G"}], "count": 1, "at": "2024-03-31T02:00:00+02:00", "added": 1}
    assert worse_columns(waived, same, rules) == []
    worse = {"access": [held, held | {"id": "h"}], "count": 10, "at": "2024-03-31T01:00:00+00:00", "name": "y"}
    assert worse_columns(waived, worse, rules) == list(worse)


def test_a_chosen_owner_stays_until_the_choice_is_handed_back(rita):
    iam = user("iam")
    assert [acting.assign(rita, findings(record_id="a"), rita) for _ in range(2)] == [1, 0]
    tune("leavers", owner_user="iam")
    assert [each.owner for each in findings()] == [rita, iam]
    acting.assign(rita, findings(), None)
    evaluate(again=True)
    assert [each.owner for each in findings()] == [iam, iam]


def test_the_view_shows_each_day_as_it_was(rita, clock):
    clock.pass_days(1)
    acting.waive(rita, findings(record_id="a"), "Fine", date(2024, 3, 2))
    acting.assign(rita, findings(record_id="a"), rita)
    acting.set_due(rita, findings(record_id="a"), TENTH)
    acting.comment(rita, findings(), "Asked HR")
    clock.pass_days(2)
    done = accounts(login="ann.ash", disabled="true")
    sql = "SELECT state, owner, due_on, waived_until, fixed_by_run, facts->>'login' FROM findings WHERE id = 'a'"
    assert [rows_of(sql, day)[0] for day in (1, 2, 3, 4)] == [
        ("open", None, date(2024, 3, 2), None, None, "ann"),
        ("waived", "rita", TENTH, date(2024, 3, 2), None, "ann"),
        ("open", "rita", TENTH, None, None, "ann"),
        ("fixed", "rita", TENTH, None, done.pk, "ann"),
    ]
    whole = "SELECT COLUMNS(* EXCLUDE facts)::VARCHAR, facts->>'login' FROM findings ORDER BY id"
    assert rows_of(whole, 4) == rows_of(whole)


def test_a_line_reads_the_findings_and_is_told_what_was_not_checked(clock):
    tune("leavers", stale_after_days=1)
    clock.pass_days(3)
    evaluate()
    source = {"type": "ledger_query", "sql": "SELECT id, state, not_checked FROM findings ORDER BY id"}
    revision = publish("ask", [source, {"type": "file_target", "path": "out.csv"}])
    done = run(revision, {})
    with (revision.line.uploads / "out.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["id"], row["state"], "is stale" in row["not_checked"]) for row in rows] == [
        ("a", "open", True),
        ("b", "open", True),
    ]
    assert "Not checked, so their findings may be too few or too many: leavers." in done.notes
