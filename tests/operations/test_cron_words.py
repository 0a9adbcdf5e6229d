from datetime import UTC, datetime
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from collectorweb.errors import Refused
from operations.cron import is_cron, times_after
from operations.cron_words import EXAMPLES, cron_of, words_of


def times(cron, count):
    """From a Wednesday."""
    return [f"{time:%d %H:%M}" for time in islice(times_after(cron, "UTC", datetime(2024, 1, 31, tzinfo=UTC)), count)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Weekdays at 06:00", "31 06:00, 01 06:00, 02 06:00, 05 06:00"),
        ("at 6.30 pm  on weekends", "03 18:30, 04 18:30, 10 18:30"),
        ("every night at 12am and noon", "31 12:00, 01 00:00, 01 12:00"),
        ("fri-mon, thurs at 7", "01 07:00, 02 07:00, 03 07:00, 04 07:00, 05 07:00, 08 07:00"),
        ("weekly on Tuesday at 23:59", "06 23:59, 13 23:59"),
        ("hourly at :15", "31 00:15, 31 01:15"),
        ("every 20 minutes", "31 00:20, 31 00:40, 31 01:00"),
        ("Saturdays every 5 hours from 8:30 to 18:30", "03 08:30, 03 13:30, 03 18:30, 10 08:30"),
        ("monthly on the 1st and the 15th at 05:00", "01 05:00, 15 05:00, 01 05:00"),
        ("the last day of the month at 22:00", "31 22:00, 29 22:00, 31 22:00"),
        ("on the second Monday of every month at 09:00", "12 09:00, 11 09:00"),
        ("the last Friday of every month at 17:00", "23 17:00, 29 17:00"),
    ],
)
def test_words_name_these_times(words, expected):
    assert is_cron(cron_of(words))
    assert ", ".join(times(cron_of(words), expected.count(",") + 1)) == expected


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("weekdays", "Write days and a time"),
        ("every other day at 06:00", "Write days and a time"),
        ("weekdays at 06:00 except Fridays", "Write days and a time"),
        ("every month at 06:00", "Write days and a time"),
        ("daily at 06:00 UTC", "Write days and a time"),
        ("every hour at 06:00", "Write days and a time"),
        ("daily at 24:00", "no time of day"),
        ("daily at 13pm", "no time of day"),
        ("daily at 06:00 and 18:30", "second schedule"),
        ("every 45 minutes", "uneven"),
        ("every 0 hours", "uneven"),
        ("every hour from 22:00 to 06:00", "whole hours of one day"),
        ("the 31st of every month at 06:00", "Not every month"),
    ],
)
def test_words_that_cannot_be_kept_exactly_are_refused(words, reason):
    with pytest.raises(Refused, match=reason):
        cron_of(words)


def test_the_examples_come_back_as_they_were_typed():
    assert [words_of(cron_of(example)) for example in EXAMPLES] == EXAMPLES


@settings(max_examples=300)
@given(
    st.tuples(
        st.sampled_from(["0", "30", "*", "*/15", "*/7", "0,30", "5-7", "5/20"]),
        st.sampled_from(["6", "*", "*/6", "*/5", "6,18", "8-18", "8-18/2", "8-18/4", "22-2", "6-6"]),
        st.sampled_from(["*", "*", "*", "1", "11,22", "31", "L", "*/2"]),
        st.sampled_from(["*", "*", "*", "jan"]),
        st.sampled_from(["*", "*", "mon-fri", "7", "5-7", "0-7", "fri-mon", "1-1", "1#2", "5#5", "L5", "*/2"]),
    ).map(" ".join)
)
def test_the_words_for_a_cron_name_the_same_times(cron):
    if is_cron(cron) and (words := words_of(cron)):
        assert times(cron_of(words), 30) == times(cron, 30)
