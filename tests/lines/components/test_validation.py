import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import add, update


def validation(**rules):
    return {"type": "validation", **rules}


def test_mandatory_takes_zero_and_false_as_values(bench):
    rows = [{"n": 0, "on": False, "tags": ["a"]}, {"tags": ["", ""]}]
    rules = [{"attribute": "n"}, {"attribute": "on", "event": "no flag"}, {"attribute": "tags", "event": "no tags"}]
    result = bench.through(rows, validation(mandatory=rules))
    assert result.raised == [("error", 3), ("no flag", 3), ("no tags", 3)]
    assert len(result.records) == 2


@pytest.mark.parametrize(
    ("pattern", "values", "broken"),
    [
        ("b", ["abc", "xyz", None], [3]),
        ("^b$", ["b", "abc", "b\nb"], [3, 4]),
        (r"^\d+$", ["12", "١٢"], [3]),
        (r"^(?<first>.)\k<first>$", ["aa", "ab"], [3]),
        ("^a$", [["a", "", "a"], ["a", "b", "c"]], [3]),
        (r"^\d$", [1.0, 1.5], [3]),
    ],
)
def test_syntax_tests_each_non_empty_value_as_javascript_does(bench, pattern, values, broken):
    rows = [{"id": "1", "a": value} for value in values]
    result = bench.through(rows, validation(syntax=[{"attribute": "a", "pattern": pattern}]))
    assert result.raised == [("error", number) for number in broken]


@pytest.mark.parametrize(("ignore_case", "repeats"), [(False, [4, 10]), (True, [4, 5, 10])])
def test_a_combination_is_reported_from_its_second_occurrence(bench, ignore_case, repeats):
    rows = "id,a,b\n1,x,yz\n2,xy,z\n3,x,yz\n4,X,yz\n5,,\n6,,\n7,x,\n8,,x\n9,x,\n"
    result = bench.through(rows, validation(unique=[{"attributes": ["a", "b"], "ignore_case": ignore_case}]))
    assert result.raised == [("error", number) for number in repeats]


def test_a_list_is_unique_as_a_set(bench):
    rows = [{"a": ["x", "y"]}, {"a": ["x"]}, {"a": ["y", "", "x"]}]
    assert bench.through(rows, validation(unique=[{"attributes": ["a"]}])).raised == [("error", 4)]


def test_a_condition_must_give_true(bench):
    script = "function positive() { return dataset.n ? dataset.n.get() > 0 : null; }"
    rows = [{"id": "a", "n": 1}, {"id": "b", "n": -1}, {"id": "c"}]
    result = bench.through(rows, validation(conditions=[{"function": "positive", "event": "low"}]), script=script)
    assert result.raised == [("low", 3), ("low", 4)]


def test_an_event_that_is_not_logged_is_still_raised(bench):
    document = {"format": 1, "id": "test", "start": "in", "end": "update"}
    rules = validation(id="rules", mandatory=[{"attribute": "a", "log": False}])
    document["components"] = [bench.source("id,a\n1,x\n2,\n"), rules, update(add("b", "faulty"), id="update")]
    document["transitions"] = [
        {"from": "in", "to": "rules"},
        {"from": "rules", "to": "update", "condition": "dataset.hasEvent('error')"},
    ]
    result = bench.run(document)
    assert (result.records, result.raised) == ([{"id": "2", "b": "faulty"}], [])


@pytest.mark.parametrize(
    ("bounds", "passed", "events"),
    [
        ({"min": 3, "max": 3, "action": "fail"}, "123", 0),
        ({"min": 4}, "123", 1),
        ({"max": 1}, "123", 1),
        ({"max": 2, "action": "truncate"}, "12", 1),
        ({"max": 0, "action": "truncate"}, "", 1),
    ],
)
def test_multiplicity_raises_one_event_for_the_run(bench, bounds, passed, events):
    result = bench.through("id\n1\n2\n3\n", validation(multiplicity={"event": "count", **bounds}))
    assert (result.column("id"), result.raised) == (list(passed), [("count", None)] * events)


@pytest.mark.parametrize(("rows", "bound"), [("id\n", "min"), ("id\n1\n2\n3\n", "max")])
def test_multiplicity_can_fail_the_run(bench, rows, bound):
    with pytest.raises(LineError, match=f"multiplicity, {bound}"):
        bench.through(rows, validation(multiplicity={"min": 1, "max": 2, "action": "fail"}))
