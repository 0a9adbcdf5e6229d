"""What every source does: attributes, then skip, limit, query and sort."""

import pytest

from lines.engine.errors import LineError
from tests.lines.engine.support import chain

ROWS = [("1", "b", "10"), ("2", "", "9"), ("3", "a", "10"), ("4", "b", ""), ("5", "a", "-1")]
NAMES = ("id", "team", "n")


def files():
    records = [{name: value for name, value in zip(NAMES, row, strict=True) if value} for row in ROWS]
    columns = [{"name": name, "start": 1 + 3 * index, "width": 3} for index, name in enumerate(NAMES)]
    elements = "".join("<r " + " ".join(f'{name}="{value}"' for name, value in each.items()) + "/>" for each in records)
    entries = (
        "".join(f"{name}: {value}\n" for name, value in ({"dn": f"id={each['id']}"} | each).items()) for each in records
    )
    return {
        "csv_source": ("\n".join(map(",".join, [NAMES, *ROWS])), {}),
        "fixed_width_source": ("".join(f"{a:3}{b:3}{c:3}\n" for a, b, c in ROWS), {"columns": columns}),
        "json_source": (str(records).replace("'", '"'), {}),
        "xml_source": (f"<all>{elements}</all>", {}),
        "ldif_source": ("\n".join(entries), {}),
    }


def read(bench, kind="csv_source", **settings):
    content, own = files()[kind]
    declared = [{"name": "id"}, {"name": "team"}, {"name": "n", "type": "Number"}]
    return bench.read(kind, "in.txt", content, attributes=declared, **own, **settings)


@pytest.mark.parametrize("kind", files())
def test_skip_and_limit_come_before_the_query_and_the_sort_last(bench, kind):
    query = "SELECT id, n * 2 AS twice FROM dataset WHERE n IS NOT NULL"
    result = read(bench, kind, skip=1, limit=3, query=query, sort=[{"attribute": "twice", "descending": True}])
    assert result.records == [{"id": "3", "twice": 20}, {"id": "2", "twice": 18}]


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"skip": 4}, "5"),
        ({"skip": 9}, ""),
        ({"limit": 0}, ""),
        ({"skip": 3, "limit": 9}, "45"),
        ({"sort": [{"attribute": "team"}]}, "35142"),
        ({"sort": [{"attribute": "team", "descending": True}]}, "14352"),
        ({"sort": [{"attribute": "n"}]}, "52134"),
        ({"sort": [{"attribute": "n", "descending": True}, {"attribute": "team"}]}, "31254"),
        ({"skip": 9, "sort": [{"attribute": "n"}], "query": "SELECT * FROM dataset"}, ""),
    ],
)
def test_skip_limit_and_a_stable_sort_with_empty_values_last(bench, settings, ids):
    assert read(bench, **settings).column("id") == list(ids)


def test_a_record_keeps_its_position_through_a_query_and_a_sort(bench):
    source = bench.source(
        "id\n\nb\nc\na\n", query="SELECT upper(id) AS id FROM dataset WHERE id < 'c'", sort=[{"attribute": "id"}]
    )
    result = bench.run(chain(source, {"type": "route", "event": "seen"}))
    assert [(event.number, event.record) for event in result.events] == [(5, {"id": ["A"]}), (3, {"id": ["B"]})]


def test_records_that_are_skipped_or_past_the_limit_raise_no_events(bench):
    source = bench.source("n,a\nx\n1,a\ny\n", skip=1, limit=1, attributes=[{"name": "n", "type": "Number"}])
    assert bench.run(chain(source)).raised == []


def test_undeclared_columns_stay_as_written(bench):
    assert bench.through("a,b,c,d\n0042,NA,null,1e3\n").records == [{"a": "0042", "b": "NA", "c": "null", "d": "1e3"}]


def cell(bench, text, source=None, **declared):
    attributes = [{"name": "a", **declared}]
    result = bench.read("csv_source", "in.csv", f"id;a\n1;{text}\n", attributes=attributes, **source or {})
    return result.events[0].name if result.events else result.records[0].get("a")


EUROPEAN = {"decimal_mark": ",", "thousands_mark": "."}
REFUSED = "conversion error"


