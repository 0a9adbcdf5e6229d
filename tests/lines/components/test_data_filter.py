"""What a data filter calls new, changed or deleted, and what it keeps as its base."""

from datetime import date

import pyarrow.parquet as pq
import pytest

from lines.engine.errors import LineError
from tests.lines.components.nights import KINDS, carried, counts, night
from tests.lines.engine.support import add, chain, line, update

MONDAY = "id,name,title,desk\n9,Ivy,Clerk,1\n1,Ann,Clerk,2\n2,Bob,Clerk,3\n10,Jo,Clerk,4\n3,Cat,Clerk,5\n"
TUESDAY = "id,name,title,desk\n4,Dan,Clerk,1\n3,Cathy,Clerk,6\n2,Bob,Chief,3\n1,Ann,Clerk,2\n"
TITLES = {"watched": ["title"], "carried": ["name"]}


def test_each_path_carries_its_records_in_input_order(bench):
    assert counts(night(bench, MONDAY, **TITLES)) == {"new": 5}
    result = night(bench, TUESDAY, **TITLES)
    assert counts(result) == {"new": 1, "changed": 1, "deleted": 2, "unchanged": 2}
    assert {kind: [record["id"] for record in carried(result, kind)] for kind in KINDS} == {
        "new": ["4"],
        "changed": ["2"],
        "new_or_changed": ["4", "2"],
        "unchanged": ["3", "1"],
        "deleted": ["10", "9"],
        "all": ["4", "3", "2", "1"],
    }
    assert result.records == carried(result, "all")
    assert carried(result, "deleted")[0] == {"id": "10", "name": "Jo", "title": "Clerk"}
    assert counts(night(bench, TUESDAY, **TITLES)) == {"unchanged": 4}


def test_a_carried_value_is_kept_up_to_date_though_it_is_not_compared(bench):
    for rows in (MONDAY, TUESDAY):
        night(bench, rows, **TITLES)
    result = night(bench, TUESDAY.replace("3,Cathy,Clerk,6\n", ""), **TITLES)
    assert carried(result, "deleted") == [{"id": "3", "name": "Cathy", "title": "Clerk"}]


def test_annotations_tell_what_changed(bench):
    night(bench, MONDAY)
    result = night(bench, TUESDAY, annotate=True)
    assert result.column("change") == ["new", "changed", "changed", "unchanged"]
    assert result.column("changed_attributes") == [None, ["name", "desk"], ["title"], None]
    assert result.column("previous_name") == [None, "Cat", None, None]
    assert [record["change"] for record in carried(result, "deleted")] == ["deleted"] * 2


@pytest.mark.parametrize(
    ("before", "now", "kind"),
    [
        ("a", "A", "changed"),
        ("1", "1.0", "changed"),
        ("null", None, "changed"),
        (1, 1.0, "unchanged"),
        (0.0, -0.0, "unchanged"),
        (0.3, 0.1 + 0.2, "changed"),
        (date(2024, 1, 1), date(2024, 1, 2), "changed"),
        (["a", "b"], ["b", "", "a", "a"], "unchanged"),
        (["a", "b"], ["ab"], "changed"),
        (["a", "b"], ["a"], "changed"),
        ("a", ["a"], "unchanged"),
        (["a"], "a", "unchanged"),
        (None, ["", ""], "unchanged"),
    ],
)
def test_values_are_compared_exactly_and_lists_as_sets(bench, before, now, kind):
    night(bench, [{"id": "1", "a": before}])
    assert counts(night(bench, [{"id": "1", "a": now}])) == {kind: 1}


@pytest.mark.parametrize("value", [0, False])
def test_zero_and_false_are_values_and_keys(bench, value):
    rows = [{"id": value, "a": value}, {"id": type(value)(1), "a": value}]
    assert counts(night(bench, rows)) == {"new": 2}
    assert counts(night(bench, [{"id": value}, rows[1]])) == {"changed": 1, "unchanged": 1}


def test_an_empty_text_equals_no_value(bench):
    night(bench, "id,a\n1,\n")
    assert counts(night(bench, "id,a\n1,\n", update(add("a", "")))) == {"unchanged": 1}


def test_a_key_is_a_tuple_in_which_a_part_may_be_empty(bench):
    rows = "a,b,n\nx,yz,1\nxy,z,2\nx,,3\n,x,4\n"
    assert counts(night(bench, rows, unique=["a", "b"])) == {"new": 4}
    assert counts(night(bench, rows, unique=["b", "a"])) == {"unchanged": 4}


