from datetime import date

import pytest

from tests.lines.engine.support import add, update


def act(action, attribute, **settings):
    return {"action": action, "attribute": attribute, **settings}


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ({"value": "{dataset.a}-{dataset.a}"}, "7-7"),
        ({"value": "{dataset.a}", "type": "Number"}, 7),
        ({"value": "YES", "type": "Boolean"}, True),
        ({"value": "2024-02-29", "type": "Date"}, "2024-02-29T00:00:00Z"),
        ({"value": "{[1, dataset.a]}", "type": "Number", "multivalued": True}, [1, 7]),
        ({"value": "alone", "multivalued": True}, ["alone"]),
        ({"value": "{null}"}, None),
    ],
)
def test_add_converts_its_value(bench, settings, value):
    assert bench.through("a\n7\n", update(act("add", "b", **settings))).column("b") == [value]


def test_add_leaves_a_value_that_is_there_and_raises_its_event(bench):
    result = bench.through("a,b\n1,old\n2,\n", update(add("b", "new", event="had one")))
    assert result.column("b") == ["old", "new"]
    assert result.raised == [("had one", 2)]


@pytest.mark.parametrize("settings", [{"value": "many", "type": "Number"}, {"value": "{['x', 'y']}"}])
def test_a_value_that_does_not_fit_is_left_out_with_an_event(bench, settings):
    result = bench.through("a\n1\n2\n", update(act("add", "b", **settings)))
    assert result.records == [{"a": "1"}, {"a": "2"}]
    assert result.raised == [("conversion error", 2), ("conversion error", 3)]


def test_modify_sets_an_attribute_that_the_record_lacks_and_raises_its_event(bench):
    result = bench.through("a,b\n1,old\n2,\n", update(act("modify", "b", value="<{dataset.b}>", event="had none")))
    assert result.column("b") == ["<old>", "<>"]
    assert result.raised == [("had none", 3)]


def test_modify_keeps_the_type_and_never_the_old_value(bench):
    result = bench.through(
        [{"n": 1, "text": "2.50"}, {"n": 1, "text": "?"}], update(act("modify", "n", value="{dataset.text}"))
    )
    assert result.column("n") == [2.5, None]


def test_default_fills_only_what_is_empty(bench):
    rows = [{"id": "a", "n": 0, "on": False, "tags": ["x"]}, {"id": "b", "tags": ["", ""]}]
    defaults = [act("default", name, value="1") for name in ("n", "on", "tags")]
    assert bench.through(rows, update(*defaults)).records == [rows[0], {"id": "b", "n": 1, "on": True, "tags": ["1"]}]


def test_default_does_not_evaluate_its_macro_where_there_is_a_value(bench):
    result = bench.through("a,b\nx,\n,y\n", update(act("default", "a", value="{dataset.b.get()}")))
    assert result.column("a") == ["x", "y"]


@pytest.mark.parametrize(
    ("values", "old", "new", "replaced"),
    [
        (["FR", "fr", "FRA"], "FR", "France", ["France", "fr", "FRA"]),
        ([1.0, 10], "1.00", "2", [2, 10]),
        ([True, False], "no", "yes", [True, True]),
        ([date(2024, 1, 2)], "2024-01-02", "", [None]),
        (["x", None], "", "none", ["x", "none"]),
        ([["a", "b", "a"], ["b"], None], "a", "z", [["z", "b", "z"], ["b"], None]),
    ],
)
def test_replace_matches_whole_values_of_the_attributes_type(bench, values, old, new, replaced):
    rows = [{"id": "1", "a": value} for value in values]
    assert bench.through(rows, update(act("replace", "a", old_value=old, value=new))).column("a") == replaced


def test_the_silo_holds_for_one_record_on_one_path(bench):
    silo = {"action": "set_silo", "value": "{dataset.site}"}
    first = update(add("before", "{config.siloName}"), silo, id="first")
    result = bench.through("id,site\n1,Lyon\n2,\n3,Oslo\n", first, update(add("after", "{config.siloName}")))
    assert result.column("before") == ["test"] * 3
    assert result.column("after") == ["Lyon", "test", "Oslo"]


def test_to_date_is_strict_and_reads_in_the_lines_zone(bench):
    action = act("to_date", "text", new_name="day", format="dd/MM/yyyy")
    result = bench.through(
        "id,text\n1,03/04/2024\n2,31/02/2024\n3,03/04/24\n4,\n", update(action), time_zone="Europe/Paris"
    )
    assert result.column("day") == ["2024-04-02T22:00:00Z", None, None, None]
    assert result.column("text") == ["03/04/2024", "31/02/2024", "03/04/24", None]
    assert result.raised == [("conversion error", 3), ("conversion error", 4)]


def test_to_date_takes_any_type_and_lists(bench):
    actions = [act("to_date", name, new_name=f"{name}_day", format="yyyyMMdd") for name in ("n", "all")]
    record = bench.through([{"n": 20240403, "all": ["20240101", "20240102"]}], update(*actions)).records[0]
    assert record["n_day"] == "2024-04-03T00:00:00Z"
    assert record["all_day"] == ["2024-01-01T00:00:00Z", "2024-01-02T00:00:00Z"]


