import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lines.engine import gather as module
from lines.engine.gather import BLANK, gather, side_by_side

SCHEMA = pa.schema([("text", pa.string()), ("items", pa.list_(pa.int64()))])


def pieces(records, sizes):
    ends = np.cumsum(sizes, dtype=int)
    return [
        pa.RecordBatch.from_pylist(records[end - size : end], SCHEMA) for size, end in zip(sizes, ends, strict=True)
    ]


def records_of(count):
    return [{"text": f"r{number}", "items": list(range(number % 3))} for number in range(count)]


@given(st.data(), st.lists(st.integers(0, 9), max_size=6), st.integers(1, 8), st.sampled_from([0, 200, 1 << 20]))
def test_rows_come_as_asked_whatever_the_pages_and_the_memory(tmp_path_factory, data, sizes, page, memory):
    records = records_of(sum(sizes))
    rows = data.draw(st.lists(st.integers(BLANK, len(records) - 1), max_size=60))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_PAGE_ROWS", page)
        patch.setattr(module, "_FEW_PAGES", 10)
        patch.setattr(module, "LOAD_BYTES", memory)
        some, more = np.split(np.array(rows, np.int64), [data.draw(st.integers(0, len(rows)))])
        found = list(gather(pieces(records, sizes), SCHEMA, some, tmp_path_factory.getbasetemp(), more))
    blank = {"text": None, "items": None}
    assert [row for batch in found for row in batch.to_pylist()] == [
        blank if row == BLANK else records[row] for row in rows
    ]


def test_two_streams_are_cut_alike_and_the_rest_comes_alone():
    records = records_of(7)
    pairs = list(side_by_side(pieces(records, [2, 0, 3]), pieces(records, [1, 5, 1])))
    assert [(left and len(left), len(right)) for left, right in pairs] == [(1, 1), (1, 1), (3, 3), (None, 1), (None, 1)]
    assert all(left.equals(right) for left, right in pairs[:3])