def test_a_list_in_a_key_is_a_set(bench):
    night(bench, [{"id": ["a", "b"]}, {"id": ["c"]}])
    assert counts(night(bench, [{"id": ["b", "a"]}, {"id": ["c", "c"]}])) == {"unchanged": 2}


def test_names_that_sql_would_confuse_or_choke_on(bench):
    names = [add(name, f"{{dataset.{value}}}") for name, value in (("ID", "a"), ('"; select', "b"), ("n", "a"))]
    night(bench, "id,a,b\n1,x,y\n", update(*names))
    result = night(bench, "id,a,b\n1,x,z\n", update(*names), annotate=True)
    assert result.column("changed_attributes") == [["b", '"; select']]


GATHER = {"type": "group", "criterion": "{dataset.id}", "aggregate": ["app", "role"]}
RENAME = update({"action": "rename", "attribute": "role", "new_name": "right"})


@pytest.mark.parametrize("after", [[], [RENAME]])
@pytest.mark.parametrize(
    ("rows", "kind"), [("1,hr,user\n1,pay,admin\n", "changed"), ("1,pay,user\n1,hr,admin\n", "unchanged")]
)
def test_lists_gathered_side_by_side_are_compared_as_pairs(bench, after, rows, kind):
    night(bench, "id,app,role\n1,hr,admin\n1,pay,user\n", GATHER, *after)
    assert counts(night(bench, f"id,app,role\n{rows}", GATHER, *after)) == {kind: 1}


def test_a_record_with_no_key_is_not_compared(bench):
    result = night(bench, "id,a\n1,x\n,y\n,y\n")
    assert (counts(result), result.raised) == ({"new": 1}, [("missing key", 3), ("missing key", 4)])
    assert len(carried(result, "all")) == 3


def test_repeats_that_agree_count_once_as_the_first(bench):
    result = night(bench, "id,name,title\n1,Ann,Clerk\n1,Anne,Clerk\n1,Annie,Clerk\n", **TITLES)
    assert [record["name"] for record in carried(result, "new")] == ["Ann"]
    assert result.raised == [("duplicate key", 3), ("duplicate key", 4)]


def test_repeats_that_disagree_are_not_compared_and_their_base_entry_stays(bench):
    night(bench, "id,title\n1,Clerk\n")
    assert counts(night(bench, "id,title\n1,Chief\n1,Cook\n2,Chief\n2,Cook\n")) == {}
    assert counts(night(bench, "id,title\n1,Clerk\n2,Chief\n")) == {"unchanged": 1, "new": 1}


def test_columns_that_come_go_or_change_type_raise_one_event_and_are_compared_next_time(bench):
    night(bench, [{"id": "1", "gone": "x", "size": "1", "same": "x"}])
    result = night(bench, [{"id": "1", "size": 2, "same": "x", "extra": "x"}], force=True)
    assert (counts(result), result.raised) == ({"unchanged": 1}, [("columns changed", None)])
    assert "New: extra. Gone: gone. Of another type: size." in result.events[0].message
    result = night(bench, [{"id": "1", "size": 3, "same": "x", "extra": "y"}], annotate=True)
    assert (result.column("changed_attributes"), result.raised) == ([["size", "extra"]], [])


def test_the_order_of_columns_is_no_change(bench):
    night(bench, "id,a,b\n1,x,y\n")
    result = night(bench, "b,id,a\ny,1,x\n")
    assert (counts(result), result.raised) == ({"unchanged": 1}, [])


JSON = {"type": "json_source"}


@pytest.mark.parametrize("settings", [{}, {"watched": ["mail"]}])
def test_an_attribute_that_starts_or_stops_occurring_in_a_sparse_source_is_compared(bench, settings):
    night(bench, '[{"id": "1"}]', source=JSON, **settings)
    for rows in ('[{"id": "1", "mail": "a"}]', '[{"id": "1", "mail": ["a", "b"]}]', '[{"id": "1"}]'):
        result = night(bench, rows, source=JSON, **settings)
        assert (counts(result), result.raised, result.holds) == ({"changed": 1}, [], [])


def test_a_deleted_record_brings_attributes_that_no_record_has_today(bench):
    night(bench, '[{"id": "1"}, {"id": "2", "mail": ["a", "b"]}]', source=JSON)
    assert carried(night(bench, '[{"id": "1"}]', source=JSON), "deleted") == [{"id": "2", "mail": ["a", "b"]}]


