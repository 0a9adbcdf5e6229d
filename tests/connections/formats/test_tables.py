import unicodedata

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from connections.formats.headers import Header
from connections.formats.records import MAX_COLUMNS
from connections.formats.tables import records_from_rows, tidy


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.none() | st.text("ae é\t\u00a0\u0301\u0323\u212b\u1100\u1161")))
def test_tidy_trims_and_composes_as_python_does(values):
    expected = [value and unicodedata.normalize("NFC", value.strip()) for value in values]
    assert tidy(pa.array(values, pa.string())).to_pylist() == expected


def test_a_wide_table_comes_in_smaller_batches():
    header = Header([f"c{position}" for position in range(MAX_COLUMNS)])
    rows = ((number, ["x"], ()) for number in range(600))
    assert [len(batch.numbers) for batch in records_from_rows(header, rows, trim=True)] == [500, 100]
