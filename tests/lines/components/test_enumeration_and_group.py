import pytest


def walk(*names, **options):
    return {"type": "enumeration", "enumerate": [{"attribute": name, **options} for name in names]}


def group(*aggregate, criterion="{dataset.team}", **settings):
    return {"type": "group", "criterion": criterion, "aggregate": list(aggregate), **settings}


def test_lists_are_walked_side_by_side_as_far_as_the_longest(bench):
    rows = [{"login": ["a", "b", "c"], "name": ["Ann", "Bob"], "sites": ["x", "y"]}]
    assert bench.through(rows, walk("login", "name")).records == [
        {"login": "a", "name": "Ann", "sites": ["x", "y"]},
        {"login": "b", "name": "Bob", "sites": ["x", "y"]},
        {"login": "c", "sites": ["x", "y"]},
    ]


def test_a_record_whose_lists_are_all_empty_passes_once(bench):
    rows = [{"id": "1"}, {"id": "2", "tags": ["", "", ""]}, {"id": "3", "tags": ["a", "", "b"]}]
    result = bench.through(rows, walk("tags"))
    assert result.column("id") == ["1", "2", "3", "3", "3"]
    assert result.column("tags") == [None, None, "a", None, "b"]


@pytest.mark.parametrize(("keep", "values"), [(True, [0, 2, 0, 2]), (False, [0, 2, 2])])
def test_duplicates_are_kept_unless_asked(bench, keep, values):
    assert bench.through([{"n": [0, 2, 0]}, {"n": [2]}], walk("n", keep_duplicates=keep)).column("n") == values


def test_an_enumerated_record_keeps_its_source_position(bench):
    result = bench.through([{"n": [1, 2]}, {"n": [3]}], walk("n"), {"type": "route", "event": "seen"})
    assert result.raised == [("seen", 2), ("seen", 2), ("seen", 3)]


TEAMS = "team,member,note\nA,ann,first\nA,bob,second\nB,cat,third\nA,ann,fourth\n"


def test_a_group_is_its_first_record_with_lists(bench):
    result = bench.through(TEAMS, group("member"))
    assert result.records == [
        {"team": "A", "member": ["ann", "bob"], "note": "first"},
        {"team": "B", "member": ["cat"], "note": "third"},
        {"team": "A", "member": ["ann"], "note": "fourth"},
    ]
    assert result.raised == [("unsorted input", 5)]


def test_unsorted_groups_leave_in_order_of_first_appearance(bench):
    result = bench.through("team,member\nZ,ann\nB,cat\nZ,bob\nZ,ann\n", group("member", sorted=False))
    assert result.records == [{"team": "Z", "member": ["ann", "bob", "ann"]}, {"team": "B", "member": ["cat"]}]
    assert result.raised == []


@pytest.mark.parametrize("is_sorted", [True, False])
def test_several_aggregated_lists_stay_aligned(bench, is_sorted):
    rows = [{"team": "A", "app": "x"}, {"team": "A", "level": 0}, {"team": "A", "app": "y", "level": 2}]
    assert bench.through(rows, group("app", "level", sorted=is_sorted)).records == [
        {"team": "A", "app": ["x", "", "y"], "level": ["", 0, 2]}
    ]


def test_one_aggregated_list_has_no_gaps_and_takes_in_lists(bench):
    rows = [{"team": "A", "app": ["x", "y"]}, {"team": "A"}, {"team": "A", "app": ["z"]}]
    assert bench.through(rows, group("app")).column("app") == [["x", "y", "z"]]


def test_records_with_an_empty_criterion_are_a_group(bench):
    assert bench.through("team,member\n,ann\n,bob\nA,cat\n", group("member")).column("member") == [
        ["ann", "bob"],
        ["cat"],
    ]


@pytest.mark.parametrize("is_sorted", [True, False])
def test_no_records_make_no_group(bench, is_sorted):
    assert bench.through("team,member\n", group("member", sorted=is_sorted)).records == []


def test_an_enumeration_undoes_a_group(bench):
    rows = [{"team": "A", "app": "x"}, {"team": "A", "role": "r"}, {"team": "B", "app": "y", "role": "s"}]
    assert bench.through(rows, group("app", "role"), walk("app", "role")).records == rows
