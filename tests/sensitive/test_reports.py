"""A run's reports, events and messages. Each mark is made after the runs."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from collectorweb.sensitive.marks import as_an_outsider, mark, unmark
from lines.reports.review import review_of
from lines.reports.standing import deciding
from lines.reports.standing.covering import cover_run
from tests.lines.reports.support import act, decide, exported, night, nights, people, publish, report, text_of


def staff(count=20, more=0):
    return [person | {"salary": str(71_000 - 1_000 * at + more)} for at, person in enumerate(people(count))]


@pytest.fixture
def raised():
    run = nights(publish(), staff(), staff(more=500))
    mark("Salary")
    return run


def test_a_change_shows_without_its_values(raised, rita, paula):
    assert "71000" in text_of(paula.get(report(raised, "changed")))
    page = text_of(rita.get(report(raised, "changed")))
    assert "Sensitive: salary." in page
    assert "Person 1" in page
    assert "71000" not in page
    assert "71500" not in page
    row = exported(rita, report(raised))[0]
    assert (row["Changed attributes"], row["salary"], row["salary (before)"]) == ("salary", "(hidden)", "(hidden)")


def test_removing_the_mark_shows_them_again(raised, rita):
    rita.get(report(raised))
    unmark("SALARY")
    assert "500" in text_of(rita.get(report(raised)))


@pytest.mark.parametrize("first", ["rita", "paula"])
def test_patterns_are_right_for_both_whoever_looks_first(raised, rita, paula, first):
    {"rita": rita, "paula": paula}[first].get(report(raised))
    [pattern] = review_of(raised.change_sets.get()).folding.patterns
    assert "500" in pattern.text
    assert pattern.text in text_of(paula.get(report(raised)))
    page = rita.get(report(raised))
    assert "Changes of salary" in text_of(page)
    assert "500" not in text_of(page)
    assert pattern.id not in page.text
    assert rita.get(report(raised, "changed"), {"pattern": pattern.id}).status_code == 404


def test_searching_and_sorting_find_nothing_in_it(raised, rita, paula):
    def ids(client, **query):
        return [row["id"] for row in exported(client, report(raised, "changed"), **query)]

    assert (ids(paula, q="70500"), ids(rita, q="70500")) == (["002"], [])
    assert (ids(paula, sort="salary")[0], ids(rita, sort="salary")) == ("020", ids(rita))
    assert "Person 2" not in text_of(rita.get(report(raised, "search"), {"q": "70500"}))


def test_unchanged_records_are_masked_too(rita):
    run = nights(publish(), staff(), staff())
    mark("salary")
    assert "Person 2" not in text_of(rita.get(report(run, "search"), {"q": "70000"}))
    found = text_of(rita.get(report(run, "search"), {"q": "002"}))
    assert "Person 2" in found
    assert "70000" not in found


def test_records_that_share_a_hidden_value_make_no_pattern(rita, paula):
    everyone = [person | {"grade": "Z9" if at < 8 else f"A{at}"} for at, person in enumerate(people(80))]
    run = nights(publish(), everyone, everyone[8:])
    mark("grade")
    assert "grade = Z9" in text_of(paula.get(report(run)))
    page = text_of(rita.get(report(run)))
    assert "Deleted records" in page
    assert "Z9" not in page
    assert "grade =" not in page


def test_a_decision_on_the_rest_counts_for_the_patterns_in_it(raised, rita):
    rita.post(report(raised, "decide"), {"verdict": "accepted", "pattern": "changed3-rest"})
    assert review_of(raised.change_sets.get()).tally()["accepted"] == 20


def test_a_flag_on_a_hidden_pattern_is_neither_quoted_nor_overruled(raised, rita, paula):
    [pattern] = review_of(raised.change_sets.get()).folding.patterns
    decide(paula, raised, "flagged", "Ask HR", pattern=pattern.text)
    for page in (rita.get("/"), rita.get(reverse("run_decisions", args=[raised.pk]))):
        assert "Ask HR" in page.text
        assert pattern.text not in text_of(page)
        assert pattern.id not in page.text
    rita.post(report(raised, "decide"), {"verdict": "accepted", "pattern": "changed3-rest"})
    assert review_of(raised.change_sets.get()).tally()["flagged"] == 20


def test_a_standing_decision_keeps_working_unquoted(raised, rita, paula):
    review = review_of(raised.change_sets.get())
    [pattern] = review.folding.patterns
    made = deciding.make(review, pattern, "Agreed", timezone.localdate() + timedelta(days=1), paula.user)
    cover_run(later := night(raised.revision, staff(more=1_000)))
    assert "Certain changes of salary (hidden)" in text_of(rita.get(made.get_absolute_url()))
    assert pattern.text not in text_of(rita.get(report(later)))
    with as_an_outsider():
        assert review_of(later.change_sets.get()).tally()["expected"] == 20


def test_a_sensitive_key(rita):
    run = nights(publish(), staff(), staff(more=500))
    mark("id")
    page = text_of(rita.get(report(run, "records/6")))
    assert "Person 7" in page
    assert "007" not in page
    assert "cannot be followed" in page
    assert "Person 8" not in page
    for key in ("007", "999"):
        assert 'their key "id" is sensitive' in text_of(rita.get(report(run, "history"), {"key": key}), 403)


def test_events_tell_neither_a_value_nor_whose_failed_a_test(rita):
    rules = {
        "syntax": [{"attribute": "salary", "pattern": "^6", "event": "odd pay"}],
        "mandatory": [{"attribute": "site", "event": "no site"}],
    }
    script = "function name() { dataset.addEvent('earns ' + dataset.salary); }"
    naming = {"id": "name", "type": "script", "on_write": "name"}, {"id": "log", "type": "route", "log": True}
    revision = publish({"id": "check", "type": "validation", **rules}, *naming, line={"script": script})
    run = nights(revision, [staff(2)[0], staff(3)[2] | {"site": ""}])
    mark("salary")
    rows = exported(rita, reverse("run_events", args=[run.pk]))
    assert {(row["Event"], row["id"], row["Position"]) for row in rows} == {
        ("odd pay", "", ""),
        ("(hidden event)", "", ""),
        ("no site", "003", "hr.csv, line 3"),
    }
    assert "salary" not in rows[0]
    assert "71000" not in text_of(rita.get(run.get_absolute_url()))


def test_errors_and_logs(rita, paula):
    script = "function look() { print(dataset.salary); throw new Error(dataset.salary); }"
    run = night(publish({"id": "look", "type": "script", "on_write": "look"}, line={"script": script}), staff(1))
    mark("salary")
    assert "71000" in text_of(paula.get(run.get_absolute_url()))
    page = text_of(rita.get(run.get_absolute_url()))
    assert "71000" not in page
    assert "This message is hidden from you" in page
    assert rita.get(reverse("run_log", args=[run.pk])).status_code == 403


def test_a_line_without_the_attribute_keeps_its_errors(rita):
    script = "function look() { throw new Error('broken'); }"
    run = night(publish({"id": "look", "type": "script", "on_write": "look"}, line={"script": script}), people(1))
    mark("salary")
    assert "broken" in text_of(rita.get(run.get_absolute_url()))
    assert rita.get(reverse("run_log", args=[run.pk])).status_code == 200


@pytest.mark.parametrize("decision", ["run_approve", "run_reject"])
def test_deciding_on_a_held_run_stores_nothing_masked(rita, paula, decision):
    everyone = [person | {"grade": "Z9" if at < 15 else f"A{at % 2}"} for at, person in enumerate(people(80))]
    run = nights(publish(hold_by=["grade"]), everyone, everyone[15:])
    holds = run.holds
    mark("grade")
    assert "Z9" in str(holds)
    assert "Z9" in text_of(paula.get(run.get_absolute_url()))
    assert "Z9" not in text_of(rita.get(run.get_absolute_url()))
    act(rita, decision, run, reason="As agreed")
    run.refresh_from_db()
    assert run.status != "held"
    assert run.holds == holds
