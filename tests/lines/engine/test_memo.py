import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lines.engine import memo
from lines.engine.conversion import Notation, convert
from lines.engine.schema import Attribute, Type
from lines.engine.zones import Zone


@given(st.lists(st.lists(st.sampled_from("abcdefghi"), unique=True), max_size=8))
def test_results_are_those_of_the_function_whether_it_remembers_or_is_full(batches):
    remembering = memo.Memo(lambda texts: pa.array([text.upper() for text in texts.to_pylist()], pa.string()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memo, "_FEWEST", 2)
        patch.setattr(memo, "_MOST", 6)
        for texts in batches:
            assert remembering.results(pa.array(texts, pa.string())).to_pylist() == [text.upper() for text in texts]


def test_a_remembered_date_keeps_its_error_in_every_batch():
    days = [f"{year}-02-29" for year in range(2001, 2601)]
    for texts in (days, [None, *days[::-1], "2001-02-29"]):
        found = convert(pa.array(texts), Attribute("day", Type.DATE), Notation(Zone("UTC")))
        wrong = [row for row, text in enumerate(texts) if text and not found.column[row].is_valid]
        assert (list(found.errors), found.column.null_count) == (wrong, len(texts) - 145)
        assert all(found.errors[row].startswith(f'"{texts[row]}"') for row in wrong)
