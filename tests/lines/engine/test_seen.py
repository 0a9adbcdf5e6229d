import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lines.engine import seen


@pytest.mark.parametrize("hashing", [hash, len], ids=["usual hashes", "colliding hashes"])
@given(st.lists(st.lists(st.text("abé", max_size=3), max_size=12), max_size=12))
def test_it_agrees_with_a_set(hashing, batches):
    remembered, plain = seen.Seen(), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seen, "hash", hashing, raising=False)
        for texts in batches:
            expected = [text in plain + texts[:at] for at, text in enumerate(texts)]
            assert remembered.add(pa.array(texts, pa.string())).tolist() == expected
            plain += texts
