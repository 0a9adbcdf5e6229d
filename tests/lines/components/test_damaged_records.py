"""A value or a record that the run could not read is never reported as a change, nor silently as a deletion."""

import pytest

from tests.lines.components.nights import carried, counts, night
from tests.lines.engine.support import add, chain, line, update

NUMBERS = {"attributes": [{"name": "n", "type": "Number"}]}
TOLERANT = {"on_script_error": "event"}
DIFF = {"id": "diff", "type": "data_filter", "unique": ["id"]}
SOUND, DAMAGED = "id,n\n1,5\n2,6\n3,7\n", "id,n\n1,5\n2,six\n3,7\n"


def test_a_value_that_was_lost_keeps_its_base_value(bench):
    night(bench, SOUND, source=NUMBERS)
    result = night(bench, DAMAGED, source=NUMBERS)
    assert (counts(result), result.raised) == ({"unchanged": 3}, [("conversion error", 3)])
    assert counts(night(bench, SOUND, source=NUMBERS)) == {"unchanged": 3}


def test_a_real_change_on_a_damaged_record_is_still_reported(bench):
    night(bench, "id,n,title\n1,5,Clerk\n", source=NUMBERS)
    result = night(bench, "id,n,title\n1,?,Chief\n", source=NUMBERS, annotate=True)
    assert result.column("changed_attributes") == [["title"]]
    assert counts(night(bench, "id,n,title\n1,5,Chief\n", source=NUMBERS)) == {"unchanged": 1}


def test_a_script_error_damages_a_record(bench):
    parse = update(add("size", "{JSON.parse(dataset.n)}"))
    night(bench, SOUND, parse, watched=["size"], line_settings=TOLERANT)
    result = night(bench, DAMAGED, parse, watched=["size"], line_settings=TOLERANT)
    assert (counts(result), result.raised) == ({"unchanged": 3}, [("script error", 3)])


@pytest.mark.parametrize("is_sorted", [True, False])
@pytest.mark.parametrize("aggregate", [["n"], ["n", "app"]])
def test_a_group_is_damaged_by_any_of_its_records(bench, is_sorted, aggregate):
    group = {"type": "group", "criterion": "{dataset.id}", "aggregate": aggregate, "sorted": is_sorted}
    night(bench, "id,app,n\n1,a,5\n1,b,6\n", group, source=NUMBERS)
    assert counts(night(bench, "id,app,n\n1,a,5\n1,b,six\n", group, source=NUMBERS)) == {"unchanged": 1}
    assert counts(night(bench, "id,app,n\n1,a,4\n1,b,six\n", group, source=NUMBERS)) == {"changed": 1}


@pytest.mark.parametrize(
    "settings",
    [
        {"sort": [{"attribute": "n"}]},
        {"query": "SELECT id, n FROM dataset"},
        {"query": "SELECT id, sum(n) AS n FROM dataset GROUP BY id"},
    ],
)
def test_damage_survives_a_sort_and_a_query(bench, settings):
    night(bench, SOUND, source=NUMBERS | settings)
    assert counts(night(bench, DAMAGED, source=NUMBERS | settings)) == {"unchanged": 3}


def joined(bench, secondary, source=None, **settings):
    join = {"id": "join", "type": "join", "secondary": "other", "attributes": [{"from": "n"}], **settings}
    join.setdefault("keys", [] if "cache" in settings else [{"main": "id", "secondary": "id"}])
    components = [
        bench.source("id\n1\n2\n3\n"),
        bench.source(secondary, "other", **NUMBERS | (source or {})),
        join,
        DIFF,
    ]
    return bench.run(line(components, ["in>join", "other>join", "join>diff"]))


def test_a_join_passes_on_the_damage_of_its_match(bench):
    joined(bench, SOUND)
    assert counts(joined(bench, DAMAGED)) == {"unchanged": 3}


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        ({"query": "SELECT * FROM dataset WHERE n > 0"}, {}),
        ({"query": "SELECT * FROM dataset WHERE id = param.id AND n > 0"}, {"cache": False}),
        ({}, {"priority": {"attribute": "n", "values": ["5", "6", "7"], "exclude_others": True}}),
    ],
)
def test_a_record_that_a_join_drops_for_its_matchs_damage_holds_the_run(bench, source, settings):
    joined(bench, SOUND, source, on_none="drop", **settings)
    assert_held_for_one_deletion(joined(bench, DAMAGED, source, on_none="drop", **settings))


