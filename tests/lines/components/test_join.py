from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import line

PEOPLE = "id,dept\n1,A\n2,B\n3,Z\n4,\n"
DEPARTMENTS = "code,name\nA,Audit\nB,Bills\nB,Books\n,Nameless\n"


def joining(bench, main=PEOPLE, secondary=DEPARTMENTS, source=None, script="", zone="UTC", **settings):
    keys = [{"main": "dept", "secondary": "code"}] if settings.get("cache", True) else []
    join = {"id": "join", "type": "join", "secondary": "other", "keys": keys, "attributes": [{"from": "name"}]}
    components = [bench.source(main), bench.source(secondary, "other", **source or {}), join | settings]
    return line(components, ["in>join", "other>join"], end="join", script=script, time_zone=zone)


def names(bench, *tables, as_of=datetime(2024, 6, 15, tzinfo=UTC), **settings):
    return bench.run(joining(bench, *tables, **settings), as_of=as_of).column("name")


@pytest.mark.parametrize("cache", [True, False])
@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ({}, ["Audit", "Bills", None, None]),
        ({"on_many": "last"}, ["Audit", "Books", None, None]),
        ({"on_many": "each"}, ["Audit", "Bills", "Books", None, None]),
        ({"on_many": "collect"}, [["Audit"], ["Bills", "Books"], None, None]),
        ({"on_none": "drop"}, ["Audit", "Bills"]),
        ({"on_none": "drop", "on_many": "each"}, ["Audit", "Bills", "Books"]),
    ],
)
def test_policies_with_and_without_the_cache(bench, cache, settings, found):
    source = {} if cache else {"query": "SELECT * FROM dataset WHERE code = param.dept"}
    result = bench.run(joining(bench, source=source, cache=cache, none_event="none", many_event="many", **settings))
    assert result.column("name") == found
    assert result.raised == [("many", 3), ("none", 4), ("none", 5)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"on_none": "fail"}, 'on_none: in.csv, line 4: No record of "other"'),
        ({"on_many": "fail"}, 'on_many: in.csv, line 3: Several records of "other"'),
        ({"limit": 1}, "limit: in.csv, line 3: The record has 2 candidates"),
        ({"limit": 3, "cache": False}, "limit: in.csv, line 2: The record has 4 candidates"),
    ],
)
def test_a_failure_names_the_setting_and_the_record(bench, settings, message):
    with pytest.raises(LineError, match=message):
        names(bench, **settings)


def test_the_limit_itself_is_allowed_and_counts_a_candidate_once(bench):
    assert names(bench, limit=2) == ["Audit", "Bills", None, None]
    assert names(bench, [{"dept": ["A", "B"]}], [{"code": ["A", "B"], "name": "Both"}], limit=1) == ["Both"]


def test_a_match_overwrites_even_with_nothing_and_no_match_leaves_the_old_value(bench):
    assert names(bench, "dept,name\nA,old\nB,old\nZ,old\n", "code,name\nA,new\nB,\n") == ["new", None, "old"]


def test_a_copy_takes_its_new_name_and_the_type_that_is_there(bench):
    copied = [{"from": "size"}, {"from": "size", "to": "text"}]
    result = bench.run(
        joining(
            bench, [{"dept": "A", "size": 1}, {"dept": "B", "size": 1}], "code,size\nA,05\nB,big\n", attributes=copied
        )
    )
    assert result.records == [{"dept": "A", "size": 5, "text": "05"}, {"dept": "B", "text": "big"}]
    assert result.raised == [("conversion error", 3)]


def test_a_record_that_fails_a_condition_passes_unjoined_with_no_event(bench):
    conditions = ["dataset.dept !== null", "{dataset.dept.get() === 'B'}"]
    result = bench.run(joining(bench, conditions=conditions, on_none="fail", none_event="none"))
    assert (result.column("name"), result.raised) == ([None, "Bills", None, None], [])


def test_several_keys_must_all_match_and_are_never_glued_together(bench):
    keys = [{"main": "a", "secondary": "a"}, {"main": "b", "secondary": "b", "match": "ignore_case"}]
    main, other = "a,b\nx,yz\nxy,z\nx,\nX,yz\n", "a,b,name\nx,YZ,found\nx,,half\n"
    assert names(bench, main, other, keys=keys) == ["found", None, None, None]


