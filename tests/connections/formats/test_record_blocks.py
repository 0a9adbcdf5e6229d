"""Records that are parsed and flattened a block at a time give what they give one at a time."""

import json
from functools import partial
from io import BytesIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from connections.formats import decoding, json_blocks, record_blocks, sparse
from connections.formats.json import JsonReader
from connections.formats.record_blocks import ArrowBlock
from connections.formats.records import FormatError
from connections.formats.xml import XmlReader
from tests.connections.formats.support import records
from tests.connections.formats.test_alike_pages import ALIKE, FULL
from tests.connections.formats.test_gathered import ANY, NAMES, REGULAR, seen

LAYOUTS = {
    "array": (lambda items: "[" + ",\n".join(items) + "]", ""),
    "lines": (lambda items: "\r\n".join(items) + "\r\n", ""),
    "wrapped": (lambda items: '{"count": 2, "d": {"u": [' + ", ".join(items) + '], "z": [{}]}, "m": {}}', "d.u"),
}
USUAL = [json.dumps(FULL)] * 4
WITH_FRACTIONS = [json.dumps(FULL | {"n": 0.5})] * 4
ELEMENTS = st.recursive(
    st.sampled_from(["", "x", "<a/>", '<a i="1">x</a>', '<b i=""/>']),
    lambda inner: st.lists(st.builds("<{0}>{1}</{0}>".format, st.sampled_from("ab"), inner), max_size=3).map("".join),
    max_leaves=4,
)


def in_small_blocks(patch, size):
    patch.setattr(decoding, "_CHUNK_BYTES", 20)
    patch.setattr(record_blocks, "FEWEST_RECORDS", 1)
    patch.setattr(record_blocks, "BLOCK_SIZE", size)
    patch.setattr(json_blocks, "BLOCK_SIZE", size)
    patch.setattr(json_blocks, "_FIRST_SIZE", size)


def outcome(make):
    try:
        reader = make()
        return list(reader.columns), seen(reader), reader.list_paths, reader.pages, reader.corrections
    except FormatError as error:
        return str(error), error.number


def assert_same(kind, text, path, spill, size=250):
    make = partial(kind, partial(BytesIO, text.encode()), record_path=path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_blocks.BlockParser, "_block", lambda *given: None)
        singly = outcome(make)
    with pytest.MonkeyPatch.context() as patch:
        in_small_blocks(patch, size)
        assert outcome(make) == singly
        assert outcome(partial(make, spill=spill)) == singly


@pytest.fixture(scope="module")
def spill(tmp_path_factory):
    return tmp_path_factory.mktemp("spill")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(ALIKE, max_size=6).map(lambda more: [FULL] * 3 + more)
    | st.lists(REGULAR, max_size=6)
    | st.lists(st.dictionaries(NAMES, ANY), max_size=6),
    st.sampled_from(list(LAYOUTS)),
    st.sampled_from([30, 250]),
)
@example([{"a": None, "b": 1}, {"a": {"c": 1}}], "array", 250)
@example([{"a": ""}, {"a": {"b": 1}}, {"a": "x" * 12}], "array", 24)
@example([{"a": {"b": [1, 2], "a": 1}}, {"a": [{"b": 3}, {"b": 4}]}], "array", 30)
def test_json(spill, items, layout, size):
    write, path = LAYOUTS[layout]
    assert_same(JsonReader, write(list(map(json.dumps, items))), path, spill, size)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_that_arrow_would_read_otherwise(spill, layout):
    write, path = LAYOUTS[layout]
    for odd in [
        *(f'{{"n": {value}}}' for value in ("-0", "1.50", "1e2", '"12"', "true", "NaN", "9" * 20, "01")),
        *(f'{{"s": {value}}}' for value in ("1", "[]", "{}", '"\\ud800"', '"\t"', '"{"', '"}"', '"}, {"')),
        *('{"s": "a", "s": "a"}', '{"new": null}', '{"l": "x"}', '{"o": [{"s": "x"}]}', '{"m": [{"e": [1, 2]}]}'),
        *("null", "", "{}{}", "{},{}", '{"m": [{}\n{}]}', '{"s":\n"x"}\n{}{}', '{}{}\n{"o": {}', "\ufeff{}", "{}]"),
        *('{}]}\n{"document": [{}', '{"l@odata.nextLink": "x"}'),
    ]:
        assert_same(JsonReader, write([*USUAL, odd, *USUAL[:2]]), path, spill)


