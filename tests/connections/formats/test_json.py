import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats import json_stream, sparse
from connections.formats.json import JsonReader
from connections.formats.records import FormatError
from tests.connections.formats.support import numbers, records


def reader_of(text, **options):
    return JsonReader(lambda: io.BytesIO(text.encode()), **options)


def read(text, **options):
    return records(reader_of(text, **options))


@pytest.mark.parametrize("number", ["9007199254740993", "510", "1.50", "-0", "1e5", "0.0000001", "9" * 5_000], ids=len)
@pytest.mark.parametrize("layout", ['[{"n": %s}]', '{"n": %s}\n'])
def test_numbers_stay_as_written(layout, number):
    assert read(layout % number) == [{"n": number}]


def test_real_numbers_are_flagged():
    [rows] = reader_of('[{"n": 1.5, "l": [1, null], "t": "1"}, {"n": "1,5", "l": ["1,5"]}]')
    assert {name: mask.to_pylist() for name, mask in rows.native.items()} == {"n": [True, False], "l": [True, False]}


def test_booleans_and_empties():
    reader = reader_of('[{"a": true, "b": false, "c": null, "d": "", "e": [], "f": 0, "g": null}, {"g": {"h": " "}}]')
    assert records(reader) == [{"a": "true", "b": "false", "f": "0"}, {"g_h": " "}]
    assert list(reader.columns) == ["a", "b", "c", "d", "e", "f", "g_h"]


def test_an_array_in_any_record_is_a_list_in_all():
    text = '[{"a": "x", "o": {"p": 1}}, {"a": ["y", null], "o": []}]'
    assert read(text) == [{"a": ["x"], "o_p": ["1"]}, {"a": ["y", ""]}]


def test_arrays_of_objects_stay_aligned():
    text = '[{"job": [{"n": 1}, null, {"n": 3, "to": {"id": "x"}}, {}]}]'
    assert read(text) == [{"job_n": ["1", "", "3", ""], "job_to_id": ["", "", "x", ""]}]


def test_an_inner_list_repeats_its_owner():
    text = '[{"app": [{"id": "a", "role": ["r", "w"]}, {"id": "b", "role": []}, {"id": "c", "role": ["x"]}]}]'
    assert read(text) == [{"app_id": ["a", "a", "b", "c"], "app_role": ["r", "w", "", "x"]}]


def test_alignment_cannot_blow_a_record_up(monkeypatch):
    monkeypatch.setattr(sparse, "MAX_RECORD_VALUES", 1_000)
    with pytest.raises(FormatError, match="One record holds more"):
        reader_of(json.dumps([{"a": [{f"k{n}": 1} for n in range(100)]}]))


@pytest.mark.parametrize(
    ("text", "path", "unit", "positions"),
    [
        ('\ufeff [{"a": 1}, {"a": 2}]', "", "record", [1, 2]),
        ('\ufeff\n{"a": 1}\r\n\r\n{"a": 2}', "", "line", [2, 4]),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', "", "record", [1, 2]),
        ('{"x": [{"a": 9}], "d": {"u": [{"a": 1}, {"a": 2}]}, "u": []}', "d.u", "record", [1, 2]),
        ('{"odata.value": [{"a": 1}]}\n{"odata.value": [{"a": 2}]}', "odata.value", "record", [1, 2]),
    ],
)
def test_layouts(text, path, unit, positions):
    reader = reader_of(text, record_path=path)
    assert records(reader) == [{"a": "1"}, {"a": "2"}]
    assert (reader.unit, numbers(reader)) == (unit, positions)


@pytest.mark.parametrize(("text", "path"), [("", ""), ("\n", ""), ("[]", ""), ('{"u": []}', "u")])
def test_no_records(text, path):
    assert read(text, record_path=path) == []


@pytest.mark.parametrize(
    ("text", "path", "advice"),
    [
        ('{"n": 1, "data": {"users": [{"a": 1}]}}', "", "found: data.users"),
        ('{\n"users": [\n{"a": 1}\n]}', "", "found: users"),
        ('{"n": 0, "users": []}', "", "found: users"),
        ('{"u1": {"a": 1}, "u2": {"a": 2}}', "", "No array"),
        ('{"data": {"users": [], "groups": []}}', "users", "found: data.users, data.groups"),
        ('{"data": {"users": []}}', "data", "found: data.users"),
        ('{"users": null}', "users", "No array"),
        ('{"users": []}\n{"error": "busy"}', "users", "No array"),
        ('[{"a": 1}]', "users", "remove `record_path`"),
        ("", "users", "empty"),
        ("null", "", "no JSON array"),
        ("id,name\n1,a\n", "", "not valid JSON"),
        ('[{"a": 1}]\n[{"a": 2}]', "", "More follows"),
    ],
)
def test_records_that_are_elsewhere_are_never_passed_over(text, path, advice):
    with pytest.raises(FormatError, match=advice):
        reader_of(text, record_path=path)


