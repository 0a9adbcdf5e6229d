"""Each rule by which a data filter holds a run, on both sides of its threshold."""

import pytest

from tests.lines.components.nights import counts, night, people


@pytest.mark.parametrize(
    ("base", "deleted", "settings", "held"),
    [
        (4, 3, {}, False),
        (7, 4, {}, True),
        (8, 4, {}, False),
        (50, 10, {}, False),
        (109, 11, {}, True),
        (110, 11, {}, False),
        (50, 11, {"hold_deleted_percent": 25}, False),
        (10, 2, {"hold_min_records": 1}, True),
        (7, 4, {"hold_min_records": 99, "hold_deleted_percent": 100}, True),
        (7, 6, {"hold": False}, False),
    ],
)
def test_many_deletions(bench, base, deleted, settings, held):
    night(bench, people(base))
    result = night(bench, people(base - deleted), **settings)
    assert [f"delete {deleted} of {base} records" in reason for reason in result.holds] == [True] * held


def test_deleting_the_whole_base_however_small(bench):
    night(bench, "id\n001\n")
    assert night(bench, "id\n2\n").holds == ["It would delete the whole base of 1 record."]


@pytest.mark.parametrize(("had", "emptied", "held"), [(21, 11, True), (22, 11, False), (10, 10, False)])
def test_an_emptied_attribute(bench, had, emptied, held):
    rows = people(40, mail=("x", had))
    night(bench, rows)
    result = night(bench, [row | {"mail": None} for row in rows[:emptied]] + rows[emptied:])
    assert result.holds == [f'It would empty "mail" on {emptied} of the {had} records that had it.'] * held


def test_a_column_that_left_the_header(bench):
    night(bench, "id,title,mail\n1,Clerk,x\n")
    assert night(bench, "id,title\n1,Clerk\n").holds == ["The source's header no longer has the column of mail."]


def test_a_column_that_the_line_stops_watching_holds_nothing(bench):
    night(bench, "id,title,mail\n1,Clerk,x\n")
    assert night(bench, "id,title,mail\n1,Clerk,x\n", watched=["title"]).holds == []


@pytest.mark.parametrize(
    ("rows", "settings", "held"),
    [
        (people(31), {}, False),
        (people(31), {"hold_new_percent": 50}, True),
        (people(31), {"hold_new_percent": 55}, False),
        (people(30), {"hold_new_percent": 0}, False),
        (people(20, title=("Chief", 20)), {}, False),
        (people(20, title=("Chief", 11)), {"hold_changed_percent": 50}, True),
        (people(20, title=("Chief", 10)), {"hold_changed_percent": 0}, False),
    ],
)
def test_many_new_or_changed_records(bench, rows, settings, held):
    assert night(bench, people(20), **settings).holds == []
    assert len(night(bench, rows, **settings).holds) == held


def test_a_renamed_filter_is_held_and_its_commit_retires_the_old_base(bench):
    night(bench, people(2))
    result = night(bench, people(2), id="renamed", force=True)
    assert counts(result) == {"new": 2}
    assert "a base for diff" in result.holds[0]
    assert [key.path for key in bench.bases] == ["renamed"]


def test_a_second_filter_is_not_taken_for_a_renamed_one(bench):
    night(bench, people(2))
    assert night(bench, people(2), {"id": "diff", "type": "data_filter", "unique": ["id"]}, id="second").holds == []


@pytest.mark.parametrize(
    ("before", "now", "held"),
    [("007", "7", True), ("e7", "E007", True), ("A-01-02", "A-1-2", True), ("1.05", "1.5", False), ("70", "7", False)],
)
def test_one_key_that_comes_back_in_another_form(bench, before, now, held):
    others = [{"id": f"x{row['id']}"} for row in people(20)]
    night(bench, [{"id": before}, *others])
    assert [hold.cause for hold in night(bench, [*others, {"id": now}]).context.holds] == ["key form"] * held


@pytest.mark.parametrize(
    ("before", "now", "held"),
    [
        ("Zoé", "ZoÃ©", True),
        ("ZoÃ©", "Zoé", True),
        ("Zoé", "Zo?", True),
        ("Zoé", "Zo\ufffd", True),
        ("Zoé", "Zo\u201a", True),
        ("Олег", "Олег".encode().decode("cp1251"), True),
        ("Dvořák", "Dvoøák", True),
        (["a", "Müller"], ["a", "MÃ¼ller"], True),
        ("Zoe", "Zoé", False),
        ("Zoé", "Zoë", False),
        ("Иван", "Петр", False),
    ],
)
def test_text_in_the_wrong_encoding(bench, before, now, held):
    night(bench, [{"id": "1", "name": before}])
    assert [hold.cause for hold in night(bench, [{"id": "1", "name": now}]).context.holds] == ["encoding"] * held


def test_a_key_in_the_wrong_encoding(bench):
    night(bench, "id\nzoé\nal\n")
    assert [hold.cause for hold in night(bench, "id\nzoÃ©\nal\n").context.holds] == ["encoding"]


@pytest.mark.parametrize(
    ("gone", "settings", "holds"),
    [
        (6, {}, []),
        (6, {"hold_by": ["site"]}, ['Where site is "Lyon": It would delete the whole group of 6 records.']),
        (
            4,
            {"hold_by": ["site"], "watched": ["title"]},
            ['Where site is "Lyon": It would delete 4 of 6 records (67%).'],
        ),
        (3, {"hold_by": ["site"]}, []),
        (
            6,
            {"hold_by": ["site"], "encrypt": True},
            ["One group by site: It would delete the whole group of 6 records."],
        ),
    ],
)
def test_the_brake_for_each_group(bench, gone, settings, holds):
    rows = [{"site": "Paris"} | row for row in people(100, site=("Lyon", 6))]
    night(bench, rows, **settings)
    assert night(bench, rows[gone:], **settings).holds == holds


def test_an_attribute_that_is_emptied_in_one_group(bench):
    night(bench, [{"site": "Paris"} | row for row in people(100, site=("Lyon", 12))])
    rows = [{"site": "Paris"} | row for row in people(100, site=("Lyon", 12), title=("", 12))]
    (reason,) = night(bench, rows, hold_by=["site"]).holds
    assert reason == 'Where site is "Lyon": It would empty "title" on 12 of the 12 records that had it.'