def test_to_date_keeps_a_date_as_it_is(bench):
    action = act("to_date", "day", new_name="copy", format="dd/MM/yyyy")
    assert bench.through([{"day": date(2024, 4, 3)}], update(action)).column("copy") == ["2024-04-03T00:00:00Z"]


def test_delete_rename_and_duplicate(bench):
    actions = [act("delete", "a"), act("rename", "b", new_name="a"), act("duplicate", "c", new_name="b")]
    result = bench.through([{"a": "gone", "b": 2, "c": ["x"]}], update(*actions, act("add_value", "b", value="y")))
    assert list(result.records[0].items()) == [("a", 2), ("c", ["x"]), ("b", ["x", "y"])]


@pytest.mark.parametrize(
    ("options", "logins", "sites"),
    [
        ({"remove_empty": True}, ["a", "a", "b"], ["1", "3", "5"]),
        ({"remove_duplicates": True}, ["a", "", "b"], ["1", "2", "5"]),
        ({"remove_empty": True, "remove_duplicates": True}, ["a", "b"], ["1", "5"]),
    ],
)
def test_clean_keeps_other_lists_in_step(bench, options, logins, sites):
    rows = [{"login": ["a", "", "a", "", "b"], "site": list("12345")}, {"login": ["a"], "site": ["1", "2"]}]
    result = bench.through(rows, update(act("clean", "login", in_sync=["site"], **options)))
    assert result.records == [{"login": logins, "site": sites}, rows[1]]


@pytest.mark.parametrize(
    ("settings", "tags"),
    [
        ({"value": "a"}, [["a", "b", "a"], ["a"]]),
        ({"from_attribute": "one"}, [["a", "b", "b"], None]),
        ({"from_attribute": "more", "value": "z"}, [["a", "b", "c", "a", "c", "z"], ["z"]]),
        ({"from_attribute": "more", "value": "c", "skip_existing": True}, [["a", "b", "c"], ["c"]]),
        ({"from_attribute": "n"}, [["a", "b", "0"], ["1.5"]]),
    ],
)
def test_add_value(bench, settings, tags):
    rows = [{"tags": ["a", "b"], "one": "b", "more": ["c", "a", "", "c"], "n": 0}, {"n": 1.5}]
    assert bench.through(rows, update(act("add_value", "tags", **settings))).column("tags") == tags


@pytest.mark.parametrize(
    ("settings", "kept", "others"),
    [
        ({"other_attribute": "one"}, "2", "13"),
        ({"other_attribute": "many"}, "13", "2"),
        ({"value": "{dataset.one.get().toLowerCase()}"}, "1", "23"),
        ({"pattern": "b"}, "13", "2"),
        ({"pattern": "^b"}, "3", "12"),
    ],
)
def test_filter_values_keeps_or_removes_what_matches(bench, settings, kept, others):
    rows = [{"tags": ["ab", "AB", "bc"], "at": list("123"), "one": "AB", "many": ["bc", "ab", "zz"]}]
    for mode, places in (("keep", kept), ("remove", others)):
        action = act("filter_values", "tags", mode=mode, in_sync=["at"], **settings)
        record = bench.through(rows, update(action)).records[0]
        assert record["at"] == list(places)
        assert record["tags"] == [rows[0]["tags"][int(place) - 1] for place in places]


def test_filter_values_compares_with_its_own_record_only(bench):
    rows = [{"tags": ["a", "b"], "one": "a"}, {"tags": ["a", "b"], "one": "b"}, {"tags": ["a", "b"]}]
    result = bench.through(rows, update(act("filter_values", "tags", mode="remove", other_attribute="one")))
    assert result.column("tags") == [["b"], ["a"], ["a", "b"]]


def test_replace_values_sees_each_item_beside_the_other_attributes(bench):
    rows = [{"site": "x", "login": ["a", "b"]}, {"site": "y"}]
    action = act("replace_values", "login", value="{dataset.login.get().toUpperCase()}@{dataset.site}")
    assert bench.through(rows, update(action)).column("login") == [["A@x", "B@x"], None]


def test_replace_values_keeps_the_type(bench):
    action = act("replace_values", "n", value="{dataset.n.get() * 2}")
    assert bench.through([{"n": [1, 2.25]}], update(action)).column("n") == [[2, 4.5]]


def test_the_function_runs_after_the_actions_and_never_drops_a_record(bench):
    script = "function finish() { dataset.add('size'); dataset.size.set(dataset.b.get().length); return false; }"
    change = update(
        add("b", "{dataset.a}{dataset.a}"), function="finish", attributes=[{"name": "size", "type": "Number"}]
    )
    assert bench.through("a\nxy\n", change, script=script).records == [{"a": "xy", "b": "xyxy", "size": 4}]