def test_a_lone_object_can_be_the_record():
    assert read('{"id": 1, "tags": ["a"]}') == [{"id": "1", "tags": ["a"]}]
    assert read('{"id": 1, "job": [{"n": 2}]}', record_path=".") == [{"id": "1", "job_n": ["2"]}]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("7", "a number"),
        ("null", "null"),
        ("[{}]", "an array"),
        ('{"a": NaN}', "NaN"),
        (r'{"a": "\ud800\u0041"}', "surrogate"),
        (r'{"\udc00": 1}', "surrogate"),
    ],
)
@pytest.mark.parametrize("layout", ['[{"a": 1}, %s, {"a": 3}]', '{"a": 1}\n%s\n{"a": 3}\n'])
def test_a_bad_record_between_good_ones(layout, item, cause):
    before, bad, after = read(layout % item)
    assert (before, bad.number, after) == ({"a": "1"}, 2, {"a": "3"})
    assert cause in bad.reason


@pytest.mark.parametrize("line", ['{"a": ', '{"a": "x', "{a: 1}", '{"a": 1} {"a": 2}', "oops"])
@pytest.mark.parametrize("index", [0, 1, 2])
def test_a_broken_line_is_a_bad_record(line, index):
    lines = ['{"a": 1}', '{"a": 1}']
    lines.insert(index, line)
    found = read("\n".join(lines) + "\n")
    assert found.pop(index).number == index + 1
    assert found == [{"a": "1"}, {"a": "1"}]


@pytest.mark.parametrize(
    ("text", "path"),
    [('[{"a": "x", "b": -1.5e3},\n{"a": true}]', ""), ('{"u": [\n{"a": "\\u00e9"}\n], "n": 12}', "u")],
)
def test_a_document_cut_anywhere_is_refused(text, path):
    for length in range(1, len(text)):
        with pytest.raises(FormatError, match="ends early"):
            reader_of(text[:length], record_path=path)


def test_json_lines_cut_inside_a_record_are_refused():
    line = '{"a": {"b": "}"}, "c": 1}'
    for length in range(1, len(line)):
        with pytest.raises(FormatError, match="ends early"):
            reader_of(f"{line}\n{line[:length]}")


def test_a_syntax_error_gives_its_line(monkeypatch):
    monkeypatch.setattr(json_stream, "_CHUNK", 5)
    with pytest.raises(FormatError, match="Line 32 is not valid JSON"):
        reader_of("[\n" + '{"a": 1},\n' * 30 + '{"a" 1}\n]')


@pytest.mark.parametrize(
    ("text", "path", "words"),
    [
        ('[{"a_b": 1}, {"a": {"b": 2}}]', "", '"a_b" and "a.b"'),
        ('[{"o": {"id": 1, "id": 2}}]', "", '"id" is repeated'),
        ('{"id": 1, "id": 2}\n', "", '"id" is repeated'),
        ('{"u": [], "u": []}', "u", '"u" is repeated'),
    ],
)
def test_two_values_with_one_name_are_refused(text, path, words):
    with pytest.raises(FormatError, match=words):
        reader_of(text, record_path=path)


@pytest.mark.parametrize("depth", [101, 100_000])
@pytest.mark.parametrize("layout", ["%s", "[%s]", "{}\n%s\n"])
def test_deep_nesting_is_refused(layout, depth):
    with pytest.raises(FormatError, match="nested more than 100"):
        reader_of(layout % ('{"a":' * depth + "1" + "}" * depth))


scalars = st.text(st.characters(codec="utf-8"), min_size=1) | st.integers() | st.floats(-1e300, 1e300) | st.booleans()


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.dictionaries(st.sampled_from("abc"), scalars)), scalars, st.integers(1, 40), st.booleans())
def test_where_the_chunks_end_makes_no_difference(items, other, chunk, is_pretty):
    text = json.dumps({"x": other, "y": [other], "u": items, "z": other}, indent=1 if is_pretty else None)
    expected = [{k: v if isinstance(v, str) else json.dumps(v) for k, v in item.items()} for item in items]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "_CHUNK", chunk)
        assert read(text, record_path="u") == expected