@pytest.mark.parametrize(
    ("match", "main", "secondary", "matches"),
    [
        ("exact", "a", "A", False),
        ("exact", "01", "1", False),
        ("exact", 0, 0.0, True),
        ("exact", -0.0, 0.0, True),
        ("exact", False, False, True),
        ("exact", date(2024, 1, 1), date(2024, 1, 1), True),
        ("exact", ["x", "y"], "y", True),
        ("exact", "y", ["x", "y"], True),
        ("exact", ["x", ""], ["", "y"], False),
        ("ignore_case", "ÉCOLE", "école", True),
        ("dn", r"CN=Doe\, J, OU=People", r"cn=doe\2C j,ou=people", True),
        ("dn", r"cn=a\,ou=b", "cn=a,ou=b", False),
    ],
)
def test_what_keys_match(bench, match, main, secondary, matches):
    keys = [{"main": "k", "secondary": "k", "match": match}]
    assert names(bench, [{"k": main}], [{"k": secondary, "name": "x"}], keys=keys) == ["x" if matches else None]


def test_a_list_key_finds_its_matches_in_source_order_and_once_each(bench):
    assert names(bench, [{"dept": ["B", "A", "B"]}], on_many="collect") == [["Audit", "Bills", "Books"]]


def test_collected_lists_stay_aligned(bench):
    copied = [{"from": "name"}, {"from": "site"}]
    document = joining(bench, "dept\nA\n", "code,name,site\nA,,Lyon\nA,Audit,\n", attributes=copied, on_many="collect")
    assert bench.run(document).records == [{"dept": "A", "name": ["", "Audit"], "site": ["Lyon", ""]}]


def test_an_empty_secondary_source_matches_nothing(bench):
    assert names(bench, PEOPLE, "code,name\n", on_many="each", priority={"attribute": "name"}) == [None] * 4


def test_with_no_cache_a_query_joins_text_to_a_parameter_that_stays_a_value(bench):
    source = {"query": "SELECT * FROM dataset WHERE dataset.code LIKE UPPER(param.dept) + '%'"}
    main = "dept\nacme\n' OR 1=1 --\n"
    assert names(bench, main, "code,name\nZED1,Zed\nACME123,Acme\n", source=source, cache=False) == ["Acme", None]


PERIODS = {
    "long ago": (date(2010, 1, 1), date(2011, 1, 1)),
    "ended": (date(2009, 1, 1), date(2024, 6, 15)),
    "current": (date(2024, 6, 15), date(2024, 7, 1)),
    "open": (date(2022, 1, 1), None),
    "no start": (None, date(2030, 1, 1)),
    "later": (date(2026, 1, 1), None),
    "soon": (date(2024, 6, 16), date(2030, 1, 1)),
}
DATED = {"attributes": [{"name": "start", "type": "Date"}, {"name": "end", "type": "Date"}]}


def in_window(bench, periods, **window):
    rows = [{"code": "A", "name": name, "start": PERIODS[name][0], "end": PERIODS[name][1]} for name in periods]
    window |= {"start": "start", "end": "end"}
    return names(bench, "dept\nA\n", rows, source=DATED, window=window, on_many="collect")[0]


@pytest.mark.parametrize(
    ("kind", "periods", "chosen"),
    [
        ("standard", PERIODS, ["current", "open", "no start"]),
        ("standard", ["ended", "soon"], None),
        ("recent", PERIODS, ["current", "open"]),
        ("recent", ["long ago", "ended", "no start", "soon"], ["ended"]),
        ("recent", ["soon"], None),
        ("relevant", PERIODS, ["current", "open"]),
        ("relevant", ["ended", "later", "soon"], ["soon"]),
        ("relevant", ["long ago", "ended", "no start"], ["ended"]),
        ("next_placement", PERIODS, ["open"]),
        ("next_placement", ["ended", "no start", "soon"], None),
    ],
)
def test_windows(bench, kind, periods, chosen):
    assert in_window(bench, periods, type=kind) == chosen


def test_offsets_move_the_ends_of_the_window(bench):
    assert in_window(bench, ["ended", "soon"], end_offset_days=1) == ["ended"]
    assert in_window(bench, ["ended", "soon"], start_offset_days=-1) == ["soon"]


