import random

import pyarrow as pa
import pytest

from lines.engine import columns


@pytest.mark.parametrize("values", [(True, False), (True, False, None)])
@pytest.mark.parametrize(("start", "count"), [(0, 0), (3, 5), (0, 5_000), (13, 4_001), (2_951, 2_049)])
def test_a_mask_has_the_flags_of_any_slice_and_may_be_changed(values, start, count):
    flags = random.Random(1).choices(values, k=5_000)
    array = pa.array(flags, pa.bool_()).slice(start, count)
    mask = columns.mask_of(array)
    assert mask.tolist() == [bool(flag) for flag in flags[start : start + count]]
    mask[:] = False
    assert array.to_pylist() == flags[start : start + count]
