"""What finds equal texts must give the same answers in memory and on disk, and however the hashes collide."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lines.engine import hashing, repeats, seen, spool
from lines.engine.hashing import hashes_of

BATCHES = st.lists(st.lists(st.text("abé", max_size=3), max_size=12), max_size=12)


def by_length(texts):
    return np.array([len(text) << 60 | len(text) for text in texts.to_pylist()], np.uint64)


each_hash = pytest.mark.parametrize("hashes", [hashes_of, by_length], ids=["usual hashes", "colliding hashes"])


@each_hash
@given(BATCHES, st.sampled_from([8, 2**23]), st.sampled_from([0, 1 << 20]))
def test_what_was_seen_is_what_a_list_has(tmp_path_factory, hashes, batches, shelf_size, memory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seen, "_FIRST_SIEVE_SIZE", 0)
        remembered, plain = seen.Seen(tmp_path_factory.getbasetemp()), []
        patch.setattr(seen, "hashes_of", hashes)
        patch.setattr(seen, "_SHELF_SIZE", shelf_size)
        patch.setattr(seen, "_NUMBER", np.uint64(shelf_size - 1))
        patch.setattr(spool, "MEMORY_BYTES", memory)
        for texts in batches:
            expected = [text in plain + texts[:at] for at, text in enumerate(texts)]
            assert remembered.add(pa.array(texts, pa.string())).tolist() == expected
            plain += texts
    remembered.close()


@each_hash
@given(BATCHES, st.sampled_from([1, 100, 1 << 20]))
def test_each_repeat_comes_with_its_first_occurrence(tmp_path_factory, hashes, batches, memory):
    plain = [text for texts in batches for text in texts]
    numbers = np.split(3 * np.arange(len(plain)), np.cumsum([len(texts) for texts in batches], dtype=int))
    pieces = zip((pa.array(texts, pa.string()) for texts in batches), numbers, strict=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "hashes_of", hashes)
        patch.setattr(repeats, "_MEMORY_BYTES", memory)
        patch.setattr(repeats, "_PART_BYTES", 10)
        answers = list(repeats.repeats_among(pieces, len(plain), tmp_path_factory.getbasetemp()))
    assert sorted(pair for later, first in answers for pair in zip(later, first, strict=True)) == [
        (3 * at, 3 * plain.index(text)) for at, text in enumerate(plain) if text in plain[:at]
    ]
    firsts = [number for _, first in answers for number in set(first)]
    assert len(firsts) == len(set(firsts))


@given(
    st.lists(st.one_of(st.binary(max_size=20), st.binary(min_size=150, max_size=170)), max_size=8), st.integers(0, 3)
)
def test_a_hash_depends_on_all_of_its_text_and_on_nothing_else(texts, start):
    texts += [text + b"\0" for text in texts] + [text[::-1] for text in texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashing, "_AT_ONCE", 5)
        together = hashes_of(pa.array(texts, pa.binary())[start:]).tolist()
    assert together == [hashes_of(pa.array([text]))[0] for text in texts[start:]]
    assert len(set(together)) == len(set(texts[start:]))


def test_the_hashes_of_numbered_keys_are_spread_at_both_ends():
    hashes = hashes_of(pa.array([f"{number:08}" for number in range(65_536)]))
    for byte in (hashes >> np.uint64(56), hashes & np.uint64(255)):
        assert 150 < np.bincount(byte.astype(int), minlength=256).min() < np.bincount(byte.astype(int)).max() < 370