@pytest.mark.parametrize(("local", "found"), [(True, ["x"]), (False, [None])])
def test_a_local_window_counts_the_day_of_a_clock_change_as_one_day(bench, local, found):
    window = {"end": "end", "end_offset_days": 1, "local": local}
    late = datetime(2024, 10, 27, 22, 30, tzinfo=UTC)  # 23:30 in Paris, on a day of 25 hours.
    rows = [{"code": "A", "name": "x", "end": date(2024, 10, 27)}]
    assert names(bench, "dept\nA\n", rows, window=window, zone="Europe/Paris", as_of=late) == found


@pytest.mark.parametrize(
    ("priority", "chosen"),
    [
        ({"attribute": "status", "values": ["FT", "PT"]}, ["c", "d"]),
        ({"attribute": "status", "values": ["FT", "PT"], "descending": True}, ["b"]),
        ({"attribute": "status", "values": ["XX"]}, ["a", "b", "c", "d"]),
        ({"attribute": "status", "values": ["XX"], "exclude_others": True}, None),
        ({"attribute": "rank"}, ["c"]),
        ({"attribute": "rank", "descending": True}, ["b"]),
        ({"attribute": "rank", "values": ["10.0"]}, ["b"]),
    ],
)
def test_priority(bench, priority, chosen):
    rows = [("a", "A", None), ("b", "PT", 10), ("c", "FT", 2), ("d", "FT", 9)]
    rows = [{"code": "A", "name": name, "status": status, "rank": rank} for name, status, rank in rows]
    assert names(bench, "dept\nA\n", rows, priority=priority, on_many="collect") == [chosen]


def test_priority_chooses_among_what_the_window_kept(bench):
    rows = "code,name,start,end\nA,a,2001-01-01,2002-01-01\nA,c,2020-01-01,\nA,b,2021-01-01,\n"
    window = {"type": "recent", "start": "start", "end": "end"}
    assert names(bench, "dept\nA\n", rows, source=DATED, window=window, priority={"attribute": "name"}) == ["b"]


def test_a_function_selects_one_candidate_or_none(bench):
    script = "function pick(base, all) { return base.id == '2' ? all.find((one) => one.name == 'Books') : null; }"
    result = bench.run(joining(bench, script=script, select_function="pick", on_many="fail", none_event="none"))
    assert result.column("name") == [None, "Books", None, None]
    assert result.raised == [("none", 2), ("none", 4), ("none", 5)]


@pytest.mark.parametrize(
    ("body", "message"),
    [("return 0", "one of the candidates or null"), ("all[0].name = 'x'", "Only the current dataset")],
)
def test_a_function_neither_invents_nor_changes_a_candidate(bench, body, message):
    with pytest.raises(LineError, match=f"select_function: in.csv, line 2: .*{message}"):
        names(bench, script=f"function pick(base, all) {{ {body} }}", select_function="pick")


def test_the_dn_is_escaped_and_never_has_a_hole(bench):
    dn = {"attribute": "dn", "template": "CN=[name],OU=[code]"}
    result = bench.run(joining(bench, "dept\nA\nB\nZ\n", 'code,name\nA,"#1, R+D"\nB,\n', dn=dn))
    assert result.column("dn") == [r"CN=\#1\, R\+D,OU=A", None, None]
    assert result.raised == [("conversion error", 3)]


def test_the_secondary_records_may_pass_filters_that_hold_them_back(bench):
    document = joining(bench, secondary=DEPARTMENTS)
    document["components"][2]["secondary"] = "all"
    document["components"].append({"id": "all", "type": "group", "criterion": "{dataset.code}", "aggregate": ["name"]})
    document["transitions"][1:] = [{"from": "other", "to": "all"}, {"from": "all", "to": "join"}]
    assert bench.run(document).column("name") == [["Audit"], ["Bills", "Books"], None, None]


def test_two_joins_share_one_reading_of_a_secondary_source(bench):
    document = joining(bench, "dept,old\nA,B\n", "code,name\nA,Audit\nB,Bills\nshort\n")
    again = {
        "id": "again",
        "keys": [{"main": "old", "secondary": "code"}],
        "attributes": [{"from": "name", "to": "was"}],
    }
    document["components"].append(document["components"][2] | again)
    document["transitions"] += [{"from": "join", "to": "again"}, {"from": "other", "to": "again"}]
    result = bench.run(document | {"end": "again"})
    assert result.records == [{"dept": "A", "old": "B", "name": "Audit", "was": "Bills"}]
    assert result.raised == [("short record", 4)]