def assert_held_for_one_deletion(result):
    assert result.changes["diff"]["deleted"] == 1
    assert [reason.startswith("It would delete 1 record after") for reason in result.holds] == [True]


def test_a_deletion_after_a_skipped_bad_record_is_held(bench):
    skipping = {"on_bad_record": "skip"}
    night(bench, SOUND, source=skipping)
    assert night(bench, SOUND + "4,8,surplus\n", source=skipping).holds == []
    result = night(bench, SOUND.replace("2,6", "2,6,5"), source=skipping)
    assert result.holds == ["It would delete 1 record after a bad record was skipped (in.csv, line 3)."]


@pytest.mark.parametrize("key", [["n"], ["id", "n"]])
def test_a_damaged_record_with_a_hole_in_its_key_is_never_new(bench, key):
    night(bench, SOUND, source=NUMBERS, unique=key)
    result = night(bench, DAMAGED, source=NUMBERS, unique=key)
    assert (carried(result, "new"), result.raised) == ([], [("conversion error", 3), ("missing key", 3)])
    assert_held_for_one_deletion(result)


def guarded(bench, rows, before, condition):
    document = chain(bench.source(rows, **NUMBERS), *before, DIFF, **TOLERANT)
    document["transitions"][-1]["condition"] = condition
    return bench.run(document)


@pytest.mark.parametrize("before", [[], [DIFF | {"id": "first", "watched": ["id"]}]], ids=["source", "data filter"])
@pytest.mark.parametrize("condition", ["dataset.n.get() > 0", "dataset.n?.get() > 0"])
def test_a_deletion_after_a_condition_turned_a_damaged_record_away_is_held(bench, before, condition):
    guarded(bench, SOUND, before, condition)
    assert_held_for_one_deletion(guarded(bench, DAMAGED, before, condition))


@pytest.mark.parametrize(
    ("source", "filters"),
    [
        ({"query": "SELECT * FROM dataset WHERE n > 0"}, []),
        ({"query": "SELECT DISTINCT id FROM dataset WHERE n > 0"}, []),
        ({}, [{"type": "script", "on_write": "hasNumber"}]),
    ],
)
def test_a_deletion_after_a_query_or_script_dropped_a_damaged_record_is_held(bench, source, filters):
    settings = {"source": NUMBERS | source, "line_settings": {"script": "const hasNumber = () => dataset.n !== null;"}}
    night(bench, SOUND, *filters, **settings)
    assert_held_for_one_deletion(night(bench, DAMAGED, *filters, **settings))


def test_a_deletion_after_a_group_swallowed_a_damaged_record_is_held(bench):
    group = {"type": "group", "criterion": "{dataset.n}"}
    night(bench, SOUND, group, source=NUMBERS)
    assert_held_for_one_deletion(night(bench, "id,n\n1,5\n2,six\n3,seven\n", group, source=NUMBERS))


def test_a_deletion_after_an_unreadable_list_was_enumerated_is_held(bench):
    source = {"attributes": [{"name": "n", "type": "Number", "multivalued": True, "separator": "|"}]}
    walk = {"type": "enumeration", "enumerate": [{"attribute": "n"}]}
    night(bench, SOUND, walk, source=source, unique=["id", "n"])
    assert_held_for_one_deletion(night(bench, "id,n\n1,5\n2,6|x\n3,7\n", walk, source=source, unique=["id", "n"]))


def test_damage_travels_through_a_called_line(bench):
    bench.publish(chain({"type": "input_source"}, {"type": "route"}, id="sub"))
    call = {"type": "line_call", "line": "sub"}
    night(bench, SOUND, call, source=NUMBERS)
    assert counts(night(bench, DAMAGED, call, source=NUMBERS)) == {"unchanged": 3}


def test_a_real_deletion_beside_a_damaged_record_is_not_held(bench):
    night(bench, SOUND, source=NUMBERS)
    result = night(bench, DAMAGED.replace("3,7\n", ""), source=NUMBERS)
    assert (counts(result), result.holds) == ({"unchanged": 2, "deleted": 1}, [])
