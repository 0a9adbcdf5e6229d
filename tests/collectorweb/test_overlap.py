from itertools import islice

import pytest

from collectorweb.overlap import in_parallel


def numbers_up_to_an_error(count):
    yield from range(1, count + 1)
    raise OSError("cut short")


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_results_come_in_order_and_an_error_of_the_items_after_them(count):
    results = in_parallel(str, numbers_up_to_an_error(count))
    assert list(islice(results, count)) == [str(number) for number in range(1, count + 1)]
    with pytest.raises(OSError, match="cut short"):
        next(results)


def test_an_error_of_the_function_comes_in_its_turn():
    results = in_parallel(int, ["1", "2", "three", "4"])
    assert list(islice(results, 2)) == [1, 2]
    with pytest.raises(ValueError, match="three"):
        next(results)