def test_a_changed_secondary_value_is_a_change_downstream(bench):
    for name, changes in (("Audit", {"new": 4}), ("Assurance", {"changed": 1, "unchanged": 3})):
        document = joining(bench, PEOPLE, f"code,name\nA,{name}\n")
        document["components"].append({"id": "diff", "type": "data_filter", "unique": ["id"]})
        document["transitions"].append({"from": "join", "to": "diff"})
        assert bench.run(document).changes == {"diff": changes}


SITES = "id,dept\n1,A\n" + "".join(f"{number},b\n" for number in range(2, 8))
DESKS = "code,name\nA,x\nA,y\n" + "B,z\n" * 4
ANY_CASE = [{"main": "dept", "secondary": "code", "match": "ignore_case"}]


@pytest.mark.parametrize("batch_size", [1, 3, 100])
@pytest.mark.parametrize("on_many", ["each", "collect"])
def test_keys_that_multiply_fail_past_the_limit_and_the_worst_is_named(bench, on_many, batch_size):
    document = joining(bench, SITES, DESKS, keys=ANY_CASE, on_many=on_many, max_extra_matches=5)
    with pytest.raises(LineError, match=r'line 6: The key code = "B" multiplies the records: 4 so far each match 4 '):
        bench.run(document, batch_size=batch_size)


def test_the_limit_on_extra_matches_leaves_other_joins_alone(bench):
    assert len(names(bench, SITES, DESKS, keys=ANY_CASE, on_many="each", max_extra_matches=13)) == 26
    assert len(names(bench, SITES, DESKS, keys=ANY_CASE, on_many="last", max_extra_matches=0)) == 7
    assert len(names(bench, "dept\nA\nB\n", DESKS, on_many="each", max_extra_matches=0)) == 6
    assert len(names(bench, SITES, "code,name\nb,z\n", on_many="each", max_extra_matches=0)) == 7


@pytest.mark.parametrize("side", ["in", "other"])
def test_two_lists_as_the_keys_of_one_record_are_held_to_the_limit(bench, side):
    few, many = [{"a": ["1"], "b": ["1"], "name": "x"}], [{"a": list("12345"), "b": list("1234"), "name": "x"}]
    tables = (many, few) if side == "in" else (few, many)
    keys = [{"main": name, "secondary": name} for name in "ab"]
    assert names(bench, *tables, keys=keys, max_extra_matches=11) == ["x"]
    with pytest.raises(LineError, match=f"{side}.csv, line 2: The lists in its keys multiply: 5 of a times 4 of b"):
        names(bench, *tables, keys=keys, max_extra_matches=10)


def test_a_query_that_multiplies_fails_too(bench):
    with pytest.raises(LineError, match='line 3: The query of "other" multiplies the records: it gives 6'):
        names(bench, SITES, DESKS, cache=False, on_many="each", max_extra_matches=5)


def test_the_default_limit_stops_a_join_before_it_makes_a_record(bench):
    main, secondary = "dept\n" + "A\n" * 20_000, "code,name\n" + "A,x\n" * 20_000
    with pytest.raises(LineError, match=r'code = "A" multiplies .* limit of 10,000,000 extra matches'):
        names(bench, main, secondary, on_many="each")


@pytest.mark.parametrize("settings", [{"on_many": "collect"}, {"on_many": "each"}, {"select_function": "pick"}])
def test_a_group_s_members_are_not_repeated_for_each_of_them(bench, settings):
    members = [f"user{number:0100}" for number in range(1_000)]
    tables = [{"dept": member} for member in members], [{"code": members, "name": "All"}]
    pool = pa.default_memory_pool()
    before = pool.total_bytes_allocated()
    assert len(names(bench, *tables, script="function pick(base, found) { return found[0]; }", **settings)) == 1_000
    assert pool.total_bytes_allocated() - before < 30_000_000


@pytest.mark.parametrize("on_many", ["first", "each", "collect"])
def test_large_copies_leave_in_parts_with_the_same_result(bench, monkeypatch, on_many):
    whole = bench.run(joining(bench, on_many=on_many, on_none="drop")).records
    monkeypatch.setattr("lines.components.filters.join.joiner.PART_BYTES", 1)
    assert bench.run(joining(bench, on_many=on_many, on_none="drop")).records == whole
