import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lines.engine.compare import key_order
from lines.engine.compare.keys import exact_keys
from lines.engine.schema import Attribute, Type

VALUES = {
    Type.STRING: ["", "a", "B", "é", "a\x1f", "\x1fa", "a, B", "ÿ", "😀", "\uffff"],
    Type.NUMBER: [0.0, -0.0, 1.0, 10.0, -2.0, 0.3, 0.1 + 0.2, 1e21],
    Type.BOOLEAN: [False, True],
    Type.DATE: [-1, 0, 1, 1_000],
}


@st.composite
def keys(draw, lists):
    """The attributes of a key, and some keys."""
    key = draw(st.lists(st.builds(Attribute, st.just("k"), st.sampled_from(Type), lists), min_size=1, max_size=3))
    singles = [st.sampled_from([None, *VALUES[item.type]]) for item in key]
    parts = [
        st.none() | st.lists(single, max_size=3) if item.multivalued else single
        for item, single in zip(key, singles, strict=True)
    ]
    return key, draw(st.lists(st.tuples(*parts), min_size=1, max_size=15))


def columns_of(key, rows):
    return [pa.array([row[index] for row in rows], item.arrow_type) for index, item in enumerate(key)]


@given(keys(st.booleans()))
def test_keys_are_written_alike_exactly_when_they_have_the_same_values(drawn):
    key, rows = drawn
    written = exact_keys(columns_of(key, rows)).to_pylist()
    sets = [[set(part if isinstance(part, list) else [part]) - {None, ""} for part in row] for row in rows]
    assert list(map(written.index, written)) == list(map(sets.index, sets))


@given(keys(st.just(False)))
def test_few_keys_are_sorted_as_many_are(tmp_path_factory, drawn):
    key, rows = drawn
    arguments = key, [(columns_of(key, rows), np.arange(len(rows)))], len(rows), tmp_path_factory.getbasetemp()
    in_memory = key_order.in_key_order(*arguments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(key_order, "_MOST_IN_MEMORY", 0)
        assert key_order.in_key_order(*arguments).tolist() == in_memory.tolist()
