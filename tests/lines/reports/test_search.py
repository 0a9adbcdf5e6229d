import pytest

from tests.lines.reports.support import night, nights, publish, report, text_of

HEADER = "id,given,surname,site\n"
BEFORE = "00417,Zoë,Müller,Lyon\n00520,Omar,Fern,Paris\n00633,Ada,Moss,Paris\nAB-77,Ada,Yew,Rome\n"
AFTER = "00417,Zoë,Birch,Lyon\n00633,Ada,Moss,Paris\nAB-77,Ada,Yew,Oslo\n00901,Ines,Reed,Paris\n"


@pytest.fixture
def run():
    return nights(publish(), HEADER + BEFORE, HEADER + AFTER)


def test_one_search_finds_a_record_of_any_kind_by_an_old_or_a_new_value(run, reviewer):
    for typed, found in {
        "birch": "1 record has “birch”, now or before Search the unchanged records id 00417 changed",
        "zoe muller": "id 00417 changed",
        "Fern": "id 00520 deleted",
        "paris": "2 records have",
        "Moss": "1 unchanged record has “Moss” No new, changed or deleted record has it. id 00633",
        "Omar Reed": "No record has “Omar Reed”",
        "(.*": "No record has",
        "\u0301": "No record has",
        " ": "Type any value",
    }.items():
        assert found in text_of(reviewer.get(report(run, "search"), {"q": typed}))


def test_a_changed_record_is_not_among_the_unchanged(run, reviewer):
    page = text_of(reviewer.get(report(run, "search"), {"q": "ada", "unchanged": 1}))
    assert "1 unchanged record has “ada” See the 1 among the changes id 00633" in page


def test_a_run_without_changes_can_be_searched(run, reviewer):
    quiet = night(run.revision, HEADER + AFTER)
    assert "2 unchanged records have" in text_of(reviewer.get(report(quiet, "search"), {"q": "ada"}))


def test_a_key_that_never_was_says_so_and_offers_near_ones(run, reviewer):
    near = {"417": "00417", "ab-77": "AB-77", "00471": "00417", "00521": "00520", "AB-": "AB-77", "0063": "00633"}
    for typed, offered in near.items():
        page = text_of(reviewer.get(report(run, "history"), {"key": typed}))
        assert f"No record has had id {typed}" in page
        assert f"Did you mean one of these? id {offered} Search all" in page
    assert "Did you mean" not in text_of(reviewer.get(report(run, "history"), {"key": "[\\*"}))


def test_a_key_whose_runs_are_gone_is_not_called_unknown(run, reviewer):
    run.line.runs.last().change_sets.all().delete()
    assert "id 00633 has not changed" in text_of(reviewer.get(report(run, "history"), {"key": "00633"}))
    run.change_sets.get().next_base.table().path.unlink()
    assert "not everything could be searched" in text_of(reviewer.get(report(run, "history"), {"key": "00633"}))
