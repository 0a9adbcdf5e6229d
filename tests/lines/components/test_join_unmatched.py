"""The secondary records that a join passes on because they matched nothing."""

import pytest

from tests.lines.engine.support import chain, json_lines, line

PEOPLE = "id,name\n1,Ada\n2,Bob\n"
ACCOUNTS = "owner,login,app\n9,ghost,pay\n1,ada,pay\n1,ada2,wiki\n,service,pay\n"
UNMATCHED = {"carries": "unmatched"}
JOIN = {
    "id": "join",
    "type": "join",
    "secondary": "accounts",
    "keys": [{"main": "id", "secondary": "owner"}],
    "attributes": [{"from": "login"}],
}


def reconciling(bench, people=PEOPLE, accounts=ACCOUNTS, source=None, way=None, **settings):
    components = [
        bench.source(people, **source or {}),
        bench.source(accounts, "accounts"),
        JOIN | settings,
        {"id": "orphans", "type": "route"},
    ]
    return line(components, ["in>join", "accounts>join", ("join>orphans", UNMATCHED | (way or {}))], end="orphans")


@pytest.mark.parametrize("on_many", ["first", "last", "each", "collect"])
def test_they_come_whole_and_in_order_and_a_match_that_was_not_chosen_is_not_among_them(bench, on_many):
    result = bench.run(reconciling(bench, on_many=on_many))
    assert result.records == [{"owner": "9", "login": "ghost", "app": "pay"}, {"login": "service", "app": "pay"}]
    assert (result.holds, result.warnings) == ([], [])


def test_the_ending_point_and_other_transitions_get_only_the_main_records(bench):
    document = reconciling(bench) | {"end": "join"}
    document["components"].append({"id": "file", "type": "file_target", "path": "all.jsonl"})
    document["transitions"].append({"from": "join", "to": "file"})
    result = bench.run(document)
    assert result.column("name") == ["Ada", "Bob"]
    assert json_lines(result.files["all.jsonl"]) == result.records


def test_a_list_key_is_matched_by_any_of_its_values(bench):
    accounts = [{"owner": ["8", "2"], "login": "shared"}, {"owner": ["8", "9"], "login": "ghost"}]
    assert bench.run(reconciling(bench, accounts=accounts)).column("login") == ["ghost"]


def test_only_the_keys_and_the_conditions_decide(bench):
    priority = {"attribute": "app", "values": ["wiki"], "exclude_others": True}
    assert bench.run(reconciling(bench, priority=priority)).column("login") == ["ghost", "service"]
    assert len(bench.run(reconciling(bench, conditions=["dataset.id != '1'"])).records) == 4


def test_the_transition_s_condition_sees_the_secondary_attributes(bench):
    result = bench.run(reconciling(bench, way={"condition": "!dataset.isEmpty('owner')"}))
    assert (result.column("login"), result.warnings) == (["ghost"], [])


def test_a_data_filter_after_them_reports_new_orphans(bench):
    document = reconciling(bench)
    document["components"][-1] |= {"type": "data_filter", "unique": ["login"], "hold": False}
    bench.run(document)
    bench.source("id,name\n2,Bob\n")
    assert bench.run(document).changes == {"orphans": {"new": 2, "unchanged": 2}}


@pytest.mark.parametrize(
    ("people", "source", "doubt"),
    [
        ("id,name\n", {}, "no record entered the join"),
        ("id,name\n2,Bob\n1,Ada,x\n", {"on_bad_record": "skip"}, "line 3"),
    ],
)
def test_the_run_is_held_if_main_records_may_be_missing(bench, people, source, doubt):
    [reason] = bench.run(reconciling(bench, people, source=source)).holds
    assert reason.startswith("4 of 4 secondary records matched nothing, but ")
    assert doubt in reason


def test_damage_holds_the_run_only_if_it_took_the_key(bench):
    accounts = [{"owner": 1, "login": "ada"}, {"owner": 9, "login": "ghost"}]
    numbers = {"attributes": [{"name": "id", "type": "Number"}, {"name": "age", "type": "Number"}]}
    assert bench.run(reconciling(bench, "id,age\n1,old\n", accounts, numbers)).holds == []
    assert bench.run(reconciling(bench, "id,age\none,40\n", accounts, numbers)).holds == [
        "2 of 2 secondary records matched nothing, but a damaged record (in.csv, line 2) was not looked up."
    ]


def test_only_a_join_with_a_cache_has_them(bench):
    assert "Turn the cache on" in bench.check(reconciling(bench, cache=False, keys=[]))[0]
    document = chain(bench.source(PEOPLE), {"type": "route"})
    document["transitions"][0] |= UNMATCHED
    assert '"in" is not a join' in bench.check(document)[0]


def test_a_join_that_sees_only_changes_is_warned_of(bench):
    document = reconciling(bench)
    document["components"].append({"id": "diff", "type": "data_filter", "unique": ["id"]})
    document["transitions"][:1] = [{"from": "in", "to": "diff"}, {"from": "diff", "to": "join", "carries": "new"}]
    [warning] = bench.check(document)
    assert warning.startswith("Warning: ")
    assert "Move it before the data filter" in warning