@pytest.mark.parametrize(
    ("text", "marks", "number"),
    [
        ("-1.5e3", {}, -1500),
        ("007", {}, 7),
        ("9007199254740992", {}, 2**53),
        ("9007199254740993", {}, REFUSED),
        ("0.12345678901234567890", {}, REFUSED),
        ("1e999", {}, REFUSED),
        ("1,5", {}, REFUSED),
        ("NaN", {}, REFUSED),
        ("0x10", {}, REFUSED),
        ("1_000", {}, REFUSED),
        ("1.234,5", EUROPEAN, 1234.5),
        ("1.234", EUROPEAN, 1234),
        ("1.5", EUROPEAN, REFUSED),
        ("0.125", EUROPEAN, REFUSED),
        ("1.5", {"decimal_mark": ","}, REFUSED),
        ("1\u202f234", {"thousands_mark": " "}, 1234),
    ],
)
def test_a_number_is_read_exactly_or_not_at_all(bench, text, marks, number):
    assert cell(bench, text, marks, type="Number") == number


@pytest.mark.parametrize(
    ("text", "declared", "value"),
    [
        ("No", {"type": "Boolean"}, False),
        ("Y", {"type": "Boolean"}, REFUSED),
        ("2024-04-03T10:00:00+02:00", {"type": "Date"}, "2024-04-03T08:00:00Z"),
        ("03/04/2024", {"type": "Date"}, REFUSED),
        ("03/04/2024", {"type": "Date", "format": "MM/dd/yyyy"}, "2024-03-04T00:00:00Z"),
        ("133565760000000000", {"type": "Date", "format": "filetime"}, "2024-04-03T00:00:00Z"),
        ("9223372036854775807", {"type": "Date", "format": "filetime"}, None),
        ("20240403080000.0Z", {"type": "Date", "format": "generalized"}, "2024-04-03T08:00:00Z"),
        ("a| b||", {"multivalued": True, "separator": "|"}, ["a", "b", "", ""]),
        ("1|2", {"type": "Number", "multivalued": True, "separator": "|"}, [1, 2]),
        ("1|x", {"type": "Number", "multivalued": True, "separator": "|"}, REFUSED),
    ],
)
def test_declared_types(bench, text, declared, value):
    assert cell(bench, text, **declared) == value


def test_a_column_is_found_in_any_letter_case_and_may_be_read_twice(bench):
    declared = [{"name": "text", "column": "size"}, {"name": "n", "column": "Size", "type": "Number"}]
    assert bench.read("csv_source", "in.csv", " SIZE \n05\n", attributes=declared).records == [{"text": "05", "n": 5}]


def test_a_table_must_have_a_declared_column_and_a_sparse_file_need_not(bench):
    declared = [{"name": "mail"}]
    with pytest.raises(LineError, match=r'in\.csv has no column "mail"\. Did you mean "email"'):
        bench.read("csv_source", "in.csv", "id,email\n1,x\n", attributes=declared)
    assert bench.read("json_source", "in.json", '[{"id": 1}]', attributes=declared).records == [{"id": "1"}]


def test_several_values_for_a_single_attribute_are_not_cut_to_the_first(bench):
    result = bench.read(
        "json_source", "in.json", '[{"id": 1, "a": ["x"]}, {"id": 2, "a": ["x", "y"]}]', attributes=[{"name": "a"}]
    )
    assert (result.column("a"), result.raised) == (["x", None], [("conversion error", 2)])


def test_real_numbers_are_not_read_with_the_marks_of_text(bench):
    declared = [{"name": "n", "type": "Number"}]
    result = bench.read("json_source", "in.json", '[{"n": 1.234}, {"n": "1.234"}]', attributes=declared, **EUROPEAN)
    assert result.column("n") == [1.234, 1234]


def test_a_short_row_is_padded_and_a_long_one_is_bad(bench):
    content = "a,b\n1\n2,x,y\n3,z\n"
    with pytest.raises(LineError, match=r"in\.csv, line 3: 3 cells, but the header has 2"):
        bench.through(content)
    result = bench.read("csv_source", "in.csv", content, on_bad_record="skip")
    assert result.records == [{"a": "1"}, {"a": "3", "b": "z"}]
    assert result.raised == [("short record", 2), ("bad record", 3)]