@pytest.mark.parametrize("settings", [{"unique": ["nr"]}, {"watched": ["titel"]}])
def test_a_name_that_a_table_lacks_fails_the_run(bench, settings):
    with pytest.raises(LineError, match="There is no attribute"):
        night(bench, MONDAY, **settings)


@pytest.mark.parametrize(("rows", "key"), [([{"id": 1, "a": "x"}], ["id"]), ("id,a\n1,x\n", ["id", "a"])])
def test_a_changed_key_fails_until_the_base_is_cleared(bench, rows, key):
    night(bench, "id,a\n1,x\n")
    with pytest.raises(LineError, match="clear the base"):
        night(bench, rows, unique=key)
    bench.bases.clear()
    assert counts(night(bench, rows, unique=key)) == {"new": 1}


def test_a_fixed_base_stays_the_first(bench):
    night(bench, "id\n1\n", rolling=False)
    for _ in range(2):
        assert counts(night(bench, "id\n1\n2\n", rolling=False)) == {"new": 1, "unchanged": 1}


def test_a_baseline_is_stored_without_being_reported(bench):
    result = night(bench, "id\n1\n", first_run="baseline")
    assert (counts(result), carried(result, "new")) == ({"unchanged": 1}, [])
    assert counts(night(bench, "id\n1\n2\n", first_run="baseline")) == {"new": 1, "unchanged": 1}


def test_each_scope_has_its_own_base(bench):
    scoped = {"scope": "{config.site}", "variables": {"site": ""}}
    for site, rows, found in (("a", "id\n1\n", "new"), ("b", "id\n2\n", "new"), ("a", "id\n1\n", "unchanged")):
        assert counts(night(bench, rows, line_settings=scoped, variables={"site": site})) == {found: 1}


def test_no_input_compares_nothing_runs_no_path_and_keeps_the_base(bench):
    night(bench, "id\n1\n")
    result = night(bench, "id\n")
    assert (counts(result), result.raised, result.files) == ({}, [("empty input", None)], {})
    assert counts(night(bench, "id\n1\n")) == {"unchanged": 1}


def test_without_stop_when_empty_no_input_deletes_all_and_every_path_runs(bench):
    night(bench, "id\n1\n")
    result = night(bench, "id\n", stop_when_empty=False)
    assert (counts(result), len(result.files), len(result.holds)) == ({"deleted": 1}, len(KINDS), 1)


def test_a_path_that_does_not_run_leaves_a_later_base_alone(bench):
    first, later = ({"id": name, "type": "data_filter", "unique": ["id"]} for name in ("first", "later"))
    components = [bench.source("id\n1\n"), first, later | {"stop_when_empty": False}]
    document = line(components, ["in>first", ("first>later", {"carries": "new"})])
    bench.run(document)
    assert bench.run(document).changes == {"first": {"unchanged": 1}}


def test_a_comparison_larger_than_a_batch(bench):
    def rows(numbers, changed=0):
        return "id,a\n" + "".join(f"{number},{number < changed}\n" for number in numbers)

    diff = {"id": "diff", "type": "data_filter", "unique": ["id"]}
    bench.run(chain(bench.source(rows(range(70_000))), diff, end=""))
    result = bench.run(chain(bench.source(rows(range(70_002, 4, -1), changed=12)), diff, end=""))
    assert counts(result) == {"new": 3, "changed": 7, "deleted": 5, "unchanged": 69_988}


@pytest.mark.parametrize("rolling", [True, False])
def test_encryption_covers_every_table_of_the_run_and_a_base_that_was_plain(bench, rolling):
    night(bench, MONDAY, rolling=rolling)
    result = night(bench, TUESDAY + ",Keyless,Clerk,7\n", encrypt=True, rolling=rolling)
    tables = sorted(result.context.folder.glob("*.parquet"))
    assert [path.stem for path in tables] == ["base-1", "changes-1.causes", "changes-1", "events"]
    for path in tables:
        with pytest.raises(OSError, match="encrypted"):
            pq.read_table(path)
        assert b"Clerk" not in path.read_bytes()
    assert counts(night(bench, TUESDAY if rolling else MONDAY, encrypt=True)) == {"unchanged": 4 if rolling else 5}


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:-9])])
def test_a_base_that_cannot_be_read_is_not_taken_for_no_base(bench, spoil):
    night(bench, MONDAY)
    spoil(next(iter(bench.bases.values())).path)
    with pytest.raises(LineError, match="Restore it from a backup"):
        night(bench, MONDAY)