@pytest.mark.parametrize("layout", ["array", "lines"])
def test_json_with_fractions(spill, layout):
    write, path = LAYOUTS[layout]
    for odd in [
        *(f'{{"n": {value}}}' for value in ("-0", "1.50", "1E+2", '"1,5"', "01", "1.", "1.5.2", '"\\u00011"')),
        *('{"s": ": 1.5"}', '{"s": "\\": 1.5"}', '{"s": ":1,":2}', '{"m": [{"n": 1.0}, {"n": "x"}]}', '{"l": [1.0]}'),
    ]:
        assert_same(JsonReader, write([*WITH_FRACTIONS, odd, *USUAL[:2]]), path, spill)


def test_objects_with_commas_but_no_brackets_are_refused():
    with pytest.raises(FormatError, match="not valid JSON"):
        JsonReader(partial(BytesIO, b'{\n"a": 1},\n{\n"a": 2}'))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ELEMENTS, max_size=5), st.sampled_from(["", "//a"]), st.sampled_from([1, 60]))
@example(["<a><b>1</b><b>2</b></a>", "<a>x</a><a/>"], "", 1)
def test_xml(spill, contents, path, size):
    assert_same(XmlReader, "<r>" + "".join(f"<u>{each}</u>\n" for each in contents) + "</r>", path, spill, size)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("items", [USUAL, WITH_FRACTIONS])
def test_arrow_parses_most_of_a_file_of_alike_records(layout, items, monkeypatch):
    in_small_blocks(monkeypatch, 500)
    write, path = LAYOUTS[layout]
    reader = JsonReader(partial(BytesIO, write(items * 25).encode()), record_path=path)
    assert sum(len(block.numbers) for block in reader._blocks() if isinstance(block, ArrowBlock)) > 80


def test_a_spill_folder_saves_reading_the_file_again_and_is_left_empty(tmp_path):
    file = bytearray(json.dumps([{"a": number} for number in range(100)]).encode())
    reader = JsonReader(partial(BytesIO, file), spill=tmp_path)
    file.clear()
    assert records(reader) == records(reader) == [{"a": str(number)} for number in range(100)]
    del reader
    assert not list(tmp_path.iterdir())


def test_a_file_that_gains_a_name_after_the_scan_is_refused():
    file = bytearray(json.dumps([{"a": 1}] * 100).encode())
    reader = JsonReader(partial(BytesIO, file))
    file[:] = file.replace(b"a", b"b")
    with pytest.raises(FormatError, match="changed while"):
        list(reader)


def test_the_limit_on_a_records_values_counts_all_its_lists(monkeypatch):
    monkeypatch.setattr(sparse, "MAX_RECORD_VALUES", 10)
    items = [{"a": [1], "b": [1]}] * 9_000 + [{"a": [1] * 6, "b": [1] * 6}]
    with pytest.raises(FormatError, match="One record holds more") as caught:
        JsonReader(partial(BytesIO, json.dumps(items).encode()))
    assert caught.value.number == 9_001


def test_columns_come_in_bounded_batches(monkeypatch):
    monkeypatch.setattr(sparse, "BATCH_RECORDS", 40)
    items = [{"a": [str(number)] * (number % 3)} for number in range(100)]
    reader = JsonReader(partial(BytesIO, json.dumps(items).encode()))
    assert [len(rows.numbers) for rows in reader] == [40, 40, 20]
    assert records(reader) == [item if item["a"] else {} for item in items]
