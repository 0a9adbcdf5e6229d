"""Pages give what one file of the same records gives, whether or not they take the quick way."""

import json
from functools import partial
from io import BytesIO

from hypothesis import example, given, settings
from hypothesis import strategies as st

from connections.formats.answers import DECODER
from connections.formats.gathered import NestedPages
from connections.formats.json import JsonReader
from connections.formats.records import BadRecord, FormatError

VALUES = st.sampled_from([None, "", "x", "e\u0301", True, False, 0, 1.5, "System.Object[]"])
FLAT = st.dictionaries(st.sampled_from("ab"), VALUES)
REGULAR = st.fixed_dictionaries(
    {},
    optional={
        "v": VALUES,
        "o": st.none() | FLAT,
        "l": st.none() | st.lists(VALUES, max_size=3),
        "m": st.lists(
            st.none() | st.fixed_dictionaries({}, optional={"v": VALUES, "o": FLAT, "e": st.just([])}), max_size=3
        ),
    },
)
NAMES = st.sampled_from(["a", "b", "a_b"])
ANY = st.recursive(VALUES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner), max_leaves=4)


def seen(reader):
    records = []
    for rows in reader:
        if isinstance(rows, BadRecord):
            records.append(rows)
            continue
        for at, number in enumerate(rows.numbers.to_pylist()):
            values = {name: column[at].as_py() for name, column in rows.columns.items()}
            native = {name for name, mask in rows.native.items() if mask[at].as_py()}
            records.append((number, values, native, {name for name, lost in rows.unreadable.items() if at in lost}))
    return dict(reader.columns), dict(reader.lists), records


def as_pages(records):
    reader = NestedPages(None)
    try:
        for start in range(0, len(records), 2):
            reader.add(DECODER.decode(json.dumps(records[start : start + 2])), 10**9)
        reader.finish()
        return seen(reader)
    finally:
        reader.close()


def outcome(read):
    try:
        return read()
    except FormatError as error:
        return str(error)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(REGULAR, max_size=5) | st.lists(st.dictionaries(NAMES, ANY), max_size=5))
@example([{"a": "\ud800"}, {"\ud800": 1}, {"a": float("nan")}, None, {"a@odata.nextLink": "x"}])
@example([{"a": {"b": [1, 2], "a": 1}}, {}, {"a": [{"b": 3}]}])
@example([{"m": [{}, {"v": ""}]}, {"m": [{"v": "System.Object[]"}]}])
def test_pages_read_as_a_file_does(records):
    file = partial(BytesIO, json.dumps(records).encode())
    assert outcome(lambda: as_pages(records)) == outcome(lambda: seen(JsonReader(file)))
